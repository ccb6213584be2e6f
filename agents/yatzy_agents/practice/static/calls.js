// The banners that tell of the player's other rooms, and that nothing can be stored.
import { clock, everySecond, HURRY_SECONDS, secondsUntil } from "./clock.js";
import { button, fill, h } from "./dom.js";
import { entitle, isolated, t } from "./language.js";
import { offerText } from "./rematch.js";
import { site } from "./site.js";
import { allGames, amend, GAMES_CHANGED, hasUnsavedGames, seatIn } from "./storage.js";

/** @typedef {import("./backends/types.js").Entry} Entry */

let isWarningClosed = false;

/**
 * A banner that was closed comes back when this changes: with the room, and as its time runs out.
 * @param {Entry} entry
 */
function momentOf({ revision, myTurn, moveBy }) {
  const left = (myTurn ? secondsUntil(moveBy) : null) ?? Infinity;
  return `${revision} ${left <= HURRY_SECONDS} ${left === 0}`;
}

/**
 * What there is to say of a room. The greatest `urgency` comes first.
 * @param {Entry} entry
 */
function callOf(entry) {
  const { id, status, myTurn, offer, seat, rematch, ending, isNews } = entry;
  const values = { name: isolated(entry.friend) };
  if (!site.hasServer || entry.level || entry.missing || entry.dismissed === momentOf(entry)) return null;
  if (status === "playing" && myTurn) return { entry, urgency: 3, href: `#game/${id}`, text: t("call.playing", values) };
  if (status === "playing") return isNews && { entry, urgency: 1, href: `#game/${id}`, text: t("call.begun", values) };
  const isOpen = offer?.state === "open";
  if (status !== "finished" || rematch || !(isOpen || isNews)) return null;
  const text = offer ? offerText(offer, seat, values.name) : t(ending === "cancelled" ? "call.cancelled" : "call.finished", values);
  return { entry, urgency: isOpen && offer.by !== seat ? 2 : 0, href: `#review/${id}`, text };
}

/**
 * @param {string} id of its button
 * @param {() => unknown} close
 * @param {unknown} content
 */
const banner = (id, close, content) => h("div", { class: "banner" }, content, button(id, "✕", close, { "aria-label": t("close") }));

/**
 * One room has a banner: the most urgent. It counts the others, which the list of games has.
 * @param {string | undefined} shown the game that the screen itself tells of
 * @param {AbortSignal} signal
 */
export function showCalls(shown, signal) {
  let before = "";
  let isTimed = false;
  const closeWarning = () => {
    isWarningClosed = true;
    render();
  };
  const render = () => {
    if (shown && seatIn(shown)?.isNews) amend(shown, { isNews: false });
    /** @type {Entry[]} */
    const others = allGames().filter((entry) => entry.id !== shown).reverse();
    isTimed = others.some(({ myTurn, moveBy }) => myTurn && moveBy);
    const [call, ...more] = others.flatMap((entry) => callOf(entry) || []).sort((a, b) => b.urgency - a.urgency || (a.entry.moveBy ?? 0) - (b.entry.moveBy ?? 0));
    const isWarned = hasUnsavedGames() && !isWarningClosed;
    const now = JSON.stringify([isWarned, call?.text, call?.href, call?.entry.moveBy, more.length]);
    if (now === before) return; // or a screen reader would say it all again
    before = now;
    fill("call",
      isWarned && banner("ignore-unsaved", closeWarning, h("p", { id: "unsaved" }, t("unsaved"))),
      call && banner("ignore", () => amend(call.entry.id, { dismissed: momentOf(seatIn(call.entry.id)) }), [
        h("a", { href: call.href }, call.text),
        call.entry.moveBy && clock(call.entry.moveBy),
        more.length > 0 && h("a", { id: "more-calls", href: "#history" }, t("call.more", { count: more.length })),
      ]));
    entitle(call?.text, "call");
  };
  addEventListener(GAMES_CHANGED, render, { signal });
  everySecond(() => isTimed && render(), signal);
  render();
}
