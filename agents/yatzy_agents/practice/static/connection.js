// Whether the server can be reached. The page's style follows it, through `data-link` on the body.
const STALLED_MS = 3000;
const CHANGED = "yatzy-link";
let isLost = false;
let stalled = 0;

export const isLinkLost = () => isLost;

function show() {
  document.body.dataset.link = isLost ? "lost" : stalled ? "stalled" : "up";
}

/** @param {boolean} isAnswered whether the server answered a request */
export function noteReply(isAnswered) {
  if (isLost !== isAnswered) return;
  isLost = !isAnswered;
  show();
  dispatchEvent(new Event(CHANGED));
}

/**
 * @param {() => unknown} listener called when the link is lost, or is back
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
