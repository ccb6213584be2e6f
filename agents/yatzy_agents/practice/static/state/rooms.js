// The player's rooms: their clocks, which of them are followed, and what there is to say of them.
import { isCurrent, isOver, mayBeRematched } from "./games.js";
import { allGames, read } from "./saved.js";

/** @import { Entry, State } from "./types.js" */

/** With so many seconds left, the player is warned. */
export const HURRY_SECONDS = 60;
/** A tab that follows the rooms hears from the server more often than this. */
export const SILENCE_MS = 25_000;
/** The server notes that a player is there only now and then, so of an absent one's time this share is sure. */
const SURE_SHARE = 7 / 8;
export const AT_ONCE = 100; // the most that the server takes

/**
 * Tables at several paths share their storage, but need not share a server.
 * @param {State} state
 */
export const serverOf = ({ tab }) => tab.url.replace(/[^/]*$/, "");

/** @param {Entry} entry */
export const isLive = (entry) => !isOver(entry) || entry.offer?.state === "open";

/** @param {State} state */
const rooms = (state) => (state.site.hasServer ? allGames(state).filter((entry) => entry.token && !entry.level && !entry.missing) : []);

/**
 * The live rooms have the first claim. A hidden tab leaves out the others, except for the one that it shows.
 * @param {State} state
 */
export function followedRooms(state) {
  const all = rooms(state);
  const watched = all.filter((entry) => !isLive(entry) && mayBeRematched(state, entry) && (!state.tab.isHidden || entry.id === state.visit.id));
  return [...watched, ...all.filter(isLive)].slice(-AT_ONCE);
}

/**
 * The seconds that are left for the move in a room, by the server's clock. Out of touch with the
 * server, the player counts as away, and has the shorter time of one who is.
 * @type {(state: State, id: string) => { left: number, isSure: boolean } | undefined}
 */
export function clockOf(state, id) {
  const [game, contact] = [isCurrent(state, "view", id) ? read(state, "view", id) : undefined, read(state, "contact", serverOf(state))];
  if (!game?.move_by || !contact) return undefined;
  const isSure = !state.isLost && state.now < contact.at + SILENCE_MS;
  if (!isSure && game.turn !== game.seat) return undefined;
  const deadline = Math.min(1000 * game.move_by - contact.lead, isSure ? Infinity : contact.at + 1000 * SURE_SHARE * state.site.awayAfter);
  return { left: Math.max(Math.ceil((deadline - state.now) / 1000), 0), isSure };
}

/** @type {(state: State, id: string) => boolean} */
export const hasLeft = (state, id) => !state.isLost && isCurrent(state, "view", id) && read(state, "view", id)?.presence === "left";

/**
 * A banner that was closed comes back when this changes: with the room, and as its time runs out.
 * @type {(state: State, entry: Entry) => string}
 */
export function momentOf(state, { id, revision, myTurn }) {
  const left = (myTurn ? clockOf(state, id)?.left : undefined) ?? Infinity;
  return `${revision} ${left <= HURRY_SECONDS} ${left === 0 || hasLeft(state, id)}`;
}

/** The most urgent first. */
const CALLS = /** @type {const} */ (["playing", "left", "offered", "begun", "offer", "cancelled", "finished"]);

/** @type {(state: State, entry: Entry) => (typeof CALLS)[number] | false | undefined} */
function callOf(state, { id, status, myTurn, offer, seat, rematch, ending, isNews }) {
  if (status === "playing") return myTurn ? "playing" : hasLeft(state, id) ? "left" : isNews && "begun";
  if (status !== "finished" || rematch) return false;
  if (offer?.state === "open") return offer.by === seat ? "offer" : "offered";
  return isNews && (offer ? "offer" : ending === "cancelled" ? "cancelled" : "finished");
}

/**
 * What there is to say of the rooms that the screen does not show, the most urgent first.
 * @param {State} state
 */
export function callsOf(state) {
  const { screen, id } = state.visit;
  /** @param {{ entry: Entry }} call */
  const deadlineOf = ({ entry }) => read(state, "view", entry.id)?.move_by ?? 0;
  return rooms(state)
    .reverse()
    .filter((entry) => !(entry.id === id && ["game", "review"].includes(screen)) && entry.dismissed !== momentOf(state, entry))
    .flatMap((entry) => {
      const kind = callOf(state, entry);
      return kind ? [{ entry, kind, clock: kind === "playing" ? clockOf(state, entry.id) : undefined }] : [];
    })
    .sort((a, b) => CALLS.indexOf(a.kind) - CALLS.indexOf(b.kind) || deadlineOf(a) - deadlineOf(b));
}
