// One practice game on the device. All of it follows from its copy's steps, by the robot's rules.
import { DICE, FIRST_SCORE, OPEN, REROLLS } from "../../../web_robot/rules.js";
import { rollDice } from "./random.js";
import { Refusal } from "./refusals.js";

/** @typedef {import("../../../web_robot/rules.js").Situation} Situation */
/** @typedef {import("../../../web_robot/rules.js").Card} Card */
/** @typedef {import("../../../web_robot/robot.js").Player & { data: import("./types.js").TableData }} Player */

const RECENT = 2 * (REROLLS + 1); // steps: enough to show the robot's whole turn

/** @param {string} text */
function readStep(text) {
  const [seat, dice, action, gain] = text.split(" ");
  return { seat: Number(seat), dice: [...dice].map(Number), action: Number(action), gain: Number(gain) };
}

/** @type {(player: Player, card: Card) => import("../state/types.js").Card} */
export const cardView = ({ rules }, card) => ({
  boxes: rules.named(card), upper: card.upper, upper_bonus: card.upperBonus, yatzy_bonus: card.extras * rules.data.yatzyBonus, total: card.total,
});

/** @param {Card} card */
export const roundOf = ({ points }) => Math.min(points.filter((held) => held !== OPEN).length + 1, points.length);

/**
 * What each legal box would give, and which of the joker's rules is in force.
 * @param {Player} player
 * @param {Situation} situation
 */
export function choices({ rules, data }, situation) {
  const offers = rules.boxes.flatMap((name, box) => {
    const offer = rules.offer(situation, box);
    return offer ? [[name, { points: offer.points, gain: offer.gain }]] : [];
  });
  return { offers: Object.fromEntries(offers), joker: data.table.jokerSteps[rules.jokerStep(situation.card, rules.face(situation.roll))] ?? null };
}

export class DeviceGame {
  /**
   * @param {Player} player
   * @param {string} id
   * @param {import("../state/types.js").Copy} copy it changes with the game
   */
  constructor(player, id, copy) {
    this.player = player;
    this.id = id;
    this.copy = copy;
    this.cards = [player.rules.emptyCard, player.rules.emptyCard];
    this.turn = 0;
    this.rollsLeft = REROLLS;
    /** @type {{ seat: number, situation: Situation, action: number }[]} */
    this.decisions = [];
    for (const { dice, action } of copy.steps.map(readStep)) this.apply(dice, action);
    if (!this.isOver && Number.isNaN(this.situation().roll)) throw new Refusal("damaged");
  }

  get isWhole() {
    return !this.cards[1].points.includes(OPEN);
  }

  get isOver() {
    return this.isWhole || Boolean(this.copy.ending);
  }

  /** @param {number[]} dice */
  situation(dice = this.copy.dice) {
    return this.player.rules.situation(dice, this.rollsLeft, this.cards[this.turn], this.cards[1 - this.turn]);
  }

  /**
   * @param {number[]} dice
   * @param {number} action
   * @returns {number} what the mover's total gains
   */
  apply(dice, action) {
    const { rules } = this.player;
    const situation = this.situation(dice);
    if (!rules.legalActions(situation).includes(action)) throw new Refusal("damaged");
    this.decisions.push({ seat: this.turn, situation, action });
    const card = action >= FIRST_SCORE && rules.scored(situation, action - FIRST_SCORE);
    this.rollsLeft = card ? REROLLS : this.rollsLeft - 1;
    if (!card) return 0;
    this.cards[this.turn] = card;
    this.turn = 1 - this.turn;
    return card.total - situation.card.total;
  }

  /**
   * Makes a move. No roll exists before it is needed.
   * @param {number} action
   */
  play(action) {
    const { copy, turn } = this;
    copy.steps.push(`${turn} ${copy.dice.join("")} ${action} ${this.apply(copy.dice, action)}`);
    const kept = this.player.rules.move(copy.dice, action).keep ?? [];
    if (!this.isOver) copy.dice = [...kept, ...rollDice(DICE - kept.length)].sort();
  }

  /**
   * Marks the decision at hand, unless it has had advice already.
   * @param {number | null} firstChoice
   */
  noteAdvice(firstChoice) {
    this.copy.advised = { [this.copy.steps.length + 1]: firstChoice, ...this.copy.advised };
  }

  /** The game as it stood at the player's last decision. */
  takenBack() {
    const { copy } = this;
    const last = this.decisions.map(({ seat }) => seat).lastIndexOf(0);
    if (last < 0) throw new Refusal("no_step");
    const { dice, action } = readStep(copy.steps[last]);
    const earlier = Object.entries(copy.advised).filter(([number]) => Number(number) <= last + 1);
    const advised = { [last + 1]: action, ...Object.fromEntries(earlier) };
    return new DeviceGame(this.player, this.id, { ...copy, steps: copy.steps.slice(0, last), advised, dice, takeBacks: copy.takeBacks + 1 });
  }

  /** @param {string} text */
  stepView(text) {
    const { action, ...step } = readStep(text);
    return { ...step, move: this.player.rules.move(step.dice, action) };
  }

  /** @returns {import("../state/types.js").Game} */
  view() {
    const { id, player, cards, turn, isOver } = this;
    const { level, strength, names, revision, steps, dice, takeBacks, ending, undone } = this.copy;
    return {
      id, level, strength, names, revision, dice, ending, turn,
      rules: player.data.table.layout.id,
      seat: 0,
      step: steps.length,
      status: isOver ? "finished" : "playing",
      take_backs: takeBacks,
      ended_by: ending ? 0 : null,
      round: roundOf(cards[turn]),
      rolls_left: isOver ? 0 : this.rollsLeft,
      cards: cards.map((card) => cardView(player, card)),
      recent: steps.slice(-RECENT).map((text) => this.stepView(text)),
      ...(isOver ? { offers: {}, joker: null } : choices(player, this.situation())),
      ...(isOver && { outcome: ending ? -Number(ending === "resigned") || 0 : Math.sign(cards[0].total - cards[1].total) }),
      undone: undone ? this.stepView(undone) : undefined,
      presence: null, move_by: null, offer: null, rematch: null,
    };
  }

  /** As `yatzy review` reads it. */
  record() {
    const { rules, data } = this.player;
    const { level, strength, names, steps, advised, takeBacks, ending } = this.copy;
    const marks = this.decisions.flatMap(({ situation }, index) => {
      const first = advised[index + 1];
      return first === undefined ? [] : [{ step: index + 1, ...(first !== null && { first_choice: rules.move(situation.dice, first) }) }];
    });
    return {
      ...data.table.record,
      ...(!rules.data.isDefault && { rules: rules.data.name }),
      players: names.map((name, seat) => name || `player ${seat + 1}`),
      steps: steps.map((text) => this.stepView(text)).map(({ seat, dice, move }) => ({ seat, dice, move })),
      totals: this.cards.map((card) => card.total),
      ...(takeBacks && { take_backs: takeBacks }),
      ...(marks.length && { advised: marks }),
      ...(ending && { ending, ended_by: 0 }),
      against: "points",
      strength: strength ?? level,
    };
  }
}
