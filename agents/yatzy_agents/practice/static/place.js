// The player's place. The address names the screen, and its entry in the browser's history holds
// the rest: the scroll, the screen before it, and whether a dialog is open.
const SCROLL_PAUSE_MS = 200;

/** @type {Record<string, unknown>} */
const carried = {};
let isLoading = false;

/** @param {Record<string, unknown>} facts */
function note(facts) {
  try {
    history.replaceState({ ...history.state, ...carried, ...facts }, "");
  } catch {
    // Browsers limit how often and how much. A later note makes up for this one.
  }
}

/**
 * Keeps a value in every entry from now on, so that it outlives a reload.
 * @param {string} key
 * @param {unknown} value
 */
export function carry(key, value) {
  carried[key] = value;
  note({});
}

/** @returns {string | undefined} the address from which this screen was reached */
export const cameFrom = () => history.state?.from;

/**
 * Changes the address, and stays on the screen.
 * @param {string} hash
 */
export const rename = (hash) => history.replaceState(history.state, "", hash);

/** Shows the screen of the address anew. */
export const reopen = () => dispatchEvent(new Event("hashchange"));

/**
 * Runs what shows a screen, and then scrolls to where the player was on it.
 * @param {() => Promise<unknown>} show
 * @param {AbortSignal} signal
 */
export async function inPlace(show, signal) {
  const scroll = history.state?.scroll;
  isLoading = true;
  await show();
  if (signal.aborted) return;
  isLoading = false;
  if (scroll && !scrollY) scrollTo(0, scroll);
  note({ scroll: scrollY });
}

/**
 * Makes the browser's Back call `close`, in place of leaving the screen.
 * @param {() => void} close
 * @returns {() => Promise<void>} gives Back its usual meaning again
 */
export function holdBack(close) {
  history.pushState({ ...history.state, isDialog: true }, "");
  addEventListener("popstate", close, { once: true });
  return async () => {
    removeEventListener("popstate", close);
    if (!history.state?.isDialog) return;
    history.back();
    await new Promise((done) => addEventListener("popstate", done, { once: true }));
  };
}

export function keepPlaces() {
  history.scrollRestoration = "manual";
  note({ boots: 0 });
  // After a reload or Forward, a dialog's entry has no dialog, and Back would seem to do nothing.
  const leaveEmptyEntry = () => (history.state?.isDialog && !document.querySelector("dialog") ? history.back() : note({}));
  addEventListener("popstate", leaveEmptyEntry);
  leaveEmptyEntry();
  window.addEventListener("hashchange", ({ oldURL }) => note(oldURL && cameFrom() === undefined ? { from: new URL(oldURL).hash } : {}));
  const noteScroll = () => isLoading || note({ scroll: scrollY });
  let timer = 0;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(noteScroll, SCROLL_PAUSE_MS);
  });
  addEventListener("click", noteScroll, true);
}
