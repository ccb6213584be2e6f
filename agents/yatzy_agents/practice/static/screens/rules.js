// The rules of the game.
import { example, ruleOf } from "../parts/card.js";
import { diceRow } from "../parts/dice.js";
import { h, link } from "../parts/elements.js";
import { backToGame } from "./notes.js";

/** @import { Child, Node, Page } from "../parts/elements.js" */
/** @import { Words } from "../parts/words.js" */

/** @type {(t: Words, name: string) => Node} */
const steps = (t, name) => h("ol", { id: name }, [1, 2, 3].map((step) => h("li", {}, t(`rules.${name}${step}`))));

/** @param {Words} t */
export const jokerRule = (t) => [h("p", {}, t("rules.jokerText")), steps(t, "joker")];

/** @param {Page} page */
export function rules(page) {
  const { state: { site, visit }, t } = page;
  const back = /^#(learn|drill|retry|review|join)\//.test(visit.from) ? link(visit.from, t("back"), { class: "button primary back" }) : backToGame(page);
  /** @type {(name: string, ...content: Child[]) => Child} */
  const part = (name, ...content) => [h("h3", {}, t(`rules.${name}`)), content];
  /** @param {string} key */
  const text = (key) => h("p", {}, t(`rules.${key}`));
  return h("article", { class: "narrow panel" },
    h("h2", {}, t("nav.rules")),
    back,
    text("goal"),
    part("turn", steps(t, "turn")),
    site.sections.map(({ name, boxes, bonus }) =>
      part(name, text(`${name}Text`),
        h("dl", {}, boxes.map((box) => [h("dt", {}, t.box(box.name)), h("dd", {}, !box.face && h("p", {}, ruleOf(t, box)), example(t, box))])),
        bonus && text(bonus.name))),
    part("joker", diceRow(t, [5, 5, 5, 5, 5]), jokerRule(t)),
    part("keys", text("keysText")),
    link("#learn", t("toLessons")),
    back);
}
