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

export const preferences = () => ({ level: "easy", tutor: false, name: "", ...read("preferences") });
export const prefer = (changes) => write("preferences", { ...preferences(), ...changes });

export const seatIn = (id) => read(`game.${id}`);
export const remember = (id, facts) => write(`game.${id}`, { id, began: Date.now(), ...seatIn(id), ...facts });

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
