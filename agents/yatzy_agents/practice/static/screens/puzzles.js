// One position to try, away from any game: in a lesson, from a review, or as a drill.
import { drawBoard, prompt, tool } from "../parts/board.js";
import { scoreboard } from "../parts/card.js";
import { h, link } from "../parts/elements.js";
import { boardOf, isGuided, toPlay } from "../state/board.js";
import { dueDrills } from "../state/drills.js";
import { isCatchingUp } from "../state/needs.js";
import { moveOn } from "../state/puzzles.js";
import { read } from "../state/saved.js";
import { answerTo, go } from "../state/visits.js";
import { backToGame, lacking, loading, noSeat, note } from "./notes.js";

/** @import { Node, Page } from "../parts/elements.js" */
/** @import { Board } from "../state/board.js" */
/** @import { Puzzle } from "../state/types.js" */

/** @type {(page: Page, board: Board) => string} */
function guide(page, board) {
  const position = /** @type {Required<Puzzle>} */ (board.position);
  if (!board.isThrown) return page.t("guide.throw");
  return board.chosen === toPlay(position).move.score ? prompt(page, board) : page.t.say(position.guide);
}

/**
 * What a screen reader is told of a puzzle.
 * @param {Page} page
 */
export function puzzleSpeech(page) {
  const board = boardOf(page.state);
  return board?.name === "puzzle" ? [(isGuided(page.state) ? guide : prompt)(page, board)] : [];
}

/** @type {(page: Page, board: Board, title: string) => Node} */
export function puzzle(page, board, title) {
  const { state, act, t } = page;
  const leave = () => (state.visit.screen === "retry" ? act.change(moveOn) : act.change(go, "#learn"));
  return drawBoard(page, board, {
    kind: isGuided(state) ? "guided" : "puzzle",
    top: [h("h2", {}, title), board.position.cards.length > 1 && scoreboard(page, board.position)],
    message: puzzleSpeech(page)[0],
    last: tool("leave", "close", t("leave"), leave),
  });
}

/** @param {Page} page */
export function pastDecision(page) {
  const { state, t } = page;
  const [{ screen, id, part }, board] = [state.visit, boardOf(state)];
  if (!read(state, "game", id)) return noSeat(page);
  if (!board) return lacking(page, answerTo(state, "decision", id, part));
  const others = dueDrills(state).filter((drill) => drill.isAtHand && (drill.id !== id || drill.step !== Number(part)));
  return puzzle(page, board, screen === "drill" ? t("drillTitle", { count: others.length + 1 }) : t("retryTitle"));
}

/**
 * With a drill at hand, the address moves on to it.
 * @param {Page} page
 */
export function noDrill(page) {
  const { state, t } = page;
  if (isCatchingUp(state, state.visit.since)) return loading(t("loading"));
  return note(t("drills"), t(dueDrills(state).length ? "drillsNeedServer" : "noDrills"), backToGame(page), link("#learn", t("nav.learn")));
}
