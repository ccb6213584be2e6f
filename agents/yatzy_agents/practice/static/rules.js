import { example, LOWER, ruleOf, UPPER } from "./boxes.js";
import { diceRow } from "./dice.js";
import { fill, h, link } from "./dom.js";
import { t } from "./language.js";
import { backToGame } from "./lost.js";
import { cameFrom } from "./place.js";

export const jokerRule = () => [h("p", {}, t("rules.jokerText")), steps("joker")];
const steps = (name) => h("ol", { id: name }, [1, 2, 3].map((step) => h("li", {}, t(`rules.${name}${step}`))));

export function showRules() {
  const isAside = /^#(learn|drill|retry|review|join)\//.test(cameFrom());
  const back = () => (isAside ? link(cameFrom(), t("back"), { class: "button primary back" }) : backToGame());
  const part = (name, ...content) => [h("h3", {}, t(`rules.${name}`)), content];
  const text = (key) => h("p", {}, t(`rules.${key}`));
  const boxes = (names, hasRule) =>
    h("dl", {}, names.map((box) => [h("dt", {}, t(box)), h("dd", {}, hasRule && h("p", {}, ruleOf(box)), example(box))]));
  fill("main", h("article", { class: "narrow panel" },
    h("h2", {}, t("nav.rules")),
    back(),
    text("goal"),
    part("turn", steps("turn")),
    part("upper", text("upperText"), boxes(UPPER, false), text("upperBonus")),
    part("lower", text("lowerText"), boxes(LOWER, true), text("yatzyBonus")),
    part("joker", diceRow([5, 5, 5, 5, 5]), jokerRule()),
    part("keys", text("keysText")),
    link("#learn", t("toLessons")),
    back()));
}
