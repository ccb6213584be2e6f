// Plays robot.onnx in a browser. An app needs nothing more than this file does.
import * as ort from "./node_modules/onnxruntime-web/dist/ort.wasm.min.mjs";

export const LEVELS = ["beginner", "easy", "medium", "hard", "champion"];
const BOXES = [
  "ones", "twos", "threes", "fours", "fives", "sixes", "three_of_a_kind", "four_of_a_kind",
  "full_house", "small_straight", "large_straight", "yatzy", "chance",
];
const FIRST_SCORE = 31;
const N_ACTIONS = 44;

export function toRow({ dice, rolls_left, card = {}, opponent }) {
  const columns = (boxes) => [...BOXES.map((box) => boxes[box] ?? -1), boxes.yatzy_bonuses ?? 0];
  return [...dice.toSorted(), rolls_left, ...columns(card), ...(opponent ? columns(opponent) : Array(14).fill(-1))];
}

export const toMove = (action, dice) =>
  action >= FIRST_SCORE
    ? { score: BOXES[action - FIRST_SCORE] }
    : { keep: dice.toSorted().filter((_, slot) => (action >> slot) & 1) };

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

/** Resolves to a function from a position, a level and a seed to the robot's move. */
export async function loadRobot(url) {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(url);
  return async (position, level = "champion", seed = Math.floor(Math.random() * 2 ** 53)) => {
    const row = toRow(position);
    const input = new ort.Tensor("int64", BigInt64Array.from(row, BigInt), [1, row.length]);
    const { levels } = await session.run({ position: input }, ["levels"]);
    const chances = levels.data.slice(LEVELS.indexOf(level) * N_ACTIONS).slice(0, N_ACTIONS);
    let left = fraction(seed, row) * chances.reduce((sum, chance) => sum + chance);
    return toMove(chances.findIndex((chance) => (left -= chance) < 0), position.dice);
  };
}
