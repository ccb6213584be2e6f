// A review's list of the player's costly decisions.
import { chanceText, forPoints } from "./advice.js";
import { ROUNDS } from "./boxes.js";
import { cards } from "./cards.js";
import { diceRow } from "./dice.js";
import { h, link } from "./dom.js";
import { moveText, percent, t } from "./language.js";
import { rename } from "./place.js";

const CARDS_OPEN = 1;

/** Worst first. The server gives these, and only these, their cards. */
export const costly = (review, seat) =>
  review.decisions.filter((decision) => decision.seat === seat && decision.cards).sort((a, b) => b.loss - a.loss);

/** Only where the move to play had a visibly better chance. Each figure stands beside its own move. */
function chances(game, decision) {
  const [played, better] = [decision.win_chance, decision.play_win_chance].map(percent);
  if (decision.play_win_chance <= decision.win_chance || played === better) return null;
  const chance = chanceText(game.level ? decision.win_chance_against : "strongPlayer", decision.win_chance_is_exact);
  return h("span", { class: "quiet chances" }, t("winChange", { chance, played, better, move: moveText(decision.play) }));
}

function item(game, decision, place) {
  const { grade, cost, loss, loss_unit: unit, round, dice, rolls_left: count, move, best, play, step } = decision;
  const isTrade = grade === "for_the_win";
  const asItStood = { ...game, recent: [], cards: game.seat ? [...decision.cards].reverse() : decision.cards };
  const [own, other] = decision.cards.map((card) => card.total);
  return h("li", { class: grade, id: `decision-${step}` },
    h("strong", {}, t(isTrade || unit === "points" ? "costs" : "costsChance", { grade: t(grade), cost: isTrade ? cost : loss })),
    h("span", { class: "quiet" }, [t("round", { round, rounds: ROUNDS }), t("rollsLeft", { count }), t("finalScore", { own, other })].join(" | ")),
    diceRow(dice),
    h("span", {}, t("played", { move: moveText(move) })),
    isTrade
      ? h("span", { class: "quiet" }, t("tradeText", { move: moveText(best) }))
      : h("span", {}, t("better", { move: moveText(play) })),
    chances(game, decision),
    h("details", { open: place < CARDS_OPEN }, h("summary", {}, t("asItStood")), cards(asItStood)),
    link(`#retry/${game.id}/${step}`, t("tryAgain"), { class: "button retry", onclick: () => rename(`#review/${game.id}/${step}`) }));
}

export function decisionList(game, review) {
  const found = costly(review, game.seat);
  const isWhole = !game.ending && !game.take_backs;
  return h("section", { class: "panel", id: "decisions" },
    h("h2", {}, t("mistakes")),
    forPoints(review),
    found.length
      ? h("ol", { class: "faults" }, found.map((decision, place) => item(game, decision, place)))
      : h("p", {}, t(isWhole ? "noMistakes" : "noneListed")));
}
