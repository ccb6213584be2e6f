// The list of all this browser's games, and the player's progress in them.
import { offerText } from "../parts/banners.js";
import { roundText } from "../parts/card.js";
import { button, h, icon, quiet } from "../parts/elements.js";
import { outcome } from "../parts/fields.js";
import { isOver, isStranded, losses } from "../state/games.js";
import { hasLeft } from "../state/rooms.js";
import { hasSitesRules, layoutOfGame } from "../state/rules.js";
import { allGames } from "../state/saved.js";
import { show } from "../state/visits.js";
import { toHome } from "./notes.js";

/** @import { Node, Page } from "../parts/elements.js" */
/** @import { Words } from "../parts/words.js" */
/** @import { Entry } from "../state/types.js" */

/** @type {(t: Words, entry: Entry) => string} */
const nameOf = (t, entry) => (entry.level ? t.robot(entry) : entry.friend || t("friend"));

/** @type {(page: Page, entry: Entry) => string} */
function standing({ state, t }, entry) {
  const { id, status, ending, outcome, result, missing, myTurn } = entry;
  if (ending === "cancelled") return t("cancelled");
  if (isOver(entry)) return t(`result${outcome ?? Math.sign(Number(result?.own) - Number(result?.other))}`);
  if (missing) return t("missing");
  if (isStranded(state, id)) return "";
  if (status === "playing") return t(myTurn ? "yourTurn" : hasLeft(state, id) ? "theirTimeIsUp" : "theirsShort");
  return status ? t("waitingShort") : "";
}

/** @type {(page: Page, entry: Entry) => Node} */
export function gameLine(page, entry) {
  const { state, t } = page;
  const { id, began, round, status, result, ending, takeBacks, offer } = entry;
  const { own, other } = result ?? entry;
  const isBegun = status !== "waiting" && ending !== "cancelled";
  const layout = layoutOfGame(state, id);
  const facts = [
    t.date(began),
    isBegun && round && layout && roundText(page, round, layout),
    isBegun && own !== undefined && t("finalScore", { own, other }),
    isBegun && ending && t(ending === "resigned" && entry.outcome === 1 ? "friendResigned" : ending),
    result && (result.lost === null ? !takeBacks && t("hinted") : t("lost", { lost: result.lost })),
    takeBacks && t("marked"),
    status && !hasSitesRules(state, id) && t("otherRules"),
    entry.device && state.site.hasServer && t("onDevice"),
  ];
  return h("a", { id: `open-${id}`, class: "game", href: `#${isOver(entry) ? "review" : "game"}/${id}` },
    h("strong", { class: "name", dir: "auto" }, nameOf(t, entry)),
    h("span", { class: isOver(entry) ? "" : "earned" }, standing(page, entry)),
    h("span", { class: "quiet" }, facts.filter(Boolean).join(" | ")),
    offer && !entry.rematch && h("span", { class: "quiet earned" }, offerText(t, offer, entry.seat, t.friend(entry.friend))));
}

/** @type {(t: Words, lost: number[]) => string} */
function trend(t, lost) {
  const count = Math.min(Math.floor(lost.length / 2), 10);
  if (count < 2) return t("tooFew");
  const [now, before] = [lost.slice(-count), lost.slice(-2 * count, -count)].map((some) => some.reduce((sum, each) => sum + each) / count);
  return t(now < 0.9 * before ? "improving" : now > 1.1 * before ? "declining" : "steady", { now, before });
}

/**
 * It is judged by the points lost to decisions, which the dice cannot flatter.
 * @type {(t: Words, lost: number[]) => Node}
 */
function progress(t, lost) {
  const top = Math.ceil(Math.max(...lost, 1) / 10) * 10;
  /** @param {number} points */
  const height = (points) => 110 - (100 * points) / top;
  const places = lost.map((points, game) => [44 + (246 * game) / Math.max(lost.length - 1, 1), height(points)]);
  return h("section", { class: "panel" },
    h("h2", {}, t("progressTitle")),
    h("p", { id: "trend" }, trend(t, lost)),
    h("svg", { viewBox: "0 0 300 120", class: "progress", role: "img", "aria-label": t("progress") },
      [0, top / 2, top].map((points) => [h("line", { x1: 34, x2: 300, y1: height(points), y2: height(points) }), h("text", { x: 16, y: height(points) + 4 }, t.number(points))]),
      h("polyline", { points: places.join(" ") }),
      places.map(([cx, cy]) => h("circle", { cx, cy, r: 3 }))),
    quiet(t("progress")));
}

/** @param {Page} page */
export function history(page) {
  const { state, act, t } = page;
  const [games, lost] = [allGames(state).reverse().sort((a, b) => Number(isOver(a)) - Number(isOver(b))), losses(state)];
  /** @param {Entry} entry */
  const line = (entry) =>
    h("li", { key: entry.id }, gameLine(page, entry),
      button(`remove-${entry.id}`, icon("close"), () => act.change(show, { kind: "remove", id: entry.id }), {
        class: "remove", "aria-label": t("removeNamed", { name: nameOf(t, entry), date: t.date(entry.began) }),
      }));
  return h("div", { class: "narrow" },
    lost.length > 0 && progress(t, lost),
    h("section", { class: "panel", id: "list" },
      h("h2", {}, t("history")),
      games.length ? h("ul", { class: "games", id: "games" }, games.map(line)) : [h("p", {}, t("noHistory")), toHome(page)]),
    h("section", { class: "panel", id: "backup" },
      h("h2", {}, t("backup")),
      quiet(t("backupText"), state.site.hasServer && ` ${t("backupSeats")}`),
      h("div", { class: "actions" },
        button("save-history", t("saveHistory"), act.saveHistory),
        h("label", { class: "button" }, t("loadHistory"),
          h("input", { id: "history-file", class: "spoken", type: "file", accept: ".json,application/json", onchange: act.loadHistory }))),
      outcome(page, "load-outcome")));
}
