// The rules of the game.
import { example } from "../parts/card.js";
import { diceRow } from "../parts/dice.js";
import { h, link } from "../parts/elements.js";
import { boxesOf, layoutOf } from "../state/rules.js";
import { backToGame } from "./notes.js";

/** @import { Child, Page } from "../parts/elements.js" */
/** @import { Words } from "../parts/words.js" */

/** @type {(t: Words, id: string, texts: string[]) => Child} */
const steps = (t, id, texts) => texts.length && h("ol", { id, class: "steps" }, texts.map((text, place) => h("li", { "data-number": t.number(place + 1) }, text)));

/** @param {Page} page */
export function jokerRule({ state, t }) {
  const { joker } = layoutOf(state);
  return joker && [h("p", {}, t.say(...joker.rule)), steps(t, "joker", joker.steps.map(({ rule }) => t.say(...rule)))];
}

/** @param {Page} page */
export function rules(page) {
  const { state, t } = page;
  const [{ visit }, layout] = [state, layoutOf(state)];
  const back = /^#(learn|drill|retry|review|join)\//.test(visit.from) ? link(visit.from, t("back"), { class: "button primary back" }) : backToGame(page);
  /** @type {(key: string, values?: Record<string, number>) => Child} */
  const heading = (key, values) => h("h3", {}, t(`rules.${key}`, values));
  /** @type {typeof heading} */
  const text = (key, values) => h("p", {}, t(`rules.${key}`, values));
  return h("article", { class: "narrow panel" },
    h("h2", {}, t("nav.rules")),
    back,
    text("goal", { rounds: boxesOf(layout).length }),
    heading("turn"),
    steps(t, "turn", [1, 2, 3].map((step) => t(`rules.turn${step}`))),
    layout.sections.map(({ name, boxes, bonus }) => [
      heading(name, { count: boxes.length }),
      text(`${name}Text`),
      h("dl", {}, boxes.map((box) => [h("dt", {}, t.box(box.name)), h("dd", {}, box.picture.length > 1 && h("p", {}, t.say(...box.rule)), example(t, box))])),
      bonus && h("p", {}, t.say(...bonus.rule)),
    ]),
    layout.joker && [heading("joker"), diceRow(t, [5, 5, 5, 5, 5]), jokerRule(page)],
    heading("keys"),
    text("keysText"),
    link("#learn", t("toLessons")),
    back);
}
