// After the game: the result, the next game, skill against luck, and the costly decisions.
import { perform } from "./actions.js";
import { guarded } from "./api.js";
import { lookBack, recordOf } from "./backends/backend.js";
import { saveJson } from "./backup.js";
import { cards, scoreboard } from "./cards.js";
import { decisionList } from "./decisions.js";
import { announce, button, fill, h, link, showNote, table } from "./dom.js";
import { file, fileReview, startPractice } from "./games.js";
import { nameOf, number, signed, t } from "./language.js";
import { toHome } from "./lost.js";
import { rename } from "./place.js";
import { showRematch } from "./rematch.js";
import { amend, forget, seatIn } from "./storage.js";

const download = async (id, signal) => saveJson(`yatzy-${id}.json`, await recordOf(id, signal));

function showNext(game, signal) {
  const { id, level, strength } = game;
  if (!level) return showRematch(game, signal);
  const again = async ({ currentTarget }) => {
    currentTarget.disabled = true;
    await guarded(() => perform((stay) => startPractice(seatIn(id)?.matched ? "match" : strength ? "custom" : level, strength, stay), "again"));
    currentTarget.disabled = false;
  };
  fill("next-game", h("div", { class: "actions" }, button("again", t("again"), again, { class: "primary" }), link("#", t("home"))));
}

function endingText(game) {
  const values = { name: nameOf(game, 1 - game.seat) };
  return game.ending && t(`ending.${game.ending}${game.ended_by === game.seat ? "ByYou" : ""}`, values);
}

function split(game, review) {
  const rows = [game.seat, 1 - game.seat].map((seat) => {
    const { luck, skill, total } = review.players[seat];
    return [nameOf(game, seat), signed(luck), signed(skill), number(total)];
  });
  return h("section", { class: "panel", id: "split" },
    h("h2", {}, t("review")),
    table([t("player"), t("luck"), t("skill"), t("total")], rows),
    h("p", { class: "quiet" }, t("split", { optimum: review.optimum })),
    review.points_lost[game.seat] === null && !game.take_backs && h("p", { id: "hinted", class: "quiet" }, t("hintedText")));
}

export async function showReview(id, step, signal) {
  const game = await lookBack(id, (backend, own) => backend.game(id, own), signal);
  if (game.status !== "finished") return location.replace(`#game/${id}`);
  file(game);
  amend(id, { visited: Date.now() });
  if (game.ending === "cancelled") {
    const hasFriend = !game.level && game.names.length > 1;
    if (game.ended_by === game.seat && !hasFriend) forget(id);
    showNote(t("cancelled"), endingText(game), hasFriend ? h("div", { id: "next-game", class: "narrow" }) : toHome());
    return hasFriend && showRematch(game, signal);
  }
  const verdict = t(`outcome${game.outcome}`, { name: nameOf(game, 1 - game.seat) });
  const [own, other] = [game.seat, 1 - game.seat].map((seat) => game.cards[seat].total);
  fill("main", h("div", { class: "narrow" },
    h("h2", { id: "verdict" }, verdict),
    game.ending && h("p", { id: "ending", class: "centred" }, endingText(game)),
    scoreboard(game),
    game.take_backs > 0 && h("p", { class: "quiet centred" }, t("markedText")),
    h("div", { id: "next-game", class: "narrow", tabindex: -1 }),
    cards(game),
    h("div", { id: "analysis", class: "narrow" }, h("p", { class: "loading" }, t("reviewing"))),
    button("download", t("download"), () => guarded(() => perform((stay) => download(id, stay))))));
  showNext(game, signal);
  announce(`${verdict} ${t("bothScores", { own, other, name: nameOf(game, 1 - game.seat) })}`);

  const review = await lookBack(id, (backend, own) => backend.review(id, own), signal);
  fileReview(id, review);
  amend(id, { answersSeen: Date.now() });
  fill("analysis", !game.ending && split(game, review), decisionList(game, review));
  document.getElementById(`decision-${step}`)?.scrollIntoView();
  rename(`#review/${id}`); // the place is now the scroll, which the player may change
}
