// After the game: the result, skill against luck, and the costliest decisions.
import { guarded, inGame } from "./api.js";
import { cards, scoreboard } from "./cards.js";
import { diceRow } from "./dice.js";
import { announce, button, fill, h, table } from "./dom.js";
import { startPractice } from "./home.js";
import { moveText, nameOf, number, percent, signed, t } from "./language.js";
import { remember } from "./storage.js";

const FAULTS = ["inaccuracy", "mistake", "blunder"];
const FAULTS_SHOWN = 8;

function fault(decision) {
  const { grade, cost, round, dice, rolls_left: count, move, best } = decision;
  return h("li", { class: grade },
    h("strong", {}, t("costs", { grade: t(grade), cost })),
    h("span", { class: "quiet" }, `${t("round", { round, rounds: 13 })} | ${t("rollsLeft", { count })}`),
    diceRow(dice),
    h("span", {}, t("played", { move: moveText(move) })),
    h("span", {}, t("better", { move: moveText(best) })),
    h("span", { class: "quiet" },
      t("winChange", { chance: t(decision.win_chance_is_exact ? "exactChance" : "winChance"),
        played: percent(decision.win_chance), best: percent(decision.best_win_chance) })));
}

async function download(id, signal) {
  const record = JSON.stringify(await inGame(id, "/record", signal), null, 1);
  const href = URL.createObjectURL(new Blob([record], { type: "application/json" }));
  h("a", { href, download: `yatzy-${id}.json` }).click();
}

export async function showReview(id, signal) {
  const game = await inGame(id, "", signal);
  if (game.status !== "finished") return location.replace(`#game/${id}`);
  const review = await inGame(id, "/review", signal);
  const seats = [game.seat, 1 - game.seat];
  const [own, other] = seats.map((seat) => review.players[seat]);
  remember(id, { result: { own: own.total, other: other.total, lost: -own.skill || 0 } });

  const verdict = t(`outcome${game.outcome}`, { name: nameOf(game, 1 - game.seat) });
  const split = seats.map((seat) => {
    const { luck, skill, total } = review.players[seat];
    return [nameOf(game, seat), signed(luck), signed(skill), number(total)];
  });
  const faults = review.decisions
    .filter((decision) => decision.seat === game.seat && FAULTS.includes(decision.grade))
    .sort((a, b) => b.cost - a.cost);
  fill("main", h("div", { class: "narrow" },
    h("h2", { id: "verdict" }, verdict),
    scoreboard(game),
    h("div", { class: "actions" },
      game.level
        ? button("again", t("again"), () => guarded(() => startPractice(game.level)), { class: "primary" })
        : h("a", { class: "button primary", href: "#" }, t("home")),
      button("download", t("download"), () => guarded(() => download(id, signal)))),
    h("section", { class: "panel", id: "split" },
      h("h2", {}, t("review")),
      table([t("player"), t("luck"), t("skill"), t("total")], split),
      h("p", { class: "quiet" }, t("split", { optimum: review.optimum }))),
    cards(game),
    h("section", { class: "panel" },
      h("h2", {}, t("mistakes")),
      faults.length ? h("ol", { class: "faults" }, faults.slice(0, FAULTS_SHOWN).map(fault)) : h("p", {}, t("noMistakes")))));
  announce(`${verdict} ${t("finalScore", { own: own.total, other: other.total })}`);
}
