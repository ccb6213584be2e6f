// The banners: what went wrong, that the server is slow, the player's other rooms, and that nothing can be stored.
import { boardOf } from "../state/board.js";
import { isBusy, isOnDevice, shownGame } from "../state/games.js";
import { callsOf, clockOf, followedRooms, HURRY_SECONDS, isLive, momentOf } from "../state/rooms.js";
import { amend } from "../state/saved.js";
import { answerTo } from "../state/visits.js";
import { clock } from "./card.js";
import { button, h, icon } from "./elements.js";

/** @import { Offer, State } from "../state/types.js" */
/** @import { Child, Node, Page } from "./elements.js" */
/** @import { Words } from "./words.js" */

const SLOW_MS = 1000;

/** @type {(t: Words, offer: Offer, seat: number | undefined, name: string) => string} */
export const offerText = (t, { state, by }, seat, name) => t(`offer.${state}${by === seat ? "Yours" : ""}`, { name });

/** @type {(t: Words, id: string, close: () => unknown, ...content: Child[]) => Node} */
const banner = (t, id, close, ...content) => h("div", { class: "banner" }, content, button(id, icon("close"), close, { "aria-label": t("close") }));

/** @param {State} state */
export function isSlow(state) {
  const waits = Object.keys(state.sending).filter((name) => isBusy(state, name)).map((name) => state.sending[name]);
  return [...waits, state.visit.starting].some((each) => each && state.now >= each.since + SLOW_MS);
}

/**
 * The first trouble that holds, as its words and a name by which it stays closed.
 * @param {Page} page
 */
function troubleOf({ state, t }) {
  const [{ notice, id }, game] = [state.visit, shownGame(state)];
  const time = game && game.turn === game.seat ? clockOf(state, id) : undefined;
  const hurry = time?.isSure && time.left <= HURRY_SECONDS && (time.left ? "hurry" : "timeIsUp");
  // Whether an action was done is known only once its game has been read again.
  if (notice && (!notice.about || answerTo(state, "game", notice.about.id))) return { text: t(notice.key), name: "" };
  if (game && hurry) return { text: t(hurry, { name: t.other(game) }), name: `${hurry} ${id} ${game.revision}` };
  const isTold = boardOf(state) && game && !isOnDevice(state, id); // by the table's own message
  return state.isLost && !isTold && (notice || followedRooms(state).some(isLive)) ? { text: t("reconnecting"), name: "lost" } : undefined;
}

/**
 * The words for the room that calls most urgently.
 * @param {Page} page
 */
export function callText({ state, t }) {
  const [call] = callsOf(state);
  if (!call) return "";
  const { entry: { offer, seat, friend }, kind, clock: time } = call;
  if (offer) return offerText(t, offer, seat, t.friend(friend));
  return t(`call.${time?.left === 0 ? (time.isSure ? "late" : "maybeLate") : kind}`, { name: t.friend(friend) });
}

/**
 * One room has a banner. It counts the others, which the list of games has.
 * @param {Page} page
 */
function callBanner(page) {
  const { state, act, t } = page;
  const [call, ...more] = callsOf(state);
  return call && banner(t, "ignore", () => act.change(amend, call.entry.id, { dismissed: momentOf(state, call.entry) }),
    h("a", { href: `#${call.entry.status === "playing" ? "game" : "review"}/${call.entry.id}` }, callText(page)),
    call.clock && call.clock.left > 0 && clock(t, call.clock),
    more.length > 0 && h("a", { id: "more-calls", href: "#history" }, t("call.more", { count: more.length })));
}

/**
 * They lie over the page, and so move nothing on it.
 * @param {Page} page
 */
export function banners(page) {
  const { state, act, t } = page;
  const trouble = troubleOf(page);
  /** @param {string} name */
  const close = (name) => () => act.change(() => (name ? state.closed.push(name) : Object.assign(state.visit, { notice: undefined })));
  const isUnsaved = state.unsaved.some((key) => key.startsWith("game.")) && !state.closed.includes("unsaved");
  return h("div", { id: "notices" },
    h("div", { id: "trouble", role: "alert" }, trouble && !state.closed.includes(trouble.name) && banner(t, "dismiss", close(trouble.name), h("p", {}, trouble.text))),
    h("div", { id: "slow", role: "status" }, isSlow(state) && !boardOf(state) && h("p", { class: "banner" }, t(state.site.hasServer ? "slow" : "loading"))),
    h("div", { id: "call", role: "status" }, callBanner(page), isUnsaved && banner(t, "ignore-unsaved", close("unsaved"), h("p", { id: "unsaved" }, t("unsaved")))));
}
