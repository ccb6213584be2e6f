import { LOWER } from "./cards.js";
import { fill, h, table } from "./dom.js";
import { t } from "./language.js";

export function showRules() {
  const part = (name) => [h("h3", {}, t(`rules.${name}`)), h("p", {}, t(`rules.${name}Text`))];
  const boxes = [[t("rules.faces"), t("rules.facesWorth")], ...LOWER.map((box) => [t(box), t(`rules.${box}`)])];
  fill("main", h("article", { class: "narrow panel" },
    h("h2", {}, t("rules")),
    h("p", {}, t("rules.goal")),
    part("turn"),
    h("h3", {}, t("rules.boxes")),
    table([t("rules.box"), t("rules.worth")], boxes),
    ["bonuses", "joker", "keys"].map(part)));
}
