// The one store. A plain function changes the state, and then all that follows from it is settled.
import { settle } from "./settling.js";
import { visitOf } from "./visits.js";

/** @import { Site, State, Tab } from "./types.js" */
/** @typedef {ReturnType<typeof createStore>} Store */

/**
 * @param {Site} site
 * @param {Tab} tab
 * @param {() => number} clock
 */
export function createStore(site, tab, clock) {
  const now = clock();
  /** @type {State} */
  const state = {
    site, tab, now, saved: {}, dirty: [], unsaved: [], isLost: false, look: 0, answers: {}, sending: {}, closed: [],
    visit: visitOf("", now),
  };
  /** @type {(() => void)[]} */
  const listeners = [];
  let isTelling = false;

  function tell() {
    isTelling = false;
    for (const listener of listeners) listener();
  }

  return {
    state,

    /**
     * @template {unknown[]} Given
     * @template Result
     * @param {(state: State, ...given: Given) => Result} change
     * @param {Given} given
     */
    change(change, ...given) {
      state.now = clock();
      const result = change(state, ...given);
      settle(state);
      if (!isTelling) queueMicrotask(tell);
      isTelling = true;
      return result;
    },

    /** @param {() => void} listener called once for all the changes of a moment */
    subscribe(listener) {
      listeners.push(listener);
    },
  };
}
