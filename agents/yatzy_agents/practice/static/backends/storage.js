// Keeps what the state saves in the browser's storage, each value under a key of its own.
import { prefer, preferences, receive } from "../state/saved.js";

/** @import { Store } from "../state/store.js" */
/** @import { Browser } from "./types.js" */

/** It holds the version of all that is stored. */
const PREFIX = "yatzy.v1.";
const PERSIST_MS = 30 * 24 * 3600 * 1000; // between two requests to keep the storage, since Firefox asks the player at each

/**
 * @template Result
 * @param {() => Result} work on a storage that may be forbidden, full or damaged
 */
function attempt(work) {
  try {
    return { value: work() };
  } catch {
    return undefined;
  }
}

/**
 * @param {Store} store
 * @param {Browser} browser
 * @returns {(key?: string | null) => void} takes in a key that another tab has written, or else all keys
 */
export function openStorage({ state, change, subscribe }, browser) {
  function storedKeys() {
    const storage = browser.storage();
    return Array.from({ length: storage.length }, (_, place) => String(storage.key(place)));
  }

  /** @param {string} key */
  function put(key) {
    if (key in state.saved) browser.storage().setItem(PREFIX + key, JSON.stringify(state.saved[key]));
    else browser.storage().removeItem(PREFIX + key);
  }

  subscribe(() => {
    if (!state.dirty.length) return;
    const keys = new Set([...state.dirty.splice(0), ...state.unsaved]);
    const refused = [...keys].filter((key) => !attempt(() => put(key)) && key in state.saved);
    if (refused.length || state.unsaved.length) browser.carry(refused.map((key) => [key, state.saved[key]]));
    state.unsaved = refused;
    if (state.now < preferences(state).askedToPersist + PERSIST_MS || ![...keys].some((key) => key.startsWith("game."))) return;
    change(prefer, { askedToPersist: state.now });
    browser.persist();
  });

  Object.assign(state.saved, Object.fromEntries(browser.carried));
  state.unsaved = browser.carried.map(([key]) => key);

  return (written) =>
    change(() => {
      const keys = written ? [written] : [...Object.keys(state.saved).map((key) => PREFIX + key), ...(attempt(storedKeys)?.value ?? [])];
      for (const key of new Set(keys.filter((each) => each.startsWith(PREFIX)))) {
        receive(state, key.slice(PREFIX.length), attempt(() => JSON.parse(String(browser.storage().getItem(key))))?.value);
      }
    });
}
