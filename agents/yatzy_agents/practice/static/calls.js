// The banners that tell of the player's other rooms, and that nothing can be stored.
import { clock } from "./clock.js";
import { button, fill, h } from "./dom.js";
import { entitle, isolated, t } from "./language.js";
import { offerText } from "./rematch.js";
import { allGames, amend, GAMES_CHANGED, hasUnsavedGames, seatIn } from "./storage.js";

/** @typedef {import("./backends/types.js").Entry} Entry */

const MOST_CALLS = 2;
let isWarningClosed = false;

/**
 * What there is to say of a room. The greatest `urgency` comes first.
 * @param {Entry} entry
 */
function callOf(entry) {
  const { id, status, myTurn, offer, seat, rematch, ending, isNews } = entry;
  const values = { name: isolated(entry.friend) };
  if (entry.level || entry.missing || entry.dismissed === entry.revision) return null;
  if (status === "playing" && myTurn) return { entry, urgency: 3, href: `#game/${id}`, text: t("call.playing", values) };
  if (status === "playing") return isNews && { entry, urgency: 1, href: `#game/${id}`, text: t("call.begun", values) };
  const isOpen = offer?.state === "open";
  if (status !== "finished" || rematch || !(isOpen || isNews)) return null;
  const text = offer ? offerText(offer, seat, values.name) : t(ending === "cancelled" ? "call.cancelled" : "call.finished", values);
  return { entry, urgency: isOpen ? 2 : 0, href: `#review/${id}`, text };
}

/**
 * @param {string} id of its button
 * @param {() => unknown} close
 * @param {unknown} content
 */
const banner = (id, close, content) => h("div", { class: "banner" }, content, button(id, "✕", close, { "aria-label": t("close") }));

/**
 * @param {string | undefined} shown the game that the screen itself tells of
 * @param {AbortSignal} signal
 */
export function showCalls(shown, signal) {
  let before = "";
  const closeWarning = () => {
    isWarningClosed = true;
    render();
  };
  const render = () => {
    if (shown && seatIn(shown)?.isNews) amend(shown, { isNews: false });
    /** @type {Entry[]} */
    const others = allGames().filter((entry) => entry.id !== shown).reverse();
    const calls = others.flatMap((entry) => callOf(entry) || []).sort((a, b) => b.urgency - a.urgency).slice(0, MOST_CALLS);
    const isWarned = hasUnsavedGames() && !isWarningClosed;
    const now = JSON.stringify([isWarned, calls.map(({ text, entry }) => [text, entry.id, entry.moveBy])]);
    if (now === before) return; // or a screen reader would say it all again
    before = now;
    fill("call",
      isWarned && banner("ignore-unsaved", closeWarning, h("p", { id: "unsaved" }, t("unsaved"))),
      calls.map(({ entry: { id, moveBy }, href, text }) =>
        banner(`ignore-${id}`, () => amend(id, { dismissed: seatIn(id)?.revision }), [h("a", { href }, text), moveBy && clock(moveBy)])));
    entitle(calls[0]?.text, "call");
  };
  addEventListener(GAMES_CHANGED, render, { signal });
  render();
}
