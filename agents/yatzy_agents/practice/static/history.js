// The list of all this browser's games, finished or not.
import { call, guarded } from "./api.js";
import { ROUNDS } from "./boxes.js";
import { agrees } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { catchUp, countsForProgress, isOver } from "./games.js";
import { date, robotText, t } from "./language.js";
import { isGone, toHome } from "./lost.js";
import { progress } from "./progress.js";
import { allGames, forget } from "./storage.js";

const opponentOf = (entry) => (entry.level ? robotText(entry) : entry.friend || t("friend"));

function standing(entry) {
  const { status, ending, outcome, result, missing, myTurn } = entry;
  if (ending === "cancelled") return t("cancelled");
  if (isOver(entry)) return t(`result${outcome ?? Math.sign(result.own - result.other)}`);
  if (missing) return t("missing");
  if (entry.isRematch && !entry.visited) return t("rematchShort");
  return status && t(status === "waiting" ? "waitingShort" : myTurn ? "yourTurn" : "theirsShort");
}

export function gameLine(entry) {
  const { id, began, round, status, result, ending, takeBacks } = entry;
  const { own, other } = result ?? entry;
  const isBegun = status !== "waiting" && ending !== "cancelled";
  const facts = [
    date(began),
    isBegun && round && t("round", { round, rounds: ROUNDS }),
    isBegun && own !== undefined && t("finalScore", { own, other }),
    isBegun && ending && t(ending),
    result && (result.lost === null ? !takeBacks && t("hinted") : t("lost", { lost: result.lost })),
    takeBacks > 0 && t("marked"),
  ];
  return h("a", { class: "game", href: `#${isOver(entry) ? "review" : "game"}/${id}` },
    h("strong", { class: "name", dir: "auto" }, opponentOf(entry)),
    h("span", { class: isOver(entry) ? "" : "earned" }, standing(entry)),
    h("span", { class: "quiet" }, facts.filter(Boolean).join(" | ")));
}

/** A friend must not be left waiting, so a room under way is given up first. */
async function remove(entry, signal) {
  const isLive = !entry.level && !isOver(entry) && !entry.missing;
  if (!(await agrees(t("removeTitle"), t(isLive ? "removeLive" : "removeText"), "removeIt"))) return;
  const end = (route) => call(`games/${entry.id}/${route}`, { body: {}, token: entry.token, signal });
  try {
    if (isLive) await end("cancel").catch((error) => (error.code === "begun" ? end("resign") : Promise.reject(error)));
  } catch (error) {
    if (!isGone(error) && error.code !== "finished") throw error;
  }
  forget(entry.id);
  render(signal);
}

function render(signal) {
  const games = allGames();
  const losses = games.filter(countsForProgress).map((entry) => entry.result.lost);
  const line = (entry) =>
    h("li", {}, gameLine(entry),
      button(`remove-${entry.id}`, "✕", () => guarded(() => remove(entry, signal)), {
        class: "remove", "aria-label": t("removeNamed", { name: opponentOf(entry), date: date(entry.began) }),
      }));
  const underWayFirst = [...games].reverse().sort((a, b) => isOver(a) - isOver(b));
  fill("main", h("div", { class: "narrow" },
    losses.length > 0 && progress(losses),
    h("section", { class: "panel" },
      h("h2", {}, t("history")),
      games.length ? h("ul", { class: "games", id: "games" }, underWayFirst.map(line)) : [h("p", {}, t("noHistory")), toHome()])));
}

export async function showHistory(signal) {
  const before = JSON.stringify(allGames());
  render(signal);
  await guarded(() => catchUp(signal));
  if (!signal.aborted && JSON.stringify(allGames()) !== before) render(signal);
}
