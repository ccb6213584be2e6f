// Draws dice.
import { h } from "./elements.js";

/** @import { Die } from "../state/types.js" */
/** @import { Words } from "./words.js" */

/** By face, the places of its pips among nine. A face of 0 is blank. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

/** @param {number} value */
export const face = (value) =>
  h("svg", { viewBox: "0 0 60 60", class: value ? "face" : "face blank", "aria-hidden": true },
    h("path", { d: PIPS[value].map((pip) => `M${15 + 15 * (pip % 3)} ${15 + 15 * Math.floor(pip / 3)}h0`).join("") }));

/** @type {(t: Words, dice: number[]) => ReturnType<typeof h>} */
export const diceRow = (t, dice) => h("span", { class: "dice-row", role: "img", "aria-label": t.dice(dice) }, dice.map(face));

/** @param {number[]} dice */
export const picture = (dice) => h("span", { class: "picture" }, dice.map(face));

/**
 * It tumbles each time that it is thrown, and comes to rest on the first of its sides.
 * @param {Die} die
 */
export function cube({ face: front, thrown }) {
  const [side, top] = [1, 2, 3].filter((each) => each !== front && each !== 7 - front);
  return h("span", { class: "cube", key: `${thrown} ${front}`, "data-sound": "die" }, [front, 7 - front, side, 7 - side, top, 7 - top].map(face));
}
