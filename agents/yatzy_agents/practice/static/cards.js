// Draws the cards side by side. What a box holds or offers comes from the server.
import { explain, LOWER, ROUNDS, UPPER } from "./boxes.js";
import { clock } from "./clock.js";
import { button, h } from "./dom.js";
import { number, signed, strengthText, t, wholeName } from "./language.js";

const UPPER_GOAL = 63;

/** It is cut at its own end, whichever way the page runs. */
const name = (text) => h("span", { class: "name", dir: "auto", title: text }, text);

export function scoreboard(game) {
  const side = (seat, kind) =>
    h("div", { class: `player ${kind} ${game.status === "playing" && game.turn === seat ? "moving" : ""}` },
      h("div", {},
        name(wholeName(game, seat)),
        kind === "other" && game.level && h("small", { id: "opposed" }, strengthText(game)),
        h("span", { class: "status" },
          kind === "other" && game.presence === "away" && h("small", { id: "away" }, t("away")),
          game.move_by && game.turn === seat && clock(game.move_by)),
        kind === "own" && game.take_backs > 0 && h("small", { id: "marked", role: "img", title: t("markedText"), "aria-label": t("marked") }, `↩ ${number(game.take_backs)}`)),
      h("strong", { id: `total-${kind}` }, number(game.cards[seat].total)));
  return h("div", { class: "scoreboard" },
    side(game.seat, "own"),
    h("span", { class: "round" }, t("round", { round: game.round, rounds: ROUNDS })),
    side(1 - game.seat, "other"));
}

function offerButton(box, { points, gain }, isChosen, choose, isLocked) {
  const bonus = gain !== points && signed(gain - points);
  const label = t(bonus ? "offerBonus" : "inBox", { box: t(box), points, bonus });
  const content = [number(points), bonus && [" ", h("small", {}, bonus)]];
  return button(`box-${box}`, content, () => choose(box), {
    class: `offer ${gain ? "" : "zero"}`, "aria-label": label, "aria-pressed": isChosen, disabled: isLocked,
  });
}

/** Without `choose`, the cards are only to look at. */
export function cards(game, chosen, choose, isLocked = false) {
  const seats = [game.seat, 1 - game.seat].filter((seat) => game.cards[seat]);
  const latest = (seat) => game.recent.findLast((step) => step.seat === seat && step.move.score)?.move.score;
  const line = (about, label, cell, kind) =>
    h("tr", { class: kind },
      h("th", { scope: "row" }, choose && about ? button(`about-${about}`, label, () => explain(about), { class: "about", "aria-haspopup": "dialog" }) : label),
      seats.map((seat) => cell(game.cards[seat], seat)));
  const boxLine = (box) =>
    line(box, t(box), (card, seat) => {
      if (box in card.boxes) return h("td", { class: box === latest(seat) ? "filled latest" : "filled" }, number(card.boxes[box]));
      const offer = choose && seat === game.seat && game.offers[box];
      return h("td", {}, offer ? offerButton(box, offer, box === chosen, choose, isLocked) : h("span", { class: "spoken" }, t("open")));
    });
  const section = (title, ...lines) =>
    h("table", { class: "card" },
      h("thead", {}, h("tr", {},
        h("th", { scope: "col" }, title),
        seats.map((seat) => h("th", { scope: "col" }, name(wholeName(game, seat)))))),
      h("tbody", {}, lines));
  const bonus = (points) => h("td", { class: points ? "earned" : "" }, number(points));
  const sum = (card) => h("td", {}, number(card.upper), h("progress", { max: UPPER_GOAL, value: card.upper, "aria-hidden": true }));
  return h("div", { class: "cards" },
    section(t("upper"), UPPER.map(boxLine),
      line("upperSum", t("toBonus", { goal: UPPER_GOAL }), sum, "sum"),
      line(null, t("upperBonus"), (card) => bonus(card.upper_bonus), "sum bonus")),
    section(t("lower"), LOWER.map(boxLine), line(null, t("yatzyBonus"), (card) => bonus(card.yatzy_bonus), "sum bonus")));
}
