// Reads a caller's position, move and options, and names any fault in them.
import { DICE, OPEN, REROLLS } from "./rules.js";

/** @typedef {import("./rules.js").Rules} Rules */

const BONUSES = "yatzy_bonuses";
const LONGEST_SHOWN = 60;

/**
 * A value as a message quotes it.
 * @param {unknown} value
 */
export function shown(value) {
  /** @param {unknown} each */
  const plain = (each) => (typeof each === "string" ? JSON.stringify(each) : Object(each) === each ? Object.prototype.toString.call(each) : String(each));
  const text = Array.isArray(value) ? `[${value.slice(0, 20).map(plain).join(", ")}]` : plain(value);
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text;
}

/**
 * @param {unknown} value
 * @param {readonly string[]} keys
 * @param {string} what
 */
export function checkKeys(value, keys, what) {
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new RangeError(`${what} must be a plain object with ${keys.join(", ")}, not ${shown(value)}`);
  }
  const unknown = Object.keys(Object(value)).find((key) => !keys.includes(key));
  if (unknown !== undefined) throw new RangeError(`unknown key ${shown(unknown)} in ${what}: choose from ${keys.join(", ")}`);
}

/**
 * In the order in which they were given. Text may have spaces, commas, and Persian or Arabic digits.
 * @param {import("./index.js").Position["dice"]} dice
 * @returns {number[]}
 */
export function readDice(dice) {
  /** @param {string} letter */
  const digit = (letter) => (/[0-9٠-٩۰-۹]/.test(letter) ? letter.charCodeAt(0) % 16 : Number.NaN);
  const faces = typeof dice === "string" ? [...dice.replace(/[\s,،;\u200c-\u200f-]/g, "")].map(digit) : dice;
  if (!Array.isArray(faces) || faces.length !== DICE) throw new RangeError(`dice must be an array or a text of five dice, such as [4, 4, 4, 1, 6], not ${shown(dice)}`);
  if (![...faces].every((face) => Number.isInteger(face) && face >= 1 && face <= 6)) {
    throw new RangeError(`a die is a number from 1 to 6, but dice is ${shown(dice)}`);
  }
  return faces;
}

/**
 * @param {Rules} rules
 * @param {import("./index.js").Card} card
 * @param {string} what
 */
export function readCard(rules, card, what) {
  const { boxes, boxValues, outcomes, yatzyBonus } = rules.data;
  checkKeys(card, yatzyBonus || !card?.[BONUSES] ? [...boxes, BONUSES] : boxes, what);
  const points = boxes.map((box, place) => {
    const held = card[box];
    if (held == null || boxValues[place].includes(held)) return held ?? OPEN;
    throw new RangeError(`${box} in ${what} cannot hold ${shown(held)}: it holds ${boxValues[place].join(", ")}`);
  });
  const extras = card[BONUSES] ?? 0;
  if (extras !== 0) {
    /** @type {(held: number, box: number) => boolean} */
    const mayBeExtra = (held, box) => box !== rules.yatzyBox && outcomes.some(([face, own, ...written]) => face && own === box && written.includes(held));
    const most = rules.card(points, 0).armed ? points.filter(mayBeExtra).length : 0;
    if (!Number.isInteger(extras) || extras < 0 || extras > most) {
      throw new RangeError(`${BONUSES} in ${what} counts further Yatzys, and here is at most ${most}, not ${shown(extras)}`);
    }
  }
  return rules.card(points, extras);
}

/**
 * Whatever the order of their keys, at any depth.
 * @param {unknown} rules
 */
const described = (rules) => JSON.stringify(rules, (_, each) => (Object(each) === each && !Array.isArray(each) ? Object.entries(each).sort() : each));

/**
 * @param {Rules} rules
 * @param {import("./index.js").Position} position
 */
export function readPosition(rules, position) {
  checkKeys(position, ["dice", "rolls_left", "card", "opponent", "rules"], "the position");
  const { dice, rolls_left: rollsLeft, card, opponent, rules: named } = position;
  if (named != null && described(named) !== described(rules.data.name)) {
    throw new RangeError(`the position names other rules than the robot's, which are ${JSON.stringify(rules.data.name)}`);
  }
  const faces = readDice(dice);
  if (!Number.isInteger(rollsLeft) || rollsLeft < 0 || rollsLeft > REROLLS) throw new RangeError(`rolls_left must be 2, 1 or 0, not ${shown(rollsLeft)}`);
  const own = readCard(rules, card ?? {}, "card");
  if (!own.points.includes(OPEN)) throw new RangeError("the card is finished: a position needs an open box");
  const other = opponent == null ? undefined : readCard(rules, opponent, "opponent");
  const [filled, others] = [own, other ?? own].map(({ points }) => points.filter((held) => held !== OPEN).length);
  if (others !== filled && others !== filled + 1) {
    throw new RangeError(`the card has ${filled} boxes filled, so the opponent must have ${filled} or ${filled + 1}, not ${others}`);
  }
  return rules.situation(faces, rollsLeft, own, other);
}

/**
 * The mover's card after a move, which must be legal.
 * @param {Rules} rules
 * @param {import("./rules.js").Situation} situation
 * @param {import("./index.js").Move} move
 */
export function cardAfter(rules, situation, move) {
  checkKeys(move, ["keep", "score"], "the move");
  const [{ keep, score }, { dice, rollsLeft, card }] = [move, situation];
  if ((keep == null) === (score == null)) throw new RangeError('a move is either { keep: [4, 4] } or { score: "fours" }');
  if (score == null) {
    if (!rollsLeft) throw new RangeError("no rolls are left: score a box");
    if (!Array.isArray(keep) || placesOf(keep, dice).length < keep.length) throw new RangeError(`keep must be an array of faces from ${shown(dice)}, not ${shown(keep)}`);
    if (keep.length === DICE) throw new RangeError("a roll moves at least one die: keep four or fewer, or score");
    return card;
  }
  const box = rules.boxes.indexOf(score);
  const next = box >= 0 && rules.scored(situation, box);
  if (next) return next;
  const cause = box < 0 ? "is no box of these rules" : card.points[box] === OPEN ? "may not take this joker" : "is already filled";
  throw new RangeError(`${shown(score)} ${cause}: choose from ${rules.boxes.filter((_, each) => rules.offer(situation, each)).join(", ")}`);
}

/**
 * Where the kept faces are among the dice.
 * @param {readonly number[]} keep
 * @param {number[]} dice
 */
export function placesOf(keep, dice) {
  const left = [...keep];
  return dice.flatMap((die, place) => (left.includes(die) ? left.splice(left.indexOf(die), 1).map(() => place) : []));
}

/**
 * @param {Rules} rules
 * @param {import("./rules.js").Card} card
 */
export const writeCard = (rules, card) => ({ ...rules.named(card), ...(card.extras && { [BONUSES]: card.extras }) });

/**
 * The position as the server repeats it.
 * @param {Rules} rules
 * @param {import("./rules.js").Situation} situation
 * @returns {import("./index.js").Position}
 */
export function writePosition(rules, { dice, rollsLeft, card, opponent }) {
  const { name, isDefault } = rules.data;
  return { dice, rolls_left: rollsLeft, card: writeCard(rules, card), ...(opponent && { opponent: writeCard(rules, opponent) }), ...(!isDefault && { rules: name }) };
}
