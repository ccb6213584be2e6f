// The start: the lessons, the games under way, and a new game.
import { robotsPicture } from "../parts/card.js";
import { face } from "../parts/dice.js";
import { button, h, link, quiet } from "../parts/elements.js";
import { form, nameField, toggle } from "../parts/fields.js";
import { DAY_MS, isBusy, isOnline, losses, opponentOf, underWay } from "../state/games.js";
import { allGames, prefer, preferences } from "../state/saved.js";
import { startPractice } from "../state/visits.js";
import { gameLine } from "./history.js";

/** @import { Page } from "../parts/elements.js" */

const GAMES_SHOWN = 3;
const REMINDER_MS = 30 * DAY_MS;

/**
 * What the chosen opponent is like.
 * @param {Page} page
 */
function describeOpponent({ state, t }) {
  const { site } = state;
  const [opponent, count] = [opponentOf(state, preferences(state)), Math.min(losses(state).length, site.recentGames)];
  if (!site.strength && preferences(state).level === "match") return count ? t("matched", { strength: t.strength(opponent), count }) : t("noMatchYet");
  if (opponent.level === "champion") return t(site.playsToWin && isOnline(state) ? "fullStrength" : "fullStrengthForPoints");
  return t("averages", { mean: opponent.strength ?? site.robotsMeans[opponent.level] });
}

/** @param {Page} page */
function levels({ state, act, t }) {
  const [{ means, strengths }, chosen] = [state.site, preferences(state)];
  const ladder = Object.keys(means).sort((a, b) => means[a] - means[b]);
  /** @type {(level: string, place: number) => ReturnType<typeof h>} */
  const choice = (level, place) =>
    h("label", { class: level in means ? "rung" : "" },
      h("input", { type: "radio", name: "level", id: `level-${level}`, value: level, checked: level === chosen.level, onchange: () => act.change(prefer, { level }) }),
      h("span", {}, level in means && face(Math.min(place + 1, 6)), t(`level.${level}`)));
  const slide = (/** @type {string} */ value) => act.change(prefer, { strength: Number(value) });
  return h("fieldset", { class: "levels", id: "levels" },
    h("legend", {}, t("level")),
    [...ladder, "match", ...(strengths ? ["custom"] : [])].map(choice),
    strengths && chosen.level === "custom" && [
      h("input", { id: "strength", type: "range", min: strengths[0], max: strengths[1], value: opponentOf(state, chosen).strength, "aria-label": t("strength"), oninput: slide }),
      h("p", { id: "ends", class: "quiet" }, h("span", {}, t("weakest", { mean: strengths[0] })), h("span", {}, t("strongest", { mean: strengths[1] }))),
    ]);
}

/**
 * For a player who has come back, in a browser that will forget them.
 * @param {Page} page
 */
function reminder({ state, act, t }) {
  const { now, tab } = state;
  const isDue = tab.forgets && allGames(state)[0]?.began < now - DAY_MS / 2 && preferences(state).backedUp < now - REMINDER_MS;
  return isDue && h("section", { class: "panel", id: "reminder" },
    h("h2", {}, t("keepGames")),
    quiet(t("keepGamesText")),
    h("div", { class: "actions" }, button("save-history", t("saveHistory"), act.saveHistory), button("later", t("later"), () => act.change(prefer, { backedUp: now }))));
}

/** @param {Page} page */
export function home(page) {
  const { state, act, t } = page;
  const [games, robot] = [underWay(state).reverse(), state.site.robotsName[t.tag]];
  return h("div", { class: "narrow" },
    h("div", { class: state.site.logo ? "emblem own" : "emblem", "aria-hidden": true }, state.site.logo ? [h("img", { src: state.site.logo, alt: "" }), h("bdi", {}, state.site.name[t.tag])] : [2, 3, 4, 5, 6].map(face)),
    "turn" in state.site.lessons && !allGames(state).length && !preferences(state).done.includes("turn") &&
      h("a", { class: "game", href: "#learn/turn", id: "first-turn" }, h("strong", {}, t("newHere")), h("span", { class: "quiet earned" }, t("learnTurn"))),
    reminder(page),
    games.length > 0 && h("section", { class: "panel", id: "under-way" },
      h("h2", {}, t("unfinished")),
      h("ul", { class: "games" }, games.slice(0, GAMES_SHOWN).map((entry) => h("li", { key: entry.id }, gameLine(page, entry)))),
      games.length > GAMES_SHOWN && link("#history", t("allUnderWay", { count: games.length }), { id: "all-games" })),
    form("start", t("start"), () => act.change(startPractice, preferences(state)), Boolean(state.visit.starting),
      h("h2", {}, t("practice")),
      (state.site.robotsPicture || robot) && h("p", { id: "robot" }, robotsPicture(page), h("bdi", {}, robot)),
      !state.site.strength && levels(page),
      h("p", { id: "opponent", class: "quiet", "aria-live": "polite" }, describeOpponent(page)),
      h("div", {}, toggle(page, "tutor"), toggle(page, "sound"))),
    state.site.hasServer && form("make-room", t("makeRoom"), act.makeRoom, isBusy(state, "room"), h("h2", {}, t("room")), h("p", {}, t("roomAbout")), nameField(page)));
}
