// Whether the server can be reached. The page's style follows it, through `data-link` on the body.
const STALLED_MS = 3000;
const CHANGED = "yatzy-link";
let isLost = false;
let stalled = 0;

export const linkState = () => (isLost ? "lost" : stalled ? "stalled" : "up");

function show() {
  if (document.body.dataset.link === linkState()) return;
  document.body.dataset.link = linkState();
  dispatchEvent(new Event(CHANGED));
}

/** @param {boolean} isAnswered whether the server answered a request */
export function noteReply(isAnswered) {
  isLost = !isAnswered;
  show();
}

/**
 * @param {() => unknown} listener called when `linkState` changes
 * @param {AbortSignal} signal
 */
export const onLinkChange = (listener, signal) => addEventListener(CHANGED, listener, { signal });

/**
 * Counts the link as stalled while a request takes long.
 * @template T
 * @param {Promise<T>} request
 */
export async function watched(request) {
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    stalled++;
    show();
  }, STALLED_MS);
  try {
    return await request;
  } finally {
    clearTimeout(timer);
    stalled -= Number(isLate);
    show();
  }
}

/**
 * A controller that also ends when `signal` does.
 * @param {AbortSignal} signal
 */
export function childOf(signal) {
  const child = new AbortController();
  if (signal.aborted) child.abort();
  signal.addEventListener("abort", () => child.abort(), { signal: child.signal });
  return child;
}
