// The part of the state that outlives the tab, and that all tabs share.
/** @import { Entry, Preferences, Rank, Saved, State } from "./types.js" */

/** @type {Omit<Preferences, "sound">} */
const DEFAULTS = { level: "easy", strength: 190, tutor: false, name: "", done: [], places: {}, backedUp: 0, askedToPersist: 0 };

/** @type {(kind: string, id: string) => string} */
const keyOf = (kind, id) => (kind === "preferences" ? kind : `${kind}.${id}`);

/** @type {(a: unknown, b: unknown) => boolean} */
export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @type {<Kind extends keyof Saved>(state: State, kind: Kind, id: string) => Saved[Kind] | undefined} */
export const read = (state, kind, id) => /** @type {undefined} */ (state.saved[keyOf(kind, id)]);

/**
 * @template {keyof Saved} Kind
 * @param {State} state
 * @param {Kind} kind
 * @param {string} id
 * @param {Saved[Kind] | undefined} value none erases it
 */
export function write(state, kind, id, value) {
  const key = keyOf(kind, id);
  if (isSame(state.saved[key], value)) return;
  if (value === undefined) delete state.saved[key];
  else state.saved[key] = value;
  state.dirty.push(key);
}

/** @type {(state: State) => Preferences} */
export const preferences = (state) => ({ ...DEFAULTS, sound: state.site.sound, ...read(state, "preferences", "") });

/** @type {(state: State, changes: Partial<Preferences>) => void} */
export const prefer = (state, changes) => write(state, "preferences", "", { ...read(state, "preferences", ""), ...changes });

/** @type {(state: State, id: string, facts: Partial<Entry>) => void} */
export const remember = (state, id, facts) => write(state, "game", id, { id, began: state.now, ...read(state, "game", id), ...facts });

/**
 * As `remember`, unless the game has been removed.
 * @type {typeof remember}
 */
export const amend = (state, id, facts) => read(state, "game", id) && remember(state, id, facts);

/** @type {(state: State, id: string) => void} */
export function forget(state, id) {
  for (const kind of /** @type {const} */ (["game", "view", "copy", "draft", "hands", "guest"])) write(state, kind, id, undefined);
}

/**
 * Oldest first.
 * @param {State} state
 */
export const allGames = ({ saved }) =>
  Object.keys(saved)
    .filter((key) => key.startsWith("game."))
    .map((key) => /** @type {Entry} */ (saved[key]))
    .sort((a, b) => a.began - b.began);

/**
 * Above zero if `a` is a later state of a game than `b`.
 * @type {(a: Rank, b: Rank) => number}
 */
export const compare = (a, b) =>
  Number(a.device ?? false) - Number(b.device ?? false) || (a.epoch ?? 0) - (b.epoch ?? 0) || (a.revision ?? -1) - (b.revision ?? -1);

/**
 * Takes in what the browser has stored under a key. Another tab that had not heard of a game's latest
 * state may have stored an earlier one, and then the later one is stored again.
 * @param {State} state
 * @param {string} key
 * @param {unknown} value
 */
export function receive(state, key, value) {
  const own = state.saved[key];
  if (state.dirty.includes(key) || state.unsaved.includes(key) || isSame(own, value ?? undefined)) return;
  const [, id] = key.match(/^(?:game|view|copy)\.(.*)/) ?? [];
  if (id && own && value && compare(own, value) > 0) state.dirty.push(key);
  else if (value) state.saved[key] = value;
  else delete state.saved[key];
  if (id && read(state, "game", id)?.device) delete state.answers[`game ${id} `]; // all else follows from its copy
}
