// The dice, the cards and their buttons: all by which a player picks a move.
import { throwDice, toggleDie } from "../state/board.js";
import { isBusy } from "../state/games.js";
import { cards } from "./card.js";
import { cube, face } from "./dice.js";
import { button, h, icon, quiet } from "./elements.js";

/** @import { Board } from "../state/board.js" */
/** @import { Child, Node, Page } from "./elements.js" */

/** @param {Board} board */
const isPlayable = ({ isMine, isThrown }) => isMine && isThrown;
/** @param {Board} board */
const canRoll = (board) => isPlayable(board) && board.position.rolls_left > 0 && board.hand.some((die) => !die.kept);
/** @param {Board} board */
export const isFiveAlike = ({ isThrown, hand }) => isThrown && hand.every((die) => die.face === hand[0].face);

/**
 * What the player can do now.
 * @type {(page: Page, board: Board) => string}
 */
export function prompt({ t }, board) {
  const { position: { offers, joker, rolls_left: rollsLeft }, chosen } = board;
  if (!board.isThrown) return t("mayThrow");
  if (chosen) return t("chosen", { score: t.score(chosen, offers[chosen].points, offers[chosen].gain) });
  if (joker) return t(`joker.${joker}`, { box: t.box(Object.keys(offers)[0]) });
  return `${isFiveAlike(board) ? `${t("event.alike")} ` : ""}${t(canRoll(board) ? "mayRoll" : rollsLeft ? "keepFewer" : "mustScore")}`;
}

/**
 * A moment to celebrate. It takes no tap, and passes by itself.
 * @type {(kind: string, key: unknown, ...content: Child[]) => Node}
 */
export const splash = (kind, key, ...content) =>
  h("div", { class: "splash", key: `${kind} ${key}`, "data-event": kind, "data-sound": kind, "aria-hidden": true },
    Array.from({ length: 18 }, () => h("i")), h("strong", {}, content));

/** @type {(id: string, name: Parameters<typeof icon>[0], label: string, onclick: () => unknown, props?: Node["props"]) => Node} */
export const tool = (id, name, label, onclick, props) => button(id, [icon(name), h("small", {}, label)], onclick, { class: "tool", ...props });

/** @type {(page: Page) => Node} */
export const throwButton = ({ act, t }) => button("throw", t("throw"), () => act.change(throwDice), { class: "primary main", "aria-keyshortcuts": "R" });

/** @type {(page: Page, board: Board) => Child} */
function moveButtons(page, board) {
  const { act, t } = page;
  const { position, hand, chosen } = board;
  if (!board.isThrown) return board.isMine && throwButton(page);
  const roll = () => act.play({ keep: hand.filter((die) => die.kept).map((die) => die.face).sort() });
  return [
    canRoll(board) && button("roll", [t("roll"), !chosen && h("small", { id: "rolls-left" }, t("rollsLeft", { count: position.rolls_left }))], roll, {
      class: chosen ? "" : "primary main", "aria-keyshortcuts": "R",
    }),
    board.isMine && chosen && button("confirm", [t("confirm"), h("small", {}, t.signed(position.offers[chosen].gain))], () => act.play({ score: chosen }), {
      class: "primary main", key: chosen, "data-focus": true, "aria-describedby": "message",
    }),
  ];
}

/** @type {(page: Page, board: Board) => Node} */
function dice({ act, t }, board) {
  const mayKeep = isPlayable(board) && board.position.rolls_left > 0;
  return h("div", { class: "hand", role: "group", "aria-label": t("dice"), "data-arrows": ".die" },
    board.hand.map((die, place) => {
      if (!board.isThrown) return h("span", { class: "unthrown" }, face(0));
      return button(`die-${place}`, [cube(die), die.kept && h("small", { "data-sound": "keep" }, t("kept"))], () => act.change(toggleDie, place), {
        class: "die",
        disabled: !mayKeep,
        "data-face": die.face,
        "aria-label": `${die.kept ? t("kept") : ""} ${t("die", { place: place + 1, face: die.face })}`.trim(),
        "aria-pressed": die.kept,
        "aria-keyshortcuts": place + 1,
      });
    }));
}

/**
 * Each row has a height of its own, whatever it holds, so that no box moves under a finger.
 * @param {Page} page
 * @param {Board} board
 * @param {{ top: Child, message: string, tools?: Child, main?: Child, last: Node, event?: Child, step?: number, kind: string }} parts
 */
export function drawBoard(page, board, { top, message, tools, main, last, event, step, kind }) {
  const { state, t } = page;
  const { position, hand, chosen } = board;
  const thrown = Math.max(...hand.map((die) => die.thrown ?? 0));
  return h("div", { class: `table ${kind}`, "data-step": step, "data-mine": String(board.isMine), "aria-busy": isBusy(state, board.name) },
    h("div", { class: "top" }, top),
    cards(page, position, { offers: isPlayable(board) ? position.offers : {}, chosen }),
    h("div", { class: "controls" },
      h("p", { id: "message", class: isFiveAlike(board) ? "earned" : "" }, message),
      dice(page, board),
      h("div", { class: "buttons" }, tools, main || moveButtons(page, board), last),
      h("div", { class: "keys" }, quiet(t("keys"), kind === "practice" && ` ${t("hintKey")}`))),
    event || (isFiveAlike(board) && splash("alike", thrown, t("event.alike"))));
}
