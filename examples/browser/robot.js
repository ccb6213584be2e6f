// Plays any robot file in a browser, a WebView or Node.js. Copy this file, and give it onnxruntime-web:
//   const robot = await loadRobot("value.onnx", ort);
//   await robot({ dice: [6, 1, 6, 3, 6], rolls_left: 2, card: { ones: 3 } }, 190); // { keep: [6, 6, 6] }
// It is for the 13 boxes. The file itself checks nothing, so this module does.

export const LEVELS = ["beginner", "easy", "medium", "hard", "champion"];
const LOWEST_STRENGTH = 120;
const FIRST_SCORE = 31;
const N_ACTIONS = 44;

const steps = (low, high, step = 1) => Array.from({ length: (high - low) / step + 1 }, (_, i) => low + i * step);
const upper = (face) => steps(0, 5 * face, face);
/** What each box can hold, in the order of the row. */
const VALUES = {
  ones: upper(1), twos: upper(2), threes: upper(3), fours: upper(4), fives: upper(5), sixes: upper(6),
  three_of_a_kind: [0, ...steps(5, 30)], four_of_a_kind: [0, ...steps(5, 30)], full_house: [0, 25],
  small_straight: [0, 30], large_straight: [0, 40], yatzy: [0, 50], chance: steps(5, 30),
};
const BOXES = Object.keys(VALUES);
const ascending = (dice) => [...dice].sort((a, b) => a - b);

function check(isSo, message) {
  if (!isSo) throw new RangeError(message);
}

function checkKeys(object, keys, what) {
  check(Object.prototype.toString.call(object) === "[object Object]", `${what} must be a plain object`);
  for (const key of Object.keys(object)) check(keys.includes(key), `unknown key "${key}" in ${what}: use ${keys.join(", ")}`);
}

/** A card's columns. A box that is absent or null is open. */
function columns(card, what) {
  checkKeys(card, [...BOXES, "yatzy_bonuses"], what);
  const filled = BOXES.filter((box) => card[box] != null);
  for (const box of filled) check(VALUES[box].includes(card[box]), `${box} in ${what} cannot hold ${JSON.stringify(card[box])}`);
  const most = card.yatzy === 50 ? filled.length - 1 : 0;
  const bonuses = card.yatzy_bonuses ?? 0;
  check(steps(0, most).includes(bonuses), `yatzy_bonuses in ${what} is a count, and here at most ${most}`);
  return [...BOXES.map((box) => card[box] ?? -1), bonuses];
}

export function toRow(position) {
  checkKeys(position, ["dice", "rolls_left", "card", "opponent"], "the position");
  const { dice, rolls_left, card, opponent } = position;
  const isRoll = Array.isArray(dice) && dice.length === 5 && [...dice].every((die) => steps(1, 6).includes(die));
  check(isRoll, "dice must be an array of five numbers from 1 to 6");
  check([0, 1, 2].includes(rolls_left), "rolls_left must be 2, 1 or 0");
  const own = columns(card ?? {}, "card");
  const other = opponent == null ? Array(own.length).fill(-1) : columns(opponent, "opponent");
  const [ownOpen, otherOpen] = [own, other].map((held) => held.filter((points) => points < 0).length);
  check(ownOpen > 0, "the card is finished: a position needs an open box");
  check(opponent == null || [0, 1].includes(ownOpen - otherOpen), "the opponent must have as many boxes filled, or one more");
  return [...ascending(dice), rolls_left, ...own, ...other];
}

export const toMove = (action, dice) =>
  action >= FIRST_SCORE
    ? { score: BOXES[action - FIRST_SCORE] }
    : { keep: ascending(dice).filter((_, slot) => (action >> slot) & 1) };

/** A number in [0, 1) from a seed and a row, as Python draws it. Math.random() would do as well. */
function fraction(seed, row) {
  const wrap = (bits) => BigInt.asUintN(64, bits);
  let key = BigInt(seed);
  for (const counter of [-2, ...row]) {
    key = wrap(key + BigInt(counter + 1) * 0x9e3779b97f4a7c15n);
    key = wrap((key ^ (key >> 30n)) * 0xbf58476d1ce4e5b9n);
    key = wrap((key ^ (key >> 27n)) * 0x94d049bb133111ebn);
    key ^= key >> 31n;
  }
  return Number(key >> 11n) / 2 ** 53;
}

/** Each action's chance at a level, or at a strength, which mixes the two rungs around it. */
function chancesAt(level, { levels, ladder, ladder_means: means }) {
  const line = (output, place) => [...output.data.slice(place * N_ACTIONS, (place + 1) * N_ACTIONS)];
  if (LEVELS.includes(level)) return line(levels, LEVELS.indexOf(level));
  check(Number.isFinite(level), `the level is a number or one of ${LEVELS.join(", ")}, not ${JSON.stringify(level)}`);
  check(ladder, "this robot takes no strength: name a level");
  const [weakest, best] = [means.data[0], means.data[means.data.length - 1]];
  const lowest = Math.min(Math.max(LOWEST_STRENGTH, Math.ceil(weakest)), Math.floor(best));
  const highest = Math.floor(best) + 1;
  check(lowest <= level && level <= highest, `the strength is a mean from ${lowest} to ${highest}, not ${level}`);
  if (Math.fround(level) >= best) return line(levels, LEVELS.length - 1);
  const above = means.data.findIndex((mean) => mean > level);
  if (above === 0) return line(ladder, 0);
  const share = (level - means.data[above - 1]) / (means.data[above] - means.data[above - 1]);
  const stronger = line(ladder, above);
  return line(ladder, above - 1).map((chance, action) => chance + share * (stronger[action] - chance));
}

/** Resolves to a function from a position, a level or a strength, and a seed to the robot's move. */
export async function loadRobot(url, ort) {
  check(ort?.InferenceSession, 'give onnxruntime-web as the second argument: import * as ort from "onnxruntime-web"');
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(url);
  return async (position, level = "champion", seed = Math.floor(Math.random() * 2 ** 53)) => {
    const row = toRow(position);
    check(/^\d+$/.test(seed), "the seed is a whole number from 0 up");
    const input = new ort.Tensor("int64", BigInt64Array.from(row, BigInt), [1, row.length]);
    const chances = chancesAt(level, await session.run({ position: input }));
    let left = fraction(seed, row) * chances.reduce((sum, chance) => sum + chance);
    return toMove(chances.findIndex((chance) => (left -= chance) < 0), position.dice);
  };
}
