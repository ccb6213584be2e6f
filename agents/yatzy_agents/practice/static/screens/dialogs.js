// What each dialog says and offers. The state closes one that no longer fits its game.
import { advised, forPoints, hintText, lossText } from "../parts/advice.js";
import { example } from "../parts/card.js";
import { diceRow } from "../parts/dice.js";
import { button, h, quiet } from "../parts/elements.js";
import { linkField, toggle } from "../parts/fields.js";
import { exerciseOf, toPlay } from "../state/board.js";
import { isLocked, isOnDevice, isOver, shownGame } from "../state/games.js";
import { entryOf, isSound, moveOn } from "../state/puzzles.js";
import { boxesOf, layoutOf } from "../state/rules.js";
import { prefer, read } from "../state/saved.js";
import { answerTo, show } from "../state/visits.js";
import { loading } from "./notes.js";

/** @import { Question } from "../parts/dialog.js" */
/** @import { Page } from "../parts/elements.js" */
/** @import { Words } from "../parts/words.js" */
/** @import { Dialog, Ending, Game, Puzzle, Sum } from "../state/types.js" */

/** @type {(t: Words, title: string, text: string, yes: string, agree: () => unknown) => Question} */
const confirming = (t, title, text, yes, agree) => ({ title: t(title), content: h("p", {}, t(text)), choices: [["notNow"], [yes, agree]] });

/** @type {(game: Game, seat: number) => boolean} */
const hasMoved = (game, seat) => game.recent.some((step) => step.seat === seat);

/** @type {(page: Page, game: Game) => Question} */
function options(page, game) {
  const { state, act, t } = page;
  const isHere = isOnDevice(state, game.id);
  /** @type {[string, Ending]} */
  const [label, how] = hasMoved(game, game.seat) ? ["resign", "resign"] : ["cancelGame", "cancel"];
  /** @type {Required<Question>["choices"]} */
  const choices = [["close"], ["moveSeat", () => act.change(show, { kind: "seat" })], [label, () => act.change(show, { kind: "end", how, about: state.visit.dialog?.about })]];
  return {
    title: t("options"),
    content: [h("div", {}, game.level && toggle(page, "tutor"), toggle(page, "sound")), quiet(t("tapNames")), isHere && quiet(t("onDeviceText"))],
    choices: choices.filter(([id]) => !(isHere && id === "moveSeat") && !(game.status === "finished" && id === label)),
  };
}

/** @type {(page: Page, game: Game, dialog: Dialog) => Question | undefined} */
function atTable(page, game, dialog) {
  const { state, act, t } = page;
  const { id, revision } = game;
  if (dialog.kind === "options") return options(page, game);
  if (dialog.kind === "takeBack") return confirming(t, "takeBack", "takeBackText", "takeIt", () => act.takeBack(game));
  if (dialog.kind === "seat") {
    return { title: t("moveSeat"), content: [h("p", {}, t("moveSeatText")), linkField(page, "seat-link", t("seatLink"), `#seat/${id}/${read(state, "game", id)?.token}`)] };
  }
  if (dialog.kind === "hint") {
    const hint = answerTo(state, "hint", id, revision)?.data;
    return { title: t("hint"), content: hint ? hintText(page, hint) : loading(t(isLocked(state, id) ? "reconnecting" : "loading")) };
  }
  if (dialog.kind === "tutor") {
    const { warning, move } = dialog;
    const entry = entryOf(warning, move);
    const content = [h("p", {}, lossText(t, entry, warning)), advised(t, toPlay(warning), "playThis"), forPoints(t, warning)];
    return { title: t(`warning.${entry.grade}`), content, choices: [["rethink"], ["anyway", () => act.play(move, true)]] };
  }
  if (dialog.kind !== "end") return undefined;
  const { how } = dialog;
  const title = how === "cancel" ? (game.status === "waiting" ? "cancelRoom" : "cancelGame") : how;
  return confirming(t, title, how === "claim" && !hasMoved(game, 1 - game.seat) ? "claimCancels" : `${title}Text`, `${how}It`, () => act.end(game, how));
}

/** @type {(page: Page, exercise: Sum, choice: number) => Question} */
function sumsAnswer({ act, t }, { dice, why, answer: { total } }, choice) {
  const content = [diceRow(t, dice), why.map((sentence) => h("p", {}, t.say(sentence)))];
  return { title: t(choice === total ? "right" : "wrong", { total }), content, choices: [["next", () => act.change(moveOn)]] };
}

/** @type {(page: Page, puzzle: Puzzle, dialog: Dialog & { kind: "verdict" }) => Question} */
function verdict({ act, t }, puzzle, { move, drill }) {
  const entry = entryOf(puzzle, move);
  const isRight = isSound(entry);
  const content = [
    isRight && drill && h("p", { id: "counted" }, t(`drill.${drill}`)),
    !entry.play && entry.loss >= 0.05 && h("p", {}, lossText(t, entry, puzzle)),
    isRight && !entry.play && advised(t, entry, "played"),
    advised(t, toPlay(puzzle), "playThis"),
    puzzle.played && quiet(t("inTheGame", { move: t.move(puzzle.played) })),
    forPoints(t, puzzle),
  ];
  /** @type {Required<Question>["choices"]} */
  const choices = [["next", () => act.change(moveOn)], ["tryAgain"]];
  const title = !isRight ? `notBest.${entry.grade}` : drill === "uncounted" ? "rightUncounted" : entry.play ? "right" : "sound";
  return { title: t(title), content, choices: isRight ? choices : choices.reverse() };
}

/** @type {(page: Page, name: string) => Question} */
function aboutBox({ state, t }, name) {
  const layout = layoutOf(state);
  const box = boxesOf(layout).find((each) => each.name === name);
  const bonuses = layout.sections.map(({ bonus }) => bonus && [bonus.name, bonus.beside].includes(name) && h("p", {}, t.say(...bonus.rule)));
  return { title: t.box(name), content: [box && [h("p", {}, t.say(...box.rule)), example(t, box)], bonuses] };
}

/** @type {(page: Page) => Question} */
function languages({ state, act, t }) {
  /** @param {string} language */
  const choose = (language) => () => [act.change(prefer, { language }), act.change(show)];
  return { title: t("language"), content: Object.entries(state.site.languages).map(([lang, { name }]) => button(`language-${lang}`, name, choose(lang), { lang })) };
}

/** @type {(page: Page, dialog: Dialog) => Question | undefined} */
export function questionOf(page, dialog) {
  const { state, act, t } = page;
  const [game, exercise] = [shownGame(state), exerciseOf(state)];
  if (dialog.kind === "language") return languages(page);
  if (dialog.kind === "box") return aboutBox(page, dialog.name);
  if (dialog.kind === "remove") {
    const entry = read(state, "game", dialog.id);
    const isLive = entry && !entry.level && !isOver(entry) && !entry.missing && state.site.hasServer;
    return confirming(t, "removeTitle", isLive ? "removeLive" : entry?.offer?.state === "open" ? "removeOffer" : "removeText", "removeIt", () => act.remove(dialog.id));
  }
  if (!exercise) return game && atTable(page, game, dialog);
  if ("choices" in exercise) return dialog.kind === "sum" ? sumsAnswer(page, exercise, dialog.choice) : undefined;
  if (dialog.kind === "verdict") return verdict(page, exercise, dialog);
  const { move } = toPlay(exercise);
  return { title: t("guideAgain"), content: [h("h3", {}, t.move(move)), move.keep && diceRow(t, move.keep)], choices: [["tryAgain"]] };
}
