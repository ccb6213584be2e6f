// The player's worst mistakes, which come back until each has been played right twice.
import { DAY_MS, isStranded, sourceOf } from "./games.js";
import { allGames, amend, read } from "./saved.js";

/** @import { Drill, Review, State } from "./types.js" */

const DRILLS_A_GAME = 3;
const RIGHT_ANSWERS = 2; // in a row, and a day apart
const HOUR_MS = 3600 * 1000; // for which an answer that was shown can still be copied

/**
 * Worst first.
 * @param {Review} review
 * @param {number | undefined} seat
 */
export const costly = (review, seat) => review.decisions.filter((each) => each.seat === seat && each.cards).sort((a, b) => b.loss - a.loss);

/**
 * Notes what a finished game's review shows: its result, and its drills.
 * @type {(state: State, id: string, review: Review) => void}
 */
export function learnReview(state, id, review) {
  const { seat = 0, ending, drills } = read(state, "game", id) ?? {};
  const worst = costly(review, seat).filter(({ grade }) => ["mistake", "blunder"].includes(grade)).slice(0, DRILLS_A_GAME);
  const result = { own: review.players[seat].total, other: review.players[1 - seat].total, lost: review.points_lost[seat] };
  amend(state, id, { drills: drills ?? worst.map(({ step }) => ({ step, right: 0, due: state.now })), ...(!ending && { result }) });
}

/** @type {(state: State, drill: Drill) => boolean} */
export const isDue = ({ now }, { right, due }) => right < RIGHT_ANSWERS && due <= now;

/**
 * The longest due first. One that `isAtHand` can be played now.
 * @param {State} state
 */
export const dueDrills = (state) =>
  allGames(state)
    .flatMap(({ id, drills = [], missing }) => drills.filter((drill) => isDue(state, drill)).map((drill) => ({ ...drill, id, missing, isAtHand: Boolean(sourceOf(state, id)) })))
    .filter(({ id, isAtHand, missing }) => isAtHand || (state.isLost && !missing && !isStranded(state, id)))
    .sort((a, b) => a.due - b.due);

/**
 * Only the first try at a drill that is due counts, and an answer that was just shown never ends one.
 * @param {State} state
 * @param {string} id
 * @param {number} step
 * @param {boolean} isRight
 * @returns {"again" | "learned" | "uncounted"}
 */
export function noteTry(state, id, step, isRight) {
  const { drills = [], answersSeen = 0 } = read(state, "game", id) ?? {};
  const drill = drills.find((each) => each.step === step && isDue(state, each));
  if (!drill) return "uncounted";
  const most = RIGHT_ANSWERS - Number(answersSeen > state.now - HOUR_MS);
  const next = { step, right: isRight ? Math.min(drill.right + 1, most) : 0, due: state.now + (isRight ? DAY_MS : HOUR_MS) };
  amend(state, id, { drills: drills.map((each) => (each === drill ? next : each)) });
  if (next.right === drill.right) return "uncounted";
  return next.right === RIGHT_ANSWERS ? "learned" : "again";
}
