// The lessons: a guided first turn, and exercises whose answers come from the engine.
import { cards } from "../parts/card.js";
import { diceRow } from "../parts/dice.js";
import { button, h, link } from "../parts/elements.js";
import { boardOf, exerciseOf } from "../state/board.js";
import { dueDrills } from "../state/drills.js";
import { boxesOf, layoutOf } from "../state/rules.js";
import { preferences } from "../state/saved.js";
import { answerTo, show } from "../state/visits.js";
import { backToGame, loading, note, toHome } from "./notes.js";
import { puzzle } from "./puzzles.js";
import { jokerRule } from "./rules.js";

/** @import { Child, Node, Page } from "../parts/elements.js" */
/** @import { Sum } from "../state/types.js" */

/** @param {Page} page */
function lessons(page) {
  const { state, t } = page;
  /** @type {(href: string, key: string, mark: Child) => Node} */
  const line = (href, key, mark) =>
    h("li", {}, h("a", { class: "game", href }, h("strong", {}, t(key)), h("span", { class: "earned" }, mark), h("span", { class: "quiet" }, t(`${key}About`))));
  const count = dueDrills(state).length;
  return h("section", { class: "narrow panel" },
    h("h2", {}, t("nav.learn")),
    h("ul", { class: "games" },
      Object.keys(state.site.lessons).map((name) => line(`#learn/${name}`, `lesson.${name}`, preferences(state).done.includes(name) && t("done"))),
      line("#drill", "drills", count > 0 && t("due", { count }))),
    backToGame(page));
}

/** @type {(page: Page, exercise: Sum, title: string) => Node} */
function sum(page, exercise, title) {
  const { act, t } = page;
  const { dice, box, choices, answer, cards: [{ boxes }] } = exercise;
  const hasCard = Object.keys(boxes).length > 0 || answer.total !== answer.points;
  return h("div", { class: "narrow" },
    h("section", { class: "panel exercise" },
      h("h2", {}, title),
      exercise.teaches_joker && h("div", { class: "quiet" }, jokerRule(page)),
      diceRow(t, dice),
      h("p", { id: "question" }, t(hasCard ? "askGain" : "askPoints", { box: t.box(box) })),
      h("div", { class: "actions" }, choices.map((choice) => button(`answer-${choice}`, t.number(choice), () => act.change(show, { kind: "sum", choice }))))),
    hasCard && cards(page, exercise),
    link("#learn", t("leave"), { id: "leave" }));
}

/** @param {Page} page */
function lessonsEnd(page) {
  const { state, t } = page;
  const [{ id }, names] = [state.visit, Object.keys(state.site.lessons)];
  const next = names[names.indexOf(id) + 1];
  return note(t("lessonDone", { lesson: t(`lesson.${id}`) }), t(`lesson.${id}End`, { rounds: boxesOf(layoutOf(state)).length }),
    next && link(`#learn/${next}`, t("nextLesson", { lesson: t(`lesson.${next}`) }), { id: "next-lesson", class: "button primary" }),
    backToGame(page));
}

/** @param {Page} page */
export function learn(page) {
  const { state, t } = page;
  const { id, part } = state.visit;
  const [count, place, exercise, board] = [state.site.lessons[id], Number(part), exerciseOf(state), boardOf(state)];
  if (!(place <= count)) return lessons(page);
  if (place === count) return lessonsEnd(page);
  const [title, code] = [t("exercise", { lesson: t(`lesson.${id}`), place: place + 1, count }), answerTo(state, "lessons")?.code];
  if (board) return puzzle(page, board, title);
  if (exercise && "choices" in exercise) return sum(page, exercise, title);
  return code ? note(t("cannotShow"), t(`error.${code}`), toHome(page)) : loading(t("loading"));
}
