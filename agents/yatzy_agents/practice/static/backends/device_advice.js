// Hints and reviews on the device. They are for points, as Python's are with `against="points"`.
import { hintOf, ranked } from "../../../web_robot/hints.js";
import { FIRST_SCORE } from "../../../web_robot/rules.js";
import { cardView, choices, roundOf } from "./device_game.js";

/** @typedef {import("./device_game.js").Player} Player */
/** @typedef {import("./device_game.js").DeviceGame} DeviceGame */
/** @typedef {import("../../../web_robot/rules.js").Situation} Situation */

/** @type {(player: Player, loss: number) => { grade: string, loss: number, loss_unit: string }} */
const graded = ({ data }, loss) => ({ grade: data.table.grades.find(([, limit]) => loss < limit)?.[0] ?? "blunder", loss, loss_unit: "points" });

/** @type {(player: Player, situation: Situation) => import("../state/types.js").Card[]} */
const cardViews = (player, { card, opponent }) => [card, opponent].flatMap((each) => (each ? [cardView(player, each)] : []));

/**
 * @param {Player} player
 * @param {Situation} situation
 */
export function gradedHint(player, situation) {
  const { moves } = hintOf(player, situation, Object.keys(player.data.words));
  return { moves: moves.map((entry) => ({ ...entry, ...graded(player, entry.cost) })), against: "points" };
}

/**
 * @param {Player} player
 * @param {Situation} situation
 * @param {number} action
 */
function costOf(player, situation, action) {
  return ranked(player, situation).find((entry) => entry.action === action)?.cost ?? 0;
}

/** @type {(player: Player, situation: Situation, action: number) => boolean} */
export const isWorthAWarning = (player, situation, action) => player.data.table.serious.includes(graded(player, costOf(player, situation, action)).grade);

/**
 * A past decision as it stood, with its hint.
 * @param {DeviceGame} game
 * @param {number} index
 */
export function pastDecision({ player, copy: { level, strength, names }, decisions }, index) {
  const { situation, action } = decisions[index];
  return {
    level, strength, names,
    seat: 0,
    turn: 0,
    round: roundOf(situation.card),
    dice: situation.dice,
    rolls_left: situation.rollsLeft,
    cards: cardViews(player, situation),
    recent: [],
    played: player.rules.move(situation.dice, action),
    ...choices(player, situation),
    ...gradedHint(player, situation),
  };
}

/**
 * What a seat's own choices cost, or null if the game does not show that. coaching/skill.py gives
 * the reasons for these rules.
 * @param {DeviceGame} game
 * @param {number} own
 */
function pointsLost({ player, copy, decisions, isWhole }, own) {
  const costs = [];
  let [hinted, hasChosenBox] = [0, false];
  for (const [index, { seat, situation, action }] of decisions.entries()) {
    if (seat === own && !hasChosenBox) {
      const chosen = index + 1 in copy.advised ? copy.advised[index + 1] : action;
      if (chosen === null) hinted++;
      else costs.push(costOf(player, situation, chosen));
      hasChosenBox = chosen !== null && chosen >= FIRST_SCORE;
    }
    if (action >= FIRST_SCORE) hasChosenBox = false;
  }
  const { mostHinted, hintCharge } = player.data.table;
  if (!isWhole || copy.takeBacks || hinted > mostHinted * (hinted + costs.length)) return null;
  return costs.reduce((sum, cost) => sum + cost) * (1 + (hinted * hintCharge) / costs.length);
}

/** @param {DeviceGame} game */
export function reviewOf(game) {
  const { player } = game;
  const optimum = player.solver.values.at(player.rules.emptyCard.state);
  const players = game.cards.map(({ total }, seat) => ({ name: game.copy.names[seat], total, result: optimum, skill: 0, luck: 0 }));
  const decisions = game.decisions.map(({ seat, situation, action }, index) => {
    const moves = ranked(player, situation);
    const { move, expected_total, cost } = moves[moves.findIndex((entry) => entry.action === action)];
    const [best, mover, grade] = [moves[0], players[seat], graded(player, cost)];
    const luck = best.expected_total - mover.result;
    Object.assign(mover, { luck: mover.luck + luck, skill: mover.skill - cost, result: expected_total });
    return {
      seat, move, expected_total, cost, luck, ...grade,
      step: index + 1,
      round: roundOf(situation.card),
      dice: situation.dice,
      rolls_left: situation.rollsLeft,
      best: best.move,
      play: best.move,
      ...(player.data.table.faults.includes(grade.grade) && { cards: cardViews(player, situation) }),
    };
  });
  return { finished: game.isWhole, optimum, players, decisions, points_lost: players.map((_, seat) => pointsLost(game, seat)), against: "points" };
}
