// The games that the server keeps.
import { isOver, mayBeRematched } from "../state/games.js";
import { knownOf, learnGame, learnLayout, learnMissing, learnOfHint, learnSummary } from "../state/learning.js";
import { AT_ONCE } from "../state/rooms.js";
import { allGames, preferences, read, remember, write } from "../state/saved.js";
import { newToken } from "./random.js";
import { codeOf, GONE } from "./refusals.js";

/** @import { Store } from "../state/store.js" */
/** @import { Answers, Entry, Game, Summary } from "../state/types.js" */
/** @import { Link, Options } from "./link.js" */
/** @import { Backend } from "./types.js" */
/** @typedef {ReturnType<typeof openServer>} Server */

/**
 * @param {Store} store
 * @param {Link} link
 */
export function openServer({ state, change }, { call }) {
  /** @type {Map<string, string>} A token stays until it has a seat, so that asking again finds the game of a lost reply. */
  const tokens = new Map();

  /** @type {(id: string, path: string, options: Options) => ReturnType<typeof call>} */
  const ask = (id, path, options) =>
    call(`games/${id}${path}`, { token: read(state, "game", id)?.token, ...options }).catch((error) => {
      if (GONE.includes(codeOf(error))) change(learnMissing, id);
      throw error;
    });

  /**
   * For a request that is answered with its game.
   * @type {(id: string, path: string, options: Options) => Promise<Game>}
   */
  async function update(id, path, options) {
    const known = knownOf(state, id);
    const game = await ask(id, path, options);
    change(learnGame, game, known);
    return game;
  }

  /** @param {{ token: string, game: Game }} seated */
  function sit({ token, game }) {
    change(() => {
      remember(state, game.id, { token });
      learnGame(state, game, { ...knownOf(state, game.id), revision: undefined });
    });
    return game.id;
  }

  /** @type {(path: string, body: object, signal?: AbortSignal) => Promise<string>} */
  async function begin(path, body, signal) {
    const request = JSON.stringify([path, body]);
    const token = tokens.get(request) ?? newToken();
    tokens.set(request, token);
    const seated = await call(path, { body: { ...body, token }, signal });
    tokens.delete(request);
    return sit(seated);
  }

  /** @param {Entry} entry */
  const mayHaveChanged = (entry) => !isOver(entry) || !entry.status || !(entry.result || entry.ending) || entry.missing || mayBeRematched(state, entry);

  /** @type {Backend} */
  const backend = {
    start: (opponent, signal) => begin("games", opponent, signal),
    game: async (id, signal) => void (await update(id, "", { signal })),
    move: async (id, body) => (await update(id, "/moves", { body })).warning,
    takeBack: (id, revision) => update(id, "/take-back", { body: { revision } }),
    end: (id, how, revision) => update(id, `/${how}`, { body: { revision } }),
    async hint(id, revision, signal) {
      const hint = await ask(id, `/hint?revision=${revision}`, { signal });
      change(learnOfHint, id, revision);
      return hint;
    },
    review: (id, signal) => ask(id, "/review", { signal }),
    decision: (id, step, signal) => ask(id, `/decisions/${step}`, { signal }),
    record: (id, signal) => ask(id, "/record", { signal }),
  };

  return {
    ...backend,

    /** @type {(id: string, signal: AbortSignal) => Promise<void>} */
    layout: async (id, signal) => change(learnLayout, await ask(id, "/layout", { signal })),

    makeRoom: () => begin("rooms", { name: preferences(state).name }),

    /** @type {(id: string, answer: string, number: number) => Promise<unknown>} */
    answerOffer: (id, answer, number) => update(id, `/${answer}`, { body: { number } }),

    /** @type {(id: string, signal: AbortSignal) => Promise<Answers["invitation"]>} */
    async invitation(id, signal) {
      const token = read(state, "guest", id);
      const invitation = await call(`games/${id}/invitation`, { token, signal });
      if (invitation.seat !== null) change(remember, id, { token });
      return invitation;
    },

    /**
     * The token is saved first, in case the reply is lost.
     * @param {string} id
     */
    async join(id) {
      const token = read(state, "guest", id) ?? newToken();
      change(() => write(state, "guest", id, token));
      sit(await call(`games/${id}/join`, { body: { name: preferences(state).name, token } }));
    },

    /**
     * Takes a seat from another browser, unless this one holds the other seat.
     * @type {(id: string, token: string, signal: AbortSignal) => Promise<void>}
     */
    async seat(id, token, signal) {
      const game = await call(`games/${id}`, { token, signal });
      if (!read(state, "game", id)?.token) sit({ token, game });
    },

    /** @param {AbortSignal} signal */
    async summaries(signal) {
      /** @type {Map<string, ReturnType<typeof knownOf>>} */
      const asked = new Map();
      for (;;) {
        const entries = allGames(state).filter((entry) => entry.token && !entry.device && !asked.has(entry.id) && mayHaveChanged(entry)).slice(-AT_ONCE);
        if (!entries.length) return;
        for (const { id } of entries) asked.set(id, knownOf(state, id));
        /** @type {{ games: (Summary | { id: string, code: string })[] }} */
        const { games } = await call("summaries", { body: { games: entries.map(({ id, token }) => ({ id, token })) }, signal });
        change(() => {
          for (const game of games) {
            if ("code" in game) learnMissing(state, game.id);
            else learnSummary(state, game, asked.get(game.id) ?? knownOf(state, game.id));
          }
        });
      }
    },
  };
}
