// The robot: it plays for points, by looking ahead within the turn on a value of each card.
import { draw, FULL_STRENGTH, Habits } from "./habits.js";
import { hintOf } from "./hints.js";
import { LookAhead } from "./lookahead.js";
import { cardAfter, checkKeys, placesOf, readCard, readDice, readPosition, shown, writeCard } from "./positions.js";
import { FIRST_SCORE, OPEN, Rules } from "./rules.js";
import { unpackOdds, unpackTable } from "./tables.js";

/** @typedef {import("./rules.js").Situation} Situation */
/** @typedef {Awaited<ReturnType<typeof playerFrom>>} Player */

/**
 * The unpacked tables. `own` is the robot's judgement, and `solver` that of optimal solo play.
 * @param {import("./data.js").Data} data
 */
export async function playerFrom(data) {
  const rules = await Rules.from(data.rules);
  const odds = await unpackOdds(data.odds);
  const solver = new LookAhead(rules, await unpackTable(data.solver), odds, data.tie);
  const ownOdds = data.ownOdds ? await unpackOdds(data.ownOdds) : odds;
  const own = data.ownValues ? new LookAhead(rules, await unpackTable(data.ownValues), ownOdds, data.tie) : solver;
  return { data, rules, solver, own, habits: await Habits.from(rules, data.habits), bonusChances: await unpackTable(data.bonusChances) };
}

/**
 * Where a level or a strength stands on the robot's ladder.
 * @param {Player} player
 * @param {{ level?: string | null, strength?: number | null }} asked
 */
export function placeOf({ habits }, { level, strength }) {
  const { levels, lowest, highest } = habits.data;
  if (level != null && strength != null) throw new RangeError("give level or strength, not both");
  if (strength != null) {
    if (typeof strength === "number" && lowest <= strength && strength <= highest) return habits.placeOf(strength);
    throw new RangeError(`strength is a mean from ${lowest} to ${highest}, not ${shown(strength)}`);
  }
  if (level == null || Object.keys(levels).includes(level)) return level == null ? FULL_STRENGTH : levels[level];
  throw new RangeError(`level must be one of ${Object.keys(levels).join(", ")}, not ${shown(level)}`);
}

/**
 * The robot's action.
 * @param {Player} player
 * @param {Situation} situation
 * @param {number} place on the ladder
 * @param {number} seed
 */
export function choose({ rules, own, solver, habits }, situation, place, seed) {
  const { actions, isFree } = place === FULL_STRENGTH ? { actions: rules.legalActions(situation), isFree: false } : habits.allowed(situation);
  const totals = own.totals(situation, actions);
  const most = Math.max(...totals);
  // Where rounding hides which move the robot prefers, it takes the one that is truly better.
  const truly = solver.totals(situation, actions).map((total, index) => (totals[index] >= most - own.doubt ? total : -Infinity));
  const least = Math.max(...truly) - solver.tie;
  const best = truly.findIndex((total) => total >= least);
  if (!isFree) return actions[best];
  const chances = habits.chances(situation, place, actions, totals.map((total) => most - total), best);
  return actions[draw(chances, situation, seed)];
}

/**
 * It halves with every `halvingGap` points by which the best move leads the next worse one.
 * @param {Player} player
 * @param {Situation} situation
 */
function difficultyOf({ rules, solver, data }, situation) {
  const totals = solver.totals(situation, rules.legalActions(situation));
  const most = Math.max(...totals);
  const next = Math.max(...totals.filter((total) => total < most - solver.tie));
  return Math.round(1000 * 0.5 ** ((most - next) / data.halvingGap)) / 1000;
}

export const newSeed = () => Math.floor(Math.random() * 2 ** 53);

/**
 * @param {import("./data.js").Data} data
 * @returns {Promise<import("./index.js").Robot>}
 */
export async function robotFrom(data) {
  const player = await playerFrom(data);
  const { rules } = player;
  return {
    rules: data.rules.name,
    boxes: [...rules.boxes],
    strengths: [data.habits.lowest, data.habits.highest],

    move(position, options = {}) {
      checkKeys(options, ["level", "strength", "seed"], "the options");
      const seed = options.seed ?? newSeed();
      if (!Number.isSafeInteger(seed) || seed < 0) throw new RangeError(`seed is a whole number from 0 to 2 ** 53 - 1, not ${shown(seed)}`);
      const situation = readPosition(rules, position);
      const action = choose(player, situation, placeOf(player, options), seed);
      const answer = { move: rules.move(situation.dice, action), difficulty: difficultyOf(player, situation), seed, robot: data.robot };
      const offer = action >= FIRST_SCORE && rules.offer(situation, action - FIRST_SCORE);
      if (!offer) return { ...answer, hold: placesOf(answer.move.keep ?? [], readDice(position.dice)) };
      const [bonus, extra] = [offer.gain - offer.points, offer.isExtra ? data.rules.yatzyBonus : 0];
      return { ...answer, points: offer.points, bonus, upper_bonus: bonus - extra, yatzy_bonus: extra };
    },

    apply: (position, move) => writeCard(rules, cardAfter(rules, readPosition(rules, position), move)),

    totals(card) {
      const { points, upper, upperBonus, extras, total } = readCard(rules, card ?? {}, "card");
      return { upper, upper_bonus: upperBonus, yatzy_bonus: extras * data.rules.yatzyBonus, total, finished: !points.includes(OPEN) };
    },

    hint(position, options = {}) {
      checkKeys(options, ["languages"], "the options");
      const [languages, known] = [options.languages ?? [], Object.keys(data.words)];
      if (!Array.isArray(languages) || !languages.every((language) => known.includes(language))) {
        throw new RangeError(`languages must be a list of ${known.join(" or ")}, not ${shown(languages)}`);
      }
      return hintOf(player, readPosition(rules, position), languages);
    },
  };
}
