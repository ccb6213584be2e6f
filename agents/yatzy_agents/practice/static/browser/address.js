// Keeps the browser's history in step with the state's address. An entry there also holds the scroll,
// the address before it, and whether a dialog is open, so that Back closes that first.
import { go, replace, show, visitOf } from "../state/visits.js";

/** @import { Store } from "../state/store.js" */
/** @import { Visit } from "../state/types.js" */

const SCROLL_PAUSE_MS = 200;

/** @type {Record<string, unknown>} */
const carried = { boots: 0 };

/** @param {Record<string, unknown>} facts */
function note(facts, url = location.href) {
  try {
    history.replaceState({ ...history.state, ...carried, ...facts }, "", url);
  } catch {
    // Browsers limit how often and how much. A later note makes up for this one.
  }
}

/**
 * Keeps values in every entry from now on, so that they outlive a reload.
 * @param {Record<string, unknown>} values
 */
export function carry(values) {
  Object.assign(carried, values);
  note({});
}

/** The address at which the page was opened. Its `?lang=` is remembered, and so leaves the address. */
export function firstAddress() {
  const url = new URL(location.href);
  const language = url.searchParams.get("lang");
  url.searchParams.delete("lang");
  history.replaceState(history.state, "", url);
  return { hash: location.hash, from: history.state?.from ?? "", language };
}

/** @type {(a: Visit, b: Visit) => boolean} */
const isOnePlace = (a, b) => a.screen === b.screen && a.id === b.id;

/**
 * @param {Store} store
 * @param {() => boolean} isOutdated if so, the next screen loads the page anew
 * @returns {() => void} to be called after each drawing
 */
export function followAddress({ state, change }, isOutdated) {
  let isGoingBack = false;
  let [shown, lastEntry] = [state.visit, state.visit.entry];
  /** @type {number | undefined} where to scroll to once the screen is long enough; none for its sought part */
  let scroll = history.state?.scroll;
  let isPlaced = false;

  function back() {
    isGoingBack = true;
    history.back();
  }

  function updateHistory() {
    const { hash, from, entry, dialog } = state.visit;
    const [here, url] = [visitOf(location.hash, 0), location.pathname + location.search + hash];
    if (isGoingBack) return;
    if (history.state?.isDialog && (!dialog || here.hash !== hash)) return back();
    const replaces = entry === lastEntry;
    lastEntry = entry;
    if (here.hash !== hash) {
      if (replaces && history.state?.from && !isOnePlace(here, state.visit) && isOnePlace(visitOf(history.state.from, 0), state.visit)) return back();
      if (replaces) note({ scroll: undefined }, url);
      else history.pushState({ ...carried, from }, "", url);
      if (isOutdated()) location.reload();
    }
    if (dialog && !history.state?.isDialog) history.pushState({ ...history.state, isDialog: true }, "");
  }

  function place() {
    const { visit } = state;
    if (visit !== shown && visit.part !== "all") {
      isPlaced = false;
      scrollTo(0, 0);
      if (!document.querySelector("dialog")) document.getElementById("main")?.focus({ preventScroll: true });
    }
    shown = visit;
    if (isPlaced || document.querySelector("main .loading")) return;
    if (scroll === undefined) document.querySelector("[data-sought]")?.scrollIntoView();
    else scrollTo(0, scroll);
    [isPlaced, scroll] = [true, undefined];
  }

  history.scrollRestoration = "manual";
  note({});
  addEventListener("popstate", () => {
    const isOwn = isGoingBack && history.state !== null; // an address that was typed has no state
    isGoingBack = false;
    if (isOwn) return updateHistory();
    if (visitOf(location.hash, 0).hash === state.visit.hash) return change(show);
    scroll = history.state?.scroll;
    note({ from: history.state?.from ?? state.visit.hash });
    if (isOutdated()) location.reload();
    change(replace, location.hash, { from: history.state?.from });
  });

  const noteScroll = () => isPlaced && !isGoingBack && note({ scroll: scrollY });
  let timer = 0;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(noteScroll, SCROLL_PAUSE_MS);
  });
  window.addEventListener("click", (event) => {
    const hash = /** @type {Element} */ (event.target).closest("a[href^='#']")?.getAttribute("href");
    if (!hash || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    noteScroll();
    change(go, hash);
  });

  return () => {
    updateHistory();
    place();
  };
}
