// What this browser remembers: preferences, and its seat and result in each game.
// Each game has a key of its own, so that two tabs never overwrite each other's.
const PREFIX = "yatzy.v1.";
const unsaved = new Map(); // where the browser refuses storage, this visit still works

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
  } catch {
    unsaved.set(key, value);
  }
}

function erase(key) {
  unsaved.delete(key);
  try {
    localStorage.removeItem(PREFIX + key);
  } catch {
    // Then it was never stored.
  }
}

export const preferences = () => ({ level: "easy", strength: 190, tutor: false, name: "", done: [], ...read("preferences") });
export const prefer = (changes) => write("preferences", { ...preferences(), ...changes });

export const seatIn = (id) => read(`game.${id}`);
export const remember = (id, facts) => write(`game.${id}`, { id, began: Date.now(), ...seatIn(id), ...facts });
/** As `remember`, unless the game has been removed. */
export const amend = (id, facts) => seatIn(id) && remember(id, facts);
export const forget = (id) => ["game", "draft", "guest"].forEach((kind) => erase(`${kind}.${id}`));

/** The kept dice and the chosen box, before they are played. */
export const draftOf = (name) => read(`draft.${name}`);
export const keepDraft = (name, draft) => (draft ? write(`draft.${name}`, draft) : erase(`draft.${name}`));

/** The token with which this browser asks for a room's seat. It is kept first, in case the reply is lost. */
export function guestToken(id) {
  const draw = () => Array.from(crypto.getRandomValues(new Uint8Array(32)), (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (!read(`guest.${id}`)) write(`guest.${id}`, draw());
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
