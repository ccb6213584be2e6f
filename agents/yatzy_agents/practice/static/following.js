// Follows all of the player's rooms, on every screen, with one request that the server holds.
import { call, Refusal } from "./api.js";
import { noteServerTime } from "./clock.js";
import { pause } from "./dom.js";
import { file, isOver, mayBeRematched } from "./games.js";
import { t } from "./language.js";
import { trouble } from "./notices.js";
import { allGames, amend, GAMES_CHANGED } from "./storage.js";

/** @typedef {import("./backends/types.js").Entry} Entry */
/** @typedef {import("./backends/types.js").GameView} GameView */

// A reply that never comes is noticed after these two together.
const WAIT_SECONDS = 15;
const GRACE_SECONDS = 4;
const RETRY_MS = 1000;
const AT_ONCE = 100; // the most that the server takes

/** @type {Map<string, { known: number, presence: string | null }>} */
const known = new Map();
/** @type {Set<{ id: string, listener: (game: GameView | null) => unknown }>} */
const listeners = new Set();

/**
 * @param {string} id
 * @param {(game: GameView | null) => unknown} listener gets null if the server lacks the room
 * @param {AbortSignal} signal
 */
export function onRoomChange(id, listener, signal) {
  const entry = { id, listener };
  if (!signal.aborted) listeners.add(entry);
  signal.addEventListener("abort", () => listeners.delete(entry));
}

/** @param {Entry} entry */
const isLive = (entry) => !isOver(entry) || entry.offer?.state === "open";

/**
 * The live rooms come first. A hidden tab leaves out the others, except for the one that it shows.
 * @returns {Entry[]}
 */
function followed() {
  /** @param {Entry} entry */
  const isWatched = (entry) => mayBeRematched(entry) && (!document.hidden || location.hash.includes(entry.id));
  /** @type {Entry[]} */
  const rooms = allGames().filter((entry) => entry.token && !entry.level && !entry.missing);
  return [...rooms.filter((entry) => !isLive(entry) && isWatched(entry)), ...rooms.filter(isLive)].slice(-AT_ONCE);
}

/**
 * @param {Entry[]} rooms
 * @param {number} wait
 * @param {AbortSignal} signal
 */
async function askForChanges(rooms, wait, signal) {
  const games = rooms.map((entry) => {
    if (isOver(entry) && !known.has(entry.id) && entry.revision) known.set(entry.id, { known: entry.revision, presence: null });
    return { id: entry.id, token: entry.token, ...known.get(entry.id) };
  });
  /** @type {{ games: (GameView | { id: string, code: string })[], now: number }} */
  const changes = await call("changes", { body: { games, wait }, signal, seconds: WAIT_SECONDS + GRACE_SECONDS, isQuiet: true });
  noteServerTime(changes.now);
  for (const game of changes.games) {
    if ("code" in game) {
      amend(game.id, { missing: true });
    } else {
      known.set(game.id, { known: game.revision, presence: game.presence });
      file(game);
    }
    for (const { id, listener } of listeners) if (id === game.id) listener("code" in game ? null : game);
  }
}

export async function followRooms() {
  let poll = new AbortController();
  /** @type {Entry[]} */
  let rooms = [];
  const askAnew = () => poll.abort();
  addEventListener(GAMES_CHANGED, () => followed().some(({ id }) => !rooms.some((room) => room.id === id)) && askAnew());
  for (const name of ["online", "offline", "visibilitychange"]) addEventListener(name, askAnew);
  for (let failures = 0; ; ) {
    poll = new AbortController();
    rooms = followed();
    const { signal } = poll;
    const woken = new Promise((done) => signal.addEventListener("abort", done));
    try {
      await (rooms.length ? askForChanges(rooms, failures ? 0 : WAIT_SECONDS, signal) : woken);
      failures = 0;
    } catch (error) {
      if (signal.aborted) continue;
      if (!(error instanceof Refusal)) throw error;
      known.clear(); // a server that was away has new deadlines
      if (rooms.some(isLive)) trouble(t("reconnecting"));
      await Promise.race([woken, pause(RETRY_MS * Math.min(failures++, rooms.some(isLive) ? 1 : WAIT_SECONDS))]);
    }
  }
}
