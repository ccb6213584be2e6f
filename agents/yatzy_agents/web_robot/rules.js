// The rules, read from Python's tables. Actions 0 to 30 keep the ascending dice whose bits are
// set, and action 31 + b scores in box b. An outcome is a way to end a turn.
import { unpack } from "./tables.js";

/** @typedef {import("./index.js").Move} Move */
/**
 * `points` has OPEN for an open box, and `filled` has a bit for each of the others. `state` is all
 * on which the points to come depend.
 * @typedef {{ points: number[], extras: number, filled: number, upper: number, armed: boolean,
 *   upperBonus: number, total: number, state: number }} Card
 */
/**
 * A position that is known to be sound. Its dice ascend.
 * @typedef {{ dice: number[], roll: number, rollsLeft: number, card: Card, opponent?: Card }} Situation
 */

export const OPEN = -1;
export const DICE = 5;
export const REROLLS = 2;
export const FIRST_SCORE = 2 ** DICE - 1;

export class Rules {
  /** @param {import("./data.js").RulesData} data */
  static async from(data) {
    return new Rules(data, await Promise.all([data.actionKeeps, data.outcomeOf, data.jokerSteps, data.barred].map(unpack)));
  }

  /**
   * @param {import("./data.js").RulesData} data
   * @param {Int32Array[]} tables
   */
  constructor(data, [actionKeeps, outcomeOf, jokerSteps, barred]) {
    this.data = data;
    this.boxes = data.boxes;
    this.actionKeeps = actionKeeps;
    this.outcomeOf = outcomeOf;
    this.jokerSteps = jokerSteps;
    this.barred = barred;
    this.rolls = new Map(data.keeps.filter((keep) => keep.length === DICE).map((roll, place) => [roll, place]));
    this.keepCount = data.keeps.length - this.rolls.size;
    this.yatzyBox = data.boxes.indexOf("yatzy");
    this.emptyCard = this.card(data.boxes.map(() => OPEN), 0);
  }

  /**
   * @param {number[]} points
   * @param {number} extras the count of Yatzy bonuses
   * @returns {Card}
   */
  card(points, extras) {
    const { upperFaces, upperGoal, upperBonus: bonus, yatzyBonus, armingPoints } = this.data;
    let [filled, upper, total] = [0, 0, extras * yatzyBonus];
    points.forEach((held, box) => {
      if (held === OPEN) return;
      filled |= 1 << box;
      total += held;
      if (box < upperFaces.length) upper += held;
    });
    const armed = yatzyBonus > 0 && points[this.yatzyBox] === armingPoints;
    const upperBonus = upper >= upperGoal ? bonus : 0;
    return { points, extras, filled, upper, armed, upperBonus, total: total + upperBonus, state: this.state(filled, upper, armed) };
  }

  /**
   * @param {number} filled
   * @param {number} upper
   * @param {boolean} armed
   */
  state(filled, upper, armed) {
    const goal = this.data.upperGoal;
    return ((Number(armed) << this.boxes.length) + filled) * (goal + 1) + Math.min(upper, goal);
  }

  /**
   * @param {number[]} dice
   * @param {number} rollsLeft
   * @param {Card} card
   * @param {Card} [opponent]
   * @returns {Situation}
   */
  situation(dice, rollsLeft, card, opponent) {
    const ascending = [...dice].sort();
    return { dice: ascending, roll: Number(this.rolls.get(ascending.join(""))), rollsLeft, card, opponent };
  }

  /**
   * @param {number} roll
   * @param {number} box
   */
  outcome(roll, box) {
    return this.outcomeOf[roll * this.boxes.length + box];
  }

  /**
   * That of five alike, or else 0.
   * @param {number} roll
   */
  face(roll) {
    return this.data.outcomes[this.outcome(roll, 0)][0];
  }

  /**
   * @param {Card} card
   * @param {number} face
   */
  jokerStep(card, face) {
    return this.jokerSteps[(face << this.boxes.length) + card.filled];
  }

  /**
   * What an outcome writes in its box, what the total gains, and the card's next state. Null if
   * the rules forbid it.
   * @param {Card} card
   * @param {number} outcome
   */
  follow(card, outcome) {
    const { upperFaces, upperGoal, upperBonus, yatzyBonus, armingPoints } = this.data;
    const { 0: face, 1: box, 2: plain, 3: asJoker } = this.data.outcomes[outcome]; // quicker than an iterator
    if (((card.filled | this.barred[(face << this.boxes.length) + card.filled]) >> box) & 1) return null;
    const points = this.jokerStep(card, face) ? asJoker : plain;
    const upper = card.upper + (box < upperFaces.length ? points : 0);
    const isExtra = card.armed && face > 0;
    const gain = points + (upper >= upperGoal ? upperBonus : 0) - card.upperBonus + (isExtra ? yatzyBonus : 0);
    const armed = card.armed || (yatzyBonus > 0 && box === this.yatzyBox && points === armingPoints);
    return { box, points, gain, isExtra, state: this.state(card.filled | (1 << box), upper, armed) };
  }

  /**
   * The same for a box, with the dice at hand.
   * @param {Situation} situation
   * @param {number} box
   */
  offer({ card, roll }, box) {
    return this.follow(card, this.outcome(roll, box));
  }

  /**
   * The card once the dice are scored in a box. Null if the rules forbid it.
   * @param {Situation} situation
   * @param {number} box
   */
  scored(situation, box) {
    const offer = this.offer(situation, box);
    const { points, extras } = situation.card;
    return offer && this.card(points.map((held, each) => (each === box ? offer.points : held)), extras + Number(offer.isExtra));
  }

  /**
   * In ascending order, with one action for each different keep.
   * @param {Situation} situation
   */
  legalActions(situation) {
    const actions = [];
    for (let action = 0; action < FIRST_SCORE && situation.rollsLeft; action++) {
      if (this.actionKeeps[situation.roll * FIRST_SCORE + action] >= 0) actions.push(action);
    }
    for (let box = 0; box < this.boxes.length; box++) if (this.offer(situation, box)) actions.push(FIRST_SCORE + box);
    return actions;
  }

  /**
   * @param {number[]} dice ascending
   * @param {number} action
   * @returns {Move}
   */
  move(dice, action) {
    return action < FIRST_SCORE ? { keep: dice.filter((_, slot) => (action >> slot) & 1) } : { score: this.boxes[action - FIRST_SCORE] };
  }

  /**
   * The filled boxes by name.
   * @param {Card} card
   * @returns {Record<string, number>}
   */
  named(card) {
    return Object.fromEntries(card.points.flatMap((held, box) => (held === OPEN ? [] : [[this.boxes[box], held]])));
  }
}
