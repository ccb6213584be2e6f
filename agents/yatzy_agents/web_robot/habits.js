// How the robot plays below its best: players/strengths.py explains the ladder and its rungs.
import { FIRST_SCORE, OPEN } from "./rules.js";
import { unpack } from "./tables.js";

/** @typedef {import("./rules.js").Situation} Situation */

/** In place of a place on the ladder. */
export const FULL_STRENGTH = -1;

export class Habits {
  /**
   * @param {import("./rules.js").Rules} rules
   * @param {import("./data.js").HabitsData} data
   */
  static async from(rules, data) {
    return new Habits(rules, data, await unpack(data.lures), await unpack(data.prized));
  }

  /**
   * @param {import("./rules.js").Rules} rules
   * @param {import("./data.js").HabitsData} data
   * @param {Int32Array} lures
   * @param {Int32Array} prized
   */
  constructor(rules, data, lures, prized) {
    this.rules = rules;
    this.data = data;
    this.lures = lures;
    this.prized = prized;
  }

  /**
   * Where a strength stands on the ladder. Place 2.25 is a quarter of the way from rung 2 to 3.
   * @param {number} strength
   */
  placeOf(strength) {
    const { means } = this.data;
    const above = means.findIndex((mean) => mean > strength);
    if (above < 1) return above < 0 ? FULL_STRENGTH : 0;
    return above - 1 + (strength - means[above - 1]) / (means[above] - means[above - 1]);
  }

  /**
   * The legal actions, or if the dice make a prized box, only the scores of such boxes.
   * @param {Situation} situation
   */
  allowed(situation) {
    const legal = this.rules.legalActions(situation);
    const first = situation.roll * this.rules.boxes.length - FIRST_SCORE;
    const prizes = legal.filter((action) => action >= FIRST_SCORE && this.prized[first + action]);
    return { actions: prizes.length ? prizes : legal, isFree: !prizes.length && !this.rules.face(situation.roll) };
  }

  /**
   * For each habit, the action to which it lures most strongly, or -1.
   * @param {Situation} situation
   */
  lured({ card, roll, rollsLeft }) {
    const { odds, codes } = this.data;
    const boxCount = card.points.length;
    return odds[0].map((_, habit) => {
      const first = ((rollsLeft * this.rules.rolls.size + roll) * odds[0].length + habit) * boxCount;
      return (Math.max(...card.points.map((held, box) => (held === OPEN ? this.lures[first + box] : 0))) % codes) - 1;
    });
  }

  /**
   * Each action's chance at a place on the ladder.
   * @param {Situation} situation
   * @param {number} place
   * @param {number[]} actions
   * @param {number[]} losses against the best action, by the robot's own judgement
   * @param {number} best its index
   */
  chances(situation, place, actions, losses, best) {
    const { widths, odds } = this.data;
    const lured = this.lured(situation).map((action) => actions.indexOf(action));
    const chances = actions.map(() => 0);
    for (let rung = Math.floor(place); rung <= Math.ceil(place); rung++) {
      const weights = actions.map((_, index) => Number(index === best));
      lured.forEach((index, habit) => {
        if (index >= 0 && index !== best) weights[index] += odds[rung][habit] * Math.min(Math.max(1 - losses[index] / widths[rung], 0), 1);
      });
      const share = (1 - Math.abs(place - rung)) / weights.reduce((sum, weight) => sum + weight);
      weights.forEach((weight, index) => {
        chances[index] += share * weight;
      });
    }
    return chances;
  }
}

/**
 * Draws an index by a hash of the seed and the position, as yatzy_env/engine/sampling.py does.
 * @param {number[]} chances
 * @param {Situation} situation
 * @param {number} seed
 */
export function draw(chances, { dice, rollsLeft, card, opponent }, seed) {
  const own = [...card.points, card.extras];
  const other = opponent ? [...opponent.points, opponent.extras] : own.map(() => OPEN);
  let key = BigInt(seed);
  for (const counter of [-2, ...dice, rollsLeft, ...own, ...other]) {
    key = BigInt.asUintN(64, key + BigInt(counter + 1) * 0x9e3779b97f4a7c15n);
    key = BigInt.asUintN(64, (key ^ (key >> 30n)) * 0xbf58476d1ce4e5b9n);
    key = BigInt.asUintN(64, (key ^ (key >> 27n)) * 0x94d049bb133111ebn);
    key ^= key >> 31n;
  }
  const drawn = (Number(key >> 11n) / 2 ** 53) * chances.reduce((sum, chance) => sum + chance);
  let running = 0;
  return chances.findIndex((chance) => {
    running += chance;
    return running > drawn;
  });
}
