// How the dice lie. A game has them in ascending order, but on the table each keeps its place.
/** @import { Die, Step } from "./types.js" */

/** @type {(hand: Die[] | undefined, dice: number[]) => hand is Die[]} */
export const shows = (hand, dice) => String(hand?.map((die) => die.face).sort()) === String(dice);

/**
 * The same dice, with those that show `faces` kept.
 * @type {(hand: Die[], faces: number[]) => Die[]}
 */
export function keeping(hand, faces) {
  const left = [...faces];
  /** @param {Die} die */
  const take = (die) => left.includes(die.face) && left.splice(left.indexOf(die.face), 1).length > 0;
  const stays = new Set(hand.filter((die) => die.kept).filter(take));
  return hand.map((die) => ({ ...die, kept: stays.has(die) || take(die) }));
}

/**
 * The kept dice stay where they lie. The new ones fill the gaps, in an order that looks random and
 * is the same in every tab.
 * @type {(hand: Die[], dice: number[], step: number) => Die[]}
 */
function afterRoll(hand, dice, step) {
  const rolled = [...dice];
  const stay = hand.filter((die) => die.kept && rolled.includes(die.face) && rolled.splice(rolled.indexOf(die.face), 1));
  let order = Number(dice.join("")) + 37 * step;
  return dice.map((_, place) => {
    if (stay.includes(hand[place])) return hand[place];
    const count = rolled.length;
    const [face] = rolled.splice(order % count, 1);
    order = Math.floor(order / count);
    return { face, kept: false, thrown: step };
  });
}

/**
 * The dice as they fall at a step.
 * @param {number[]} dice
 * @param {number} step
 * @param {Pick<Step, "dice" | "move">[]} before the steps that led to it
 * @param {Record<number, Die[]>} played by step, the dice as the player left them
 * @returns {Die[]}
 */
export function layOut(dice, step, before, played) {
  const last = before.at(-1);
  if (!last?.move.keep) return afterRoll([], dice, step);
  const earlier = shows(played[step - 1], last.dice) ? played[step - 1] : layOut(last.dice, step - 1, before.slice(0, -1), played);
  return afterRoll(keeping(earlier, last.move.keep), dice, step);
}
