// After the game: the result, the next game, skill against luck, and the costly decisions.
import { changeOf, guarded, inGame } from "./api.js";
import { cards, scoreboard } from "./cards.js";
import { costly, decisionList } from "./decisions.js";
import { announce, button, fill, h, link, showNote, table } from "./dom.js";
import { fileDrills } from "./drills.js";
import { file, isOver, startPractice, takeSeat } from "./games.js";
import { entitle, nameOf, number, signed, t } from "./language.js";
import { toHome } from "./lost.js";
import { amend, forget, seatIn } from "./storage.js";

async function download(id, signal) {
  const record = JSON.stringify(await inGame(id, "/record", signal), null, 1);
  const href = URL.createObjectURL(new Blob([record], { type: "application/json" }));
  h("a", { href, download: `yatzy-${id}.json` }).click();
}

async function playAgain({ id, level, strength }, signal) {
  if (level) return startPractice(seatIn(id)?.matched ? "match" : strength ? "custom" : level, strength, signal);
  const game = await inGame(id, "/rematch", signal, {});
  takeSeat({ token: seatIn(id).token, game });
  location.hash = `game/${game.id}`;
}

function showNext(game, signal) {
  const next = seatIn(game.rematch);
  const isOffered = next && !next.visited && !isOver(next) && game.rematch_by !== game.seat;
  const offer = isOffered && t("rematchOffered", { name: nameOf(game, 1 - game.seat) });
  const label = game.level ? "again" : isOffered ? "accept" : next && next.ending !== "cancelled" ? "toRematch" : "rematch";
  const again = async ({ currentTarget }) => {
    currentTarget.disabled = true;
    await guarded(() => playAgain(game, signal));
    currentTarget.disabled = false;
  };
  fill("next-game",
    offer && h("p", { id: "offer", role: "alert" }, offer),
    h("div", { class: "actions" }, button("again", t(label), again, { class: "primary" }), link("#", t("home"))));
  entitle(offer);
}

async function followRematch(game, signal) {
  while (!game.level) {
    file((game = await changeOf(game, signal)));
    showNext(game, signal);
  }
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
  const game = await inGame(id, "", signal);
  if (game.status !== "finished") return location.replace(`#game/${id}`);
  file(game);
  amend(id, { visited: Date.now() });
  if (game.ending === "cancelled") {
    if (game.ended_by === game.seat) forget(id);
    return showNote(t("cancelled"), endingText(game), toHome());
  }
  const verdict = t(`outcome${game.outcome}`, { name: nameOf(game, 1 - game.seat) });
  const [own, other] = [game.seat, 1 - game.seat].map((seat) => game.cards[seat].total);
  fill("main", h("div", { class: "narrow" },
    h("h2", { id: "verdict" }, verdict),
    game.ending && h("p", { id: "ending", class: "centred" }, endingText(game)),
    scoreboard(game),
    game.take_backs > 0 && h("p", { class: "quiet centred" }, t("markedText")),
    h("div", { id: "next-game", class: "narrow" }),
    cards(game),
    h("div", { id: "analysis", class: "narrow" }, h("p", { class: "loading" }, t("reviewing"))),
    button("download", t("download"), () => guarded(() => download(id, signal)))));
  showNext(game, signal);
  announce(`${verdict} ${t("bothScores", { own, other, name: nameOf(game, 1 - game.seat) })}`);
  guarded(() => followRematch(game, signal));

  const review = await inGame(id, "/review", signal);
  if (!game.ending) amend(id, { result: { own, other, lost: review.points_lost[game.seat] } });
  fileDrills(id, costly(review, game.seat));
  fill("analysis", !game.ending && split(game, review), decisionList(game, review));
  document.getElementById(`decision-${step}`)?.scrollIntoView();
}
