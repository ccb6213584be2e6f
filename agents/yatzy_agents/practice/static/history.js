// The list of all this browser's games, finished or not.
import { perform } from "./actions.js";
import { guarded } from "./api.js";
import { server } from "./backends/server.js";
import { backupPanel } from "./backup.js";
import { ROUNDS } from "./boxes.js";
import { agrees } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { catchUp, countsForProgress, file, isOver } from "./games.js";
import { date, isolated, robotText, t } from "./language.js";
import { isGone, toHome } from "./lost.js";
import { progress } from "./progress.js";
import { offerText } from "./rematch.js";
import { site } from "./site.js";
import { allGames, forget, GAMES_CHANGED, seatIn } from "./storage.js";

const opponentOf = (entry) => (entry.level ? robotText(entry) : entry.friend || t("friend"));

function standing(entry) {
  const { status, ending, outcome, result, missing, myTurn } = entry;
  if (ending === "cancelled") return t("cancelled");
  if (isOver(entry)) return t(`result${outcome ?? Math.sign(result.own - result.other)}`);
  if (missing) return t("missing");
  return status && t(status === "waiting" ? "waitingShort" : myTurn ? "yourTurn" : "theirsShort");
}

export function gameLine(entry) {
  const { id, began, round, status, result, ending, takeBacks, offer } = entry;
  const { own, other } = result ?? entry;
  const isBegun = status !== "waiting" && ending !== "cancelled";
  const facts = [
    date(began),
    isBegun && round && t("round", { round, rounds: ROUNDS }),
    isBegun && own !== undefined && t("finalScore", { own, other }),
    isBegun && ending && t(ending === "resigned" && entry.outcome > 0 ? "friendResigned" : ending),
    result && (result.lost === null ? !takeBacks && t("hinted") : t("lost", { lost: result.lost })),
    takeBacks > 0 && t("marked"),
    entry.device && site.hasServer && t("onDevice"),
  ];
  return h("a", { id: `open-${id}`, class: "game", href: `#${isOver(entry) ? "review" : "game"}/${id}` },
    h("strong", { class: "name", dir: "auto" }, opponentOf(entry)),
    h("span", { class: isOver(entry) ? "" : "earned" }, standing(entry)),
    h("span", { class: "quiet" }, facts.filter(Boolean).join(" | ")),
    offer && !entry.rematch && h("span", { class: "quiet earned" }, offerText(offer, entry.seat, isolated(entry.friend))));
}

/** A friend must not be left waiting, so a room under way or an open offer is given up first. */
async function remove({ id }, signal) {
  const entry = seatIn(id);
  const isLive = !entry.level && !isOver(entry) && !entry.missing && site.hasServer;
  if (!(await agrees(t("removeTitle"), t(isLive ? "removeLive" : entry.offer?.state === "open" ? "removeOffer" : "removeText"), "removeIt"))) return;
  const { offer, seat } = seatIn(id) ?? {};
  const end = (route) => server.end(id, route, signal, entry.status === "waiting" ? entry.revision : undefined);
  try {
    if (isLive) await end("cancel").catch((error) => (error.code === "begun" ? end("resign") : Promise.reject(error)));
    if (offer?.state === "open" && site.hasServer) await server.answerOffer(id, offer.by === seat ? "withdraw" : "decline", offer.number, signal);
  } catch (error) {
    if (error.code === "offer_closed") file(await server.game(id, signal));
    else if (!isGone(error) && error.code !== "finished") throw error;
  }
  forget(id);
}

function render() {
  const games = allGames();
  const losses = games.filter(countsForProgress).map((entry) => entry.result.lost);
  const line = (entry) =>
    h("li", {}, gameLine(entry),
      button(`remove-${entry.id}`, "✕", () => guarded(() => perform((stay) => remove(entry, stay))), {
        class: "remove", "aria-label": t("removeNamed", { name: opponentOf(entry), date: date(entry.began) }),
      }));
  const underWayFirst = [...games].reverse().sort((a, b) => isOver(a) - isOver(b));
  fill("list",
    losses.length > 0 && progress(losses),
    h("section", { class: "panel" },
      h("h2", {}, t("history")),
      games.length ? h("ul", { class: "games", id: "games" }, underWayFirst.map(line)) : [h("p", {}, t("noHistory")), toHome()]));
}

export function showHistory(signal) {
  fill("main", h("div", { class: "narrow" }, h("div", { id: "list", class: "narrow", tabindex: -1 }), backupPanel()));
  let before;
  const update = () => {
    if (before !== (before = JSON.stringify(allGames()))) render();
  };
  update();
  addEventListener(GAMES_CHANGED, update, { signal });
  catchUp(signal);
}
