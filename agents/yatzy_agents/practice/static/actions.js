// What the player has asked for goes on until they leave the screen. Drawing the screen anew, as a
// change of language does, ends only what the screen loads and follows by itself.
const REDRAW = "yatzy-redraw";

/** @type {Map<string | symbol, Promise<unknown>>} */
const underWay = new Map();
let stay = new AbortController();
let redraws = 0;

/** @param {() => unknown} draw draws the screen of the address */
export const onRedraw = (draw) => addEventListener(REDRAW, draw);

export function redraw() {
  redraws++;
  dispatchEvent(new Event(REDRAW));
}

export function endActions() {
  stay.abort();
  stay = new AbortController();
  underWay.clear();
}

/**
 * A screen that was drawn while the work ran may lack its outcome, so it is drawn once more.
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} work
 * @param {string | symbol} name
 */
async function run(work, name) {
  const [{ signal }, address, before] = [stay, location.hash, redraws];
  try {
    return await work(signal);
  } finally {
    if (!signal.aborted) {
      underWay.delete(name);
      if (redraws !== before && location.hash === address) redraw();
    }
  }
}

/**
 * Runs one of the player's actions.
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} work
 * @param {string | symbol} [name] while an action of this name runs, it stands for any second one
 */
export function perform(work, name = Symbol()) {
  if (!underWay.has(name)) underWay.set(name, run(work, name));
  return /** @type {Promise<T>} */ (underWay.get(name));
}
