// Trying a move away from any game: in a lesson, from a review, or as a drill.
import { isGuided, toPlay } from "./board.js";
import { noteTry } from "./drills.js";
import { amend, isSame, write } from "./saved.js";
import { replace, show } from "./visits.js";

/** @import { Hint, HintedMove, Move, Puzzle, State } from "./types.js" */

/** @type {(hint: Hint, move: Move) => HintedMove} */
export const entryOf = ({ moves }, move) => /** @type {HintedMove} */ (moves.find((entry) => isSame(entry.move, move)));

/** @param {HintedMove} entry */
export const isSound = (entry) => entry.play || ["best", "good", "for_the_win"].includes(entry.grade);

/** @param {State} state */
export function moveOn(state) {
  const { screen, id, part } = state.visit;
  write(state, "draft", "puzzle", undefined);
  if (screen === "learn") replace(state, `#learn/${id}/${Number(part) + 1}`);
  else replace(state, screen === "drill" ? "#drill" : `#review/${id}/${part}`);
}

/** @type {(state: State, puzzle: Puzzle, move: Move) => void} */
export function tryMove(state, puzzle, move) {
  const { screen, id, part } = state.visit;
  if (isGuided(state)) return isSame(move, toPlay(puzzle).move) ? moveOn(state) : show(state, { kind: "guide" });
  write(state, "draft", "puzzle", undefined);
  const drill = screen === "drill" ? noteTry(state, id, Number(part), isSound(entryOf(puzzle, move))) : undefined;
  if (screen === "retry") amend(state, id, { answersSeen: state.now });
  show(state, { kind: "verdict", move, drill });
}
