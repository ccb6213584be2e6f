// Draws the two cards side by side. All that it shows of the rules comes from the server.
import { button, h } from "./dom.js";
import { nameOf, number, signed, t } from "./language.js";

const UPPER = ["ones", "twos", "threes", "fours", "fives", "sixes"];
export const LOWER = [
  "three_of_a_kind", "four_of_a_kind", "full_house", "small_straight", "large_straight", "yatzy", "chance",
];
const UPPER_GOAL = 63;
const UPPER_BONUS = 35;

export function scoreboard(game) {
  const side = (seat, kind) =>
    h("div", { class: `player ${kind} ${game.status === "playing" && game.turn === seat ? "moving" : ""}` },
      h("span", { class: "name" }, nameOf(game, seat), game.level && seat !== game.seat && ` (${t(game.level)})`),
      h("strong", { id: `total-${kind}` }, number(game.cards[seat].total)));
  return h("div", { class: "scoreboard" },
    side(game.seat, "own"),
    h("span", { class: "round" }, t("round", { round: game.round, rounds: UPPER.length + LOWER.length })),
    side(1 - game.seat, "other"));
}

function offerButton(box, { points, gain }, isChosen, choose) {
  const label = t(gain === points ? "offer" : "offerBonus", { box: t(box), points, gain });
  const content = [number(points), gain !== points && h("small", {}, signed(gain - points))];
  return button(`box-${box}`, content, () => choose(box), {
    class: `offer ${gain ? "" : "zero"}`, "aria-label": label, "aria-pressed": isChosen,
  });
}

export function cards(game, chosen, choose) {
  const seats = [game.seat, 1 - game.seat];
  const latest = (seat) => game.recent.findLast((step) => step.seat === seat && step.move.score)?.move.score;
  const line = (label, cell, kind) =>
    h("tr", { class: kind }, h("th", { scope: "row" }, label), seats.map((seat) => cell(game.cards[seat], seat)));
  const boxLine = (box) =>
    line(t(box), (card, seat) => {
      if (box in card.boxes) return h("td", { class: box === latest(seat) ? "filled latest" : "filled" }, number(card.boxes[box]));
      const offer = seat === game.seat && game.offers[box];
      return h("td", {}, offer ? offerButton(box, offer, box === chosen, choose) : h("span", { class: "spoken" }, t("open")));
    });
  const section = (title, ...lines) =>
    h("table", { class: "card" },
      h("thead", {}, h("tr", {},
        h("th", { scope: "col" }, title),
        seats.map((seat) => h("th", { scope: "col" }, nameOf(game, seat))))),
      h("tbody", {}, lines));
  const bonus = (points) => h("td", { class: points ? "earned" : "" }, number(points));
  return h("div", { class: "cards" },
    section(t("upper"), UPPER.map(boxLine),
      line(t("toBonus", { goal: UPPER_GOAL }), (card) =>
        h("td", {}, number(card.upper), h("progress", { max: UPPER_GOAL, value: card.upper, "aria-hidden": true })), "sum"),
      line(t("upperBonus", { points: UPPER_BONUS }), (card) => bonus(card.upper_bonus), "sum")),
    section(t("lower"), LOWER.map(boxLine), line(t("yatzyBonus"), (card) => bonus(card.yatzy_bonus), "sum")));
}
