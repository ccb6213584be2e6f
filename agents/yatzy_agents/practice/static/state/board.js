// The board on which the player picks a move: a game's, or a puzzle's.
import { isDue } from "./drills.js";
import { isBusy, isLocked, isOver, shownGame } from "./games.js";
import { keeping, layOut, shows } from "./hands.js";
import { read, write } from "./saved.js";
import { answerTo } from "./visits.js";

/** @import { Die, Game, Hint, Position, Puzzle, Saved, State } from "./types.js" */
/**
 * Its draft is saved under `name`, and holds for one `moment`. It `isMine` if the player may act on it.
 * @typedef {{ name: string, moment: number | string, position: Position, hand: Die[], chosen: string | null,
 *   isThrown: boolean, isMine: boolean }} Board
 */

/** @param {Hint} hint */
export const toPlay = ({ moves }) => moves.find((entry) => entry.play) ?? moves[0];

/** @param {State} state */
export const isGuided = ({ visit }) => visit.screen === "learn" && visit.id === "turn";

/**
 * The exercise or past decision that the address shows, once it is here.
 * @param {State} state
 */
export function exerciseOf(state) {
  const { screen, id, part } = state.visit;
  if (screen === "learn") return id in state.site.lessons ? answerTo(state, "lessons")?.data?.[id]?.[Number(part)] : undefined;
  return ["retry", "drill"].includes(screen) ? answerTo(state, "decision", id, part)?.data : undefined;
}

/** @type {(state: State, board: Board) => Board} */
function withDraft(state, board) {
  const draft = read(state, "draft", board.name);
  return draft?.moment === board.moment && shows(draft.hand, board.position.dice) ? { ...board, ...draft, isThrown: true } : board;
}

/** @type {(state: State, game: Game) => Board} */
function ofGame(state, game) {
  const { id, dice, step, recent, undone } = game;
  const played = read(state, "hands", id) ?? {};
  let hand = layOut(dice, step, recent, played);
  if (undone) hand = shows(played[step], dice) ? played[step] : keeping(hand, undone.move.keep ?? []);
  const isOwn = game.turn === game.seat && game.status === "playing";
  const isThrown = !isOwn || Boolean(undone ?? recent.at(-1)?.move.keep);
  return withDraft(state, { name: id, moment: game.revision, position: game, hand, chosen: null, isThrown, isMine: isOwn && !isLocked(state, id) });
}

/** @type {(state: State, puzzle: Puzzle) => Board} */
function ofPuzzle(state, puzzle) {
  const { hash, screen, id, part } = state.visit;
  const earlier = isGuided(state) ? (answerTo(state, "lessons")?.data?.[id].slice(0, Number(part)) ?? []) : [];
  const steps = earlier.map((each) => ({ dice: each.dice, move: toPlay(/** @type {Puzzle} */ (each)).move }));
  // What was laid out for a drill at one time is not there when it is next due.
  const due = screen === "drill" && read(state, "game", id)?.drills?.find((drill) => drill.step === Number(part) && isDue(state, drill))?.due;
  const hand = layOut(puzzle.dice, steps.length, steps, {});
  const isThrown = !isGuided(state) || steps.length > 0;
  return withDraft(state, { name: "puzzle", moment: `${hash} ${due}`, position: puzzle, hand, chosen: null, isThrown, isMine: true });
}

/**
 * @param {State} state
 * @returns {Board | undefined}
 */
export function boardOf(state) {
  const [exercise, game] = [exerciseOf(state), shownGame(state)];
  if (exercise) return "moves" in exercise ? ofPuzzle(state, exercise) : undefined;
  const entry = read(state, "game", state.visit.id);
  if (!game || !entry || state.visit.screen !== "game" || game.status === "waiting" || (entry.missing && !isOver(entry))) return undefined;
  return ofGame(state, game);
}

/** @type {(state: State, change: (board: Board) => Partial<Saved["draft"]>) => void} */
function draft(state, change) {
  const board = boardOf(state);
  if (!board?.isMine || isBusy(state, board.name)) return;
  const { moment, hand, chosen } = board;
  write(state, "draft", board.name, { moment, hand, chosen, ...change(board) });
}

/**
 * A turn's first dice are dealt already, so this only reveals them. It also ends the other player's scenes.
 * @param {State} state
 */
export function throwDice(state) {
  state.visit.scenes = [];
  draft(state, () => ({}));
}

/** @type {(state: State, place: number) => void} */
export const toggleDie = (state, place) =>
  draft(state, ({ hand }) => ({ chosen: null, hand: hand.map((die, each) => (each === place ? { ...die, kept: !die.kept } : die)) }));

/** @type {(state: State, box: string) => void} */
export const chooseBox = (state, box) => draft(state, ({ chosen }) => ({ chosen: chosen === box ? null : box }));
