// What the player asks of a backend or of the browser. A change of the state alone needs only `change`.
import { codeOf, GONE } from "./backends/refusals.js";
import { boardOf, exerciseOf } from "./state/board.js";
import { isBusy, isOnDevice, isOver } from "./state/games.js";
import { historyOf, loadHistory, MOST_BYTES } from "./state/history_file.js";
import { tryMove } from "./state/puzzles.js";
import { forget, prefer, preferences, read, write } from "./state/saved.js";
import { go, lookAgain, show } from "./state/visits.js";

/** @import { Server } from "./backends/server.js" */
/** @import { Backend, Browser } from "./backends/types.js" */
/** @import { Store } from "./state/store.js" */
/** @import { About, Ending, Game, Move } from "./state/types.js" */
/** @typedef {ReturnType<typeof actionsOn>} Actions */

/** The refusals of which the screen itself tells, once it has caught up. */
const SHOWN = [...GONE, "offer_closed", "room_full"];

/**
 * @param {Store} store
 * @param {{ server: Server, device: Backend, browser: Browser }} backends
 */
export function actionsOn({ state, change }, { server, device, browser }) {
  /** @param {string} id */
  const ownerOf = (id) => (isOnDevice(state, id) ? device : server);

  /**
   * Runs an action, unless one of its name is under way.
   * @param {string} name
   * @param {(isHere: () => boolean) => Promise<unknown>} work it can ask whether the player is still on its screen
   * @param {About} [about] how its game stands as long as it is not done
   */
  async function perform(name, work, about) {
    if (isBusy(state, name)) return;
    const [{ visit }, own] = [state, { revision: read(state, "game", name)?.revision, since: browser.now() }];
    change(() => {
      state.sending[name] = own;
      Object.assign(visit, { notice: undefined, dialog: undefined });
    });
    const code = await work(() => state.visit === visit).then(() => "", codeOf);
    change(() => {
      if (state.sending[name] !== own) return; // a later action has overtaken it
      delete state.sending[name];
      if (!code) return;
      lookAgain(state);
      if (code === "offline" && about) visit.notice = { key: "error.not_done", about };
      else if (!SHOWN.includes(code)) visit.notice = { key: `error.${code}` };
    });
  }

  /**
   * A friend must not be left waiting, so a room under way or an open offer is given up first.
   * @param {string} id
   */
  async function giveUp(id) {
    const entry = read(state, "game", id);
    if (!entry || entry.level || entry.missing || !state.site.hasServer) return;
    const { offer, seat, status, revision } = entry;
    try {
      if (!isOver(entry)) {
        await server.end(id, "cancel", status === "waiting" ? revision : undefined).catch((error) => (codeOf(error) === "begun" ? server.end(id, "resign") : Promise.reject(error)));
      }
      if (offer?.state === "open") await server.answerOffer(id, offer.by === seat ? "withdraw" : "decline", offer.number);
    } catch (error) {
      if (codeOf(error) === "offer_closed") await server.game(id, new AbortController().signal); // it may have been accepted
      else if (![...GONE, "finished"].includes(codeOf(error))) throw error;
    }
  }

  return {
    change,
    download: browser.download,
    share: browser.share,

    /** @type {(move: Move, insists?: boolean) => void} */
    play(move, insists = false) {
      const [board, puzzle] = [boardOf(state), exerciseOf(state)];
      if (!board?.isMine) return;
      if (puzzle && "moves" in puzzle) return change(tryMove, puzzle, move);
      const { id, step, revision, level } = /** @type {Game} */ (board.position);
      perform(id, async (isHere) => {
        change(() => write(state, "hands", id, { ...read(state, "hands", id), [step]: board.hand }));
        const warning = await ownerOf(id).move(id, { step, revision, move, tutor: Boolean(level && preferences(state).tutor && !insists) });
        if (warning && isHere()) change(show, { kind: "tutor", move, warning, about: { id, revision } });
      }, { id, revision });
    },

    /** @param {Game} game */
    takeBack: ({ id, revision }) => perform(id, () => ownerOf(id).takeBack(id, revision), { id, revision }),

    /**
     * A waiting room is cancelled only as the player saw it, since the friend may join.
     * @type {(game: Game, how: Ending) => unknown}
     */
    end: ({ id, status, revision }, how) => perform(id, () => ownerOf(id).end(id, how, status === "waiting" ? revision : undefined), { id, status }),

    /** @type {(game: Game, answer: "offer" | "accept" | "decline" | "withdraw") => unknown} */
    answerOffer: ({ id, offer, revision }, answer) =>
      perform(id, () => server.answerOffer(id, answer, (offer?.number ?? 0) + Number(answer === "offer")), { id, revision }),

    makeRoom: () =>
      perform("room", async (isHere) => {
        const id = await server.makeRoom();
        if (isHere()) change(go, `#game/${id}`);
      }),

    /** @param {string} id */
    join: (id) => perform("join", () => server.join(id).catch((error) => (codeOf(error) === "finished" ? change(lookAgain) : Promise.reject(error)))),

    /** @param {string} id */
    remove: (id) =>
      perform(id, async (isHere) => {
        await giveUp(id);
        change(() => {
          forget(state, id);
          if (isHere() && state.visit.screen !== "history") go(state, "#history");
        });
      }),

    saveHistory() {
      browser.download("yatzy-history.json", historyOf(state));
      change(prefer, { backedUp: state.now });
    },

    /** @param {Blob} file */
    async loadHistory(file) {
      const data = file.size <= MOST_BYTES && (await new Response(file).json().catch(() => null));
      change(() => {
        state.visit.outcome = file.size > MOST_BYTES ? { key: "error.history_too_large" } : loadHistory(state, data);
        lookAgain(state);
      });
    },

    /** @param {string} url */
    async copy(url) {
      const key = (await browser.copy(url)) ? "copied" : "copyByHand";
      change(() => Object.assign(state.visit, { outcome: { key } }));
    },
  };
}
