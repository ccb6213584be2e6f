// The worth of every move in a turn, given a value for each card that the turn can leave.
import { FIRST_SCORE } from "./rules.js";

/** @typedef {import("./rules.js").Situation} Situation */

export class LookAhead {
  /**
   * @param {import("./rules.js").Rules} rules
   * @param {import("./tables.js").Table} values the points to come
   * @param {import("./tables.js").Odds} odds
   * @param {number} tie moves within so many points are equal
   */
  constructor(rules, values, odds, tie) {
    this.rules = rules;
    this.values = values;
    this.odds = odds;
    this.tie = tie;
    /** Moves that are this close may have been ordered by the rounding of the values. */
    this.doubt = tie + values.step;
    // The last turn is kept, since its next decision follows.
    this.state = -1;
    this.outcomes = new Float64Array(rules.data.outcomes.length);
    /** @type {{ worths: Float64Array, actions: Int32Array, keeps: Float64Array }[]} */
    this.stages = [];
  }

  /**
   * With so many rolls left: each keep's worth, and each roll's best action and its worth.
   * @param {import("./rules.js").Card} card
   * @param {number} rollsLeft
   */
  stage(card, rollsLeft) {
    const { rules, outcomes } = this;
    if (card.state !== this.state) {
      for (let outcome = 0; outcome < outcomes.length; outcome++) {
        const end = rules.follow(card, outcome);
        outcomes[outcome] = end ? end.gain + this.values.at(end.state) : -Infinity;
      }
      this.state = card.state;
      this.stages = [];
    }
    if (!this.stages.length) this.stages.push(this.lastStage());
    while (this.stages.length <= rollsLeft) this.stages.push(this.stageBefore(this.stages[this.stages.length - 1].worths));
    return this.stages[rollsLeft];
  }

  lastStage() {
    const { rules, outcomes } = this;
    const worths = new Float64Array(rules.rolls.size).fill(-Infinity);
    const actions = new Int32Array(worths.length);
    for (let roll = 0; roll < worths.length; roll++) {
      for (let box = 0; box < rules.boxes.length; box++) {
        const worth = outcomes[rules.outcome(roll, box)];
        if (worth <= worths[roll]) continue;
        worths[roll] = worth;
        actions[roll] = FIRST_SCORE + box;
      }
    }
    return { worths, actions, keeps: new Float64Array(0) };
  }

  /**
   * Of equal actions, the first is the best.
   * @param {Float64Array} later the worth of each roll that follows
   */
  stageBefore(later) {
    const { actionKeeps, keepCount } = this.rules;
    const { starts, rolls, chances } = this.odds;
    const keeps = new Float64Array(keepCount);
    for (let keep = 0; keep < keepCount; keep++) {
      let sum = 0;
      for (let place = starts[keep]; place < starts[keep + 1]; place++) sum += chances[place] * later[rolls[place]];
      keeps[keep] = sum;
    }
    const [worths, actions] = [this.stages[0].worths.slice(), this.stages[0].actions.slice()];
    for (let roll = 0; roll < worths.length; roll++) {
      for (let action = FIRST_SCORE - 1; action >= 0; action--) {
        const keep = actionKeeps[roll * FIRST_SCORE + action];
        if (keep < 0 || keeps[keep] < worths[roll]) continue;
        worths[roll] = keeps[keep];
        actions[roll] = action;
      }
    }
    return { worths, actions, keeps };
  }

  /**
   * The expected final total after each of some legal actions.
   * @param {Situation} situation
   * @param {number[]} actions
   */
  totals({ card, roll, rollsLeft }, actions) {
    const { rules, outcomes } = this;
    const { keeps } = this.stage(card, rollsLeft);
    return actions.map((action) =>
      card.total + (action < FIRST_SCORE ? keeps[rules.actionKeeps[roll * FIRST_SCORE + action]] : outcomes[rules.outcome(roll, action - FIRST_SCORE)]));
  }

  /**
   * The chance of each outcome, if this action is followed by the best ones.
   * @param {Situation} situation
   * @param {number} first
   */
  endings(situation, first) {
    const { rules } = this;
    const { starts, rolls, chances } = this.odds;
    const endings = new Float64Array(this.outcomes.length);
    let keeps = new Float64Array(rules.keepCount);
    /** @type {(roll: number, action: number, chance: number) => void} */
    const play = (roll, action, chance) => {
      if (action < FIRST_SCORE) keeps[rules.actionKeeps[roll * FIRST_SCORE + action]] += chance;
      else endings[rules.outcome(roll, action - FIRST_SCORE)] += chance;
    };
    play(situation.roll, first, 1);
    for (let rollsLeft = situation.rollsLeft - 1; rollsLeft >= 0; rollsLeft--) {
      const { actions } = this.stage(situation.card, rollsLeft);
      const earlier = keeps;
      keeps = new Float64Array(earlier.length);
      earlier.forEach((chance, keep) => {
        for (let place = starts[keep]; chance && place < starts[keep + 1]; place++) play(rolls[place], actions[rolls[place]], chance * chances[place]);
      });
    }
    return endings;
  }
}
