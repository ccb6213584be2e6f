// What this browser remembers: preferences, and its seat and result in each game.
// Each game has a key of its own, so that two tabs never overwrite each other's.
import { carry } from "./place.js";

export const GAMES_CHANGED = "yatzy-games";
const PREFIX = "yatzy.v1.";
const unsaved = new Map(history.state?.unsaved); // where the browser refuses storage, this tab still works
if (unsaved.size) carry("unsaved", [...unsaved]);
let isTelling = false;

/** Once for all the changes of a moment, in this tab or another. */
function tell(key) {
  if (isTelling || (key && !key.includes("game."))) return;
  isTelling = true;
  queueMicrotask(() => {
    isTelling = false;
    dispatchEvent(new Event(GAMES_CHANGED));
  });
}
addEventListener("storage", (event) => tell(event.key));

function read(key) {
  try {
    return unsaved.get(key) ?? JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

function write(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    if (unsaved.delete(key)) carry("unsaved", [...unsaved]);
  } catch {
    carry("unsaved", [...unsaved.set(key, value)]);
  }
  tell(key);
}

function erase(key) {
  if (unsaved.delete(key)) carry("unsaved", [...unsaved]);
  tell(key);
  try {
    localStorage.removeItem(PREFIX + key);
  } catch {
    // Then it was never stored.
  }
}

export const preferences = () => ({ level: "easy", strength: 190, tutor: false, name: "", done: [], places: {}, ...read("preferences") });
export const prefer = (changes) => write("preferences", { ...preferences(), ...changes });

export const seatIn = (id) => read(`game.${id}`);
export const remember = (id, facts) => write(`game.${id}`, { id, began: Date.now(), ...seatIn(id), ...facts });
/** As `remember`, unless the game has been removed. */
export const amend = (id, facts) => seatIn(id) && remember(id, facts);
export const forget = (id) => ["game", "draft", "guest", "hands", "copy"].forEach((kind) => erase(`${kind}.${id}`));
export const hasUnsavedGames = () => [...unsaved.keys()].some((key) => key.startsWith("game."));

/** All of a practice game, from which the device can play on. */
export const copyOf = (id) => read(`copy.${id}`);
export const keepCopy = (id, copy) => write(`copy.${id}`, copy);

/** By step, the dice as they lay when the player moved, for a take-back. */
export const handsOf = (id) => read(`hands.${id}`) ?? {};
export const keepHands = (id, hands) => (hands ? write(`hands.${id}`, hands) : erase(`hands.${id}`));

/** The kept dice and the chosen box, before they are played. */
export const draftOf = (name) => read(`draft.${name}`);
export const keepDraft = (name, draft) => (draft ? write(`draft.${name}`, draft) : erase(`draft.${name}`));

export const newToken = () => Array.from(crypto.getRandomValues(new Uint8Array(32)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** The token with which this browser asks for a room's seat. It is kept first, in case the reply is lost. */
export function guestToken(id) {
  if (!read(`guest.${id}`)) write(`guest.${id}`, newToken());
  return read(`guest.${id}`);
}

/** Oldest first. */
export function allGames() {
  const keys = new Set(unsaved.keys());
  try {
    for (const key of Object.keys(localStorage)) keys.add(key.replace(PREFIX, ""));
  } catch {
    // Only this visit's games, then.
  }
  const games = [...keys].filter((key) => key.startsWith("game.")).map(read).filter(Boolean);
  return games.sort((a, b) => a.began - b.began);
}
