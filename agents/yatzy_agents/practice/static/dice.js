// Draws dice, and keeps them in their places between rolls.
import { h } from "./dom.js";
import { diceText } from "./language.js";

const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

export const face = (value) =>
  h("svg", { viewBox: "0 0 60 60", class: "face", "aria-hidden": true },
    PIPS[value - 1].map((pip) => h("circle", { cx: 15 + 15 * (pip % 3), cy: 15 + 15 * Math.floor(pip / 3), r: 5.5 })));

export const diceRow = (dice) => h("span", { class: "dice-row", role: "img", "aria-label": diceText(dice) }, dice.map(face));

/** The dice on the table, with those that show `faces` marked as kept. */
export function keeping(hand, faces) {
  const left = [...faces];
  const take = (die) => left.includes(die.face) && left.splice(left.indexOf(die.face), 1).length > 0;
  const stays = new Set(hand.filter((die) => die.kept).filter(take));
  return hand.map((die) => ({ face: die.face, kept: stays.has(die) || take(die) }));
}

/** The table after a roll: the kept dice stay where they lie, and the new ones fill the gaps. */
export function afterRoll(hand, dice) {
  const rolled = [...dice];
  const kept = hand.filter((die) => die.kept);
  for (const die of kept) rolled.splice(rolled.indexOf(die.face), 1);
  const places = kept.length ? hand : dice.map(() => ({}));
  return places.map((die) => (die.kept ? die : { face: rolled.shift(), kept: false, fresh: true }));
}
