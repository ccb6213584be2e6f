// The boxes, and what each takes. A test holds the examples to the engine.
import { ask } from "./dialogs.js";
import { diceRow } from "./dice.js";
import { h } from "./dom.js";
import { t } from "./language.js";

export const UPPER = ["ones", "twos", "threes", "fours", "fives", "sixes"];
export const LOWER = [
  "three_of_a_kind", "four_of_a_kind", "full_house", "small_straight", "large_straight", "yatzy", "chance",
];
export const ROUNDS = UPPER.length + LOWER.length;
export const EXAMPLES = {
  ones: [[1, 1, 1, 4, 6], 3], twos: [[2, 2, 2, 3, 5], 6], threes: [[3, 3, 1, 4, 6], 6],
  fours: [[4, 4, 4, 1, 6], 12], fives: [[5, 5, 5, 5, 2], 20], sixes: [[6, 6, 6, 2, 3], 18],
  three_of_a_kind: [[4, 4, 4, 1, 6], 19], four_of_a_kind: [[6, 6, 6, 6, 2], 26], full_house: [[4, 4, 4, 2, 2], 25],
  small_straight: [[1, 2, 3, 4, 6], 30], large_straight: [[2, 3, 4, 5, 6], 40], yatzy: [[3, 3, 3, 3, 3], 50],
  chance: [[2, 4, 5, 6, 6], 23],
};

/** For a box, or one of the two bonuses. */
export const ruleOf = (box) => (UPPER.includes(box) ? t("rules.face", { face: UPPER.indexOf(box) + 1 }) : t(`rules.${box}`));

export function example(box) {
  const [dice, points] = EXAMPLES[box] ?? [];
  return dice && h("p", { class: "example" }, diceRow(dice), h("strong", {}, t("points", { points })));
}

export const explain = (box) => ask(t(box), [h("p", {}, ruleOf(box)), example(box), box === "yatzy" && h("p", {}, ruleOf("yatzyBonus"))]);
