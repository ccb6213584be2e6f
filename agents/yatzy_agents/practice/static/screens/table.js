// A game in play.
import { isSlow } from "../parts/banners.js";
import { drawBoard, prompt, splash, throwButton, tool } from "../parts/board.js";
import { clock, scoreboard } from "../parts/card.js";
import { diceRow } from "../parts/dice.js";
import { button, h } from "../parts/elements.js";
import { boardOf, throwDice } from "../state/board.js";
import { isBusy, isLocked, isOnDevice, isStranded, shownGame } from "../state/games.js";
import { clockOf, hasLeft } from "../state/rooms.js";
import { read } from "../state/saved.js";
import { answerTo, show } from "../state/visits.js";
import { handoverButton, lacking } from "./notes.js";
import { invitation, waitingRoom } from "./rooms.js";

/** @import { Child, Page } from "../parts/elements.js" */
/** @import { Words } from "../parts/words.js" */
/** @import { Board } from "../state/board.js" */
/** @import { Game, Scene, Step } from "../state/types.js" */

/** @param {Game} game */
const lastScore = (game) => game.recent.filter((step) => step.move.score).at(-1);

/** @type {(t: Words, game: Game, step: Step) => string} */
function scoredText(t, game, { seat, move: { score = "" }, gain }) {
  return t(seat === game.seat ? "youScored" : "scored", { name: t.other(game), score: t.score(score, game.cards[seat].boxes[score], gain) });
}

/** @type {(t: Words, scene: Scene) => string} */
function story(t, { game, kind, step }) {
  const { dice, move: { keep = [] } } = step;
  if (kind === "scored") return scoredText(t, game, step);
  return t(kind === "keeps" && !keep.length ? "keepsNone" : kind, { name: t.other(game), dice: t.dice(kind === "keeps" ? keep : dice) });
}

/** @type {(page: Page, board: Board, game: Game) => string} */
function messageOf(page, board, game) {
  const { state, t } = page;
  const [scene] = state.visit.scenes;
  const values = { name: t.other(game), time: t.time(state.site.awayAfter) };
  if (isStranded(state, game.id)) return t("error.other_rules");
  if (isLocked(state, game.id)) return t(game.level ? "cutOff" : "cutOffRoom", values);
  if (isSlow(state)) return t(isOnDevice(state, game.id) ? "loading" : "slow");
  if (scene) return story(t, scene);
  if (board.isThrown && board.isMine) return prompt(page, board);
  if (!board.isMine && game.presence && game.presence !== "here") return t(`presence.${game.presence}`, values);
  return `${board.isMine ? `${t("yourTurn")} ${prompt(page, board)}` : t("theirTurn", values)}${game.level ? "" : ` ${t("ifYouLeave", values)}`}`;
}

/** @type {(t: Words, game: Game) => string} */
function newsOf(t, game) {
  const last = lastScore(game);
  return game.undone ? t("undone", { move: t.move(game.undone.move) }) : last ? scoredText(t, game, last) : "";
}

/**
 * What a screen reader is told as the game goes on.
 * @param {Page} page
 */
export function tableSpeech(page) {
  const [{ state, t }, board, game] = [page, boardOf(page.state), shownGame(page.state)];
  if (!board || !game) return [];
  const [scene] = state.visit.scenes;
  const rolled = t("rolled", { name: game.turn === game.seat ? t("you") : t.other(game), dice: t.dice(board.hand.map((die) => die.face)) });
  return [newsOf(t, scene?.game ?? game), !scene && board.isThrown ? `${rolled} ${t("rollsLeft", { count: game.rolls_left })}` : "", messageOf(page, board, game)];
}

/**
 * The button that takes the place of the player's moves, if any.
 * @type {(page: Page, board: Board, game: Game) => Child}
 */
function mainButton(page, board, game) {
  const { state, act, t } = page;
  if (isLocked(state, game.id)) return handoverButton(page);
  if (state.visit.scenes.length && board.isMine) return throwButton(page);
  if (game.status === "finished") return button("result", t("toResult"), () => act.change(throwDice), { class: "primary main", "aria-keyshortcuts": "R" });
  const claim = () => act.change(show, { kind: "end", how: "claim", about: { id: game.id, presence: "left" } });
  return hasLeft(state, game.id) && button("claim", t("claim"), claim, { class: "primary main", "data-new": true });
}

/** @type {(page: Page, board: Board, game: Game) => Child} */
function practiceTools({ state, act, t }, { chosen, isThrown }, game) {
  const about = { id: game.id, revision: game.revision };
  /** @param {() => unknown} work */
  const unlessBusy = (work) => () => isBusy(state, game.id) || work();
  const takeBack = () => (game.take_backs ? act.takeBack(game) : act.change(show, { kind: "takeBack", about }));
  return [
    game.step > 0 && !chosen && tool("takeBack", "back", t("takeBack"), unlessBusy(takeBack)),
    isThrown && tool("hint", "hint", t("hint"), unlessBusy(() => act.change(show, { kind: "hint", about })), { "aria-keyshortcuts": "H" }),
  ];
}

/** @param {Page} page */
export function table(page) {
  const { state, act, t } = page;
  const { id, scenes: [scene] } = state.visit;
  const [entry, game, board] = [read(state, "game", id), shownGame(state), boardOf(state)];
  if (!entry) return invitation(page);
  if (game?.status === "waiting" && !entry.missing) return waitingRoom(page);
  if (!game || !board) return lacking(page, answerTo(state, "game", id));

  const [shown, time] = [scene?.game ?? game, clockOf(state, id)];
  const last = lastScore(shown);
  /** @param {number} seat */
  const notes = (seat) => [
    seat !== game.seat && game.presence === "away" && !state.isLost && h("small", { id: "away" }, t("away")),
    seat === game.turn && time && clock(t, time),
    seat === game.seat && game.take_backs > 0 && h("small", { id: "marked", title: t("markedText") }, t("marked")),
  ];
  // The player's own last score is celebrated until their next throw.
  const own = game.recent.filter((step) => step.seat === game.seat).at(-1);
  const bonus = own?.move.score && (scene || !board.isMine || !board.isThrown) && own.gain - game.cards[game.seat].boxes[own.move.score];
  return drawBoard(page, scene ? { ...board, position: shown, hand: scene.hand, chosen: null, isThrown: true, isMine: false } : board, {
    kind: game.level ? "practice" : "room",
    step: shown.step,
    top: [
      scoreboard(page, shown, { mover: shown.turn, notes }),
      h("p", { id: "last" }, last && !shown.undone && diceRow(t, last.dice), h("span", {}, newsOf(t, shown) || t("tapNames"))),
    ],
    message: messageOf(page, board, game),
    tools: game.level && board.isMine && practiceTools(page, board, game),
    main: mainButton(page, board, game),
    last: tool("more", "more", t("more"), () => act.change(show, { kind: "options", about: { id, status: game.status } })),
    event: bonus && splash("bonus", own.move.score, t("event.bonus"), h("span", {}, t.signed(bonus))),
  });
}
