// Screens that only say something, and the ways on from them.
import { isOver, isStranded, sourceOf, underWay } from "../state/games.js";
import { handOver } from "../state/learning.js";
import { hasSitesRules } from "../state/rules.js";
import { read } from "../state/saved.js";
import { answerTo, show } from "../state/visits.js";
import { face } from "../parts/dice.js";
import { button, h, link } from "../parts/elements.js";

/** @import { Child, Node, Page } from "../parts/elements.js" */

/** @type {(title: string, text: Child, ...ways: Child[]) => Node} */
export const note = (title, text, ...ways) => h("section", { class: "narrow panel", id: "note" }, h("h2", {}, title), text && h("p", {}, text), ways);

/** @param {Page} page */
export const toHome = ({ t }) => link("#", t("home"), { id: "home", class: "button primary" });

/** @param {string} text */
export const loading = (text) => h("p", { class: "loading" }, h("span", { class: "dice-row" }, [1, 3, 5].map(face)), text);

/** @param {Page} page */
export const noSeat = (page) => note(page.t("noSeat"), page.t("noSeatText"), toHome(page), link("#history", page.t("history")));

/**
 * To the game that was last at the table, if it is still under way.
 * @param {Page} page
 */
export function backToGame({ state, t }) {
  const last = underWay(state).filter((entry) => entry.visited).sort((a, b) => Number(a.visited) - Number(b.visited)).at(-1);
  return last ? link(`#game/${last.id}`, t("backToGame"), { class: "button primary back" }) : link("#", t("home"), { class: "button back" });
}

/**
 * For one of the server's games that can go on without it.
 * @param {Page} page
 */
export function handoverButton({ state, act, t }) {
  const { id } = state.visit;
  const entry = read(state, "game", id);
  const isAble = entry && !entry.device && !isOver(entry) && read(state, "copy", id) && hasSitesRules(state, id) && answerTo(state, "robot")?.data;
  return Boolean(isAble) && button("on-device", t("goOnDevice"), () => act.change(handOver, id), { class: "primary main", "data-new": true });
}

/**
 * Why the server's word on the address is not here, unless it is on its way.
 * @param {Page} page
 * @param {{ code?: string } | undefined} answer
 */
export function reasonOf({ state, t }, answer) {
  const { id, screen } = state.visit;
  const [isOwn, code] = [screen !== "seat", answer?.code ?? answerTo(state, "game", id, "copy")?.code];
  const hasStandIn = isOwn && sourceOf(state, id) === "device";
  if (isOwn && isStranded(state, id)) return t("error.other_rules");
  if (isOwn && read(state, "game", id)?.missing && (screen === "game" || !hasStandIn)) return t("gone");
  if (code) return t(`error.${code}`);
  if (hasStandIn) return "";
  return state.site.hasServer ? (state.isLost ? t("needsServer") : "") : t("error.no_server");
}

/**
 * Stands in for a screen whose data is not here.
 * @param {Page} page
 * @param {{ code?: string } | undefined} answer
 */
export function lacking(page, answer) {
  const { state, act, t } = page;
  const [reason, { id, screen }] = [reasonOf(page, answer), state.visit];
  if (!reason) return loading(t("loading"));
  // A seat's link brings a token of its own, so its refusal says nothing of the game that is stored here.
  const entry = read(state, "game", id);
  return note(t("cannotShow"), reason,
    screen === "game" && handoverButton(page),
    entry && screen === "seat" ? link(`#game/${id}`, t("backToGame"), { class: "button primary back" }) : toHome(page),
    entry && screen !== "seat" && (entry.missing || answer?.code === "damaged") && button("remove", t("removeIt"), () => act.change(show, { kind: "remove", id })));
}
