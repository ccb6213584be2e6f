// The games that the server keeps.
import { call, insist, Refusal } from "../api.js";
import { pause } from "../dom.js";
import { copyOf, keepCopy, newToken, seatIn } from "../storage.js";

/** @typedef {import("./types.js").GameView} GameView */

const BUSY_MS = 1000;
const SECOND_TRY_SECONDS = 5;

/** @type {(error: unknown, ...codes: string[]) => boolean} */
const isRefusal = (error, ...codes) => error instanceof Refusal && codes.includes(error.code);

/** @type {(id: string, path: string, signal: AbortSignal) => ReturnType<typeof insist>} */
const read = (id, path, signal) => insist(`games/${id}${path}`, { signal, token: seatIn(id)?.token });

/**
 * Every action is safe to repeat, so one lost reply costs only a second try.
 * @param {string} path
 * @param {{ body?: object, token?: string, signal: AbortSignal }} options
 */
async function twice(path, options) {
  try {
    return await call(path, options);
  } catch (error) {
    if (!isRefusal(error, "offline", "rate_limit", "busy")) throw error;
    if (!isRefusal(error, "offline")) await pause(BUSY_MS);
    return call(path, { ...options, seconds: SECOND_TRY_SECONDS });
  }
}

/**
 * With the link down, an action is not sent again later, when the player may no longer mean it.
 * Once the link is back, the game itself shows whether the action had arrived.
 * @param {string} id
 * @param {string} path
 * @param {object | undefined} body
 * @param {AbortSignal} signal
 * @param {(game: GameView) => boolean} [isDone] by default, whether the game has changed
 */
async function act(id, path, body, signal, isDone) {
  const { token, revision } = seatIn(id) ?? {};
  try {
    return await twice(`games/${id}${path}`, { body, token, signal });
  } catch (error) {
    if (!isRefusal(error, "offline", "rate_limit", "busy")) throw error;
  }
  const game = await read(id, "", signal);
  if (isDone ? isDone(game) : game.revision !== revision) return game;
  throw new Refusal("not_sent");
}

/** @type {import("./types.js").Backend} */
const backend = {
  isRemote: true,
  start: (opponent, signal) => insist("games", { body: { ...opponent, token: newToken() }, signal }),
  game: (id, signal) => read(id, "", signal),
  move: (id, move, signal) => act(id, "/moves", move, signal),
  takeBack: (id, revision, signal) => act(id, "/take-back", { revision }, signal),
  end: (id, how, signal, revision) => act(id, `/${how}`, { revision }, signal, ({ status }) => status === "finished"),
  async hint(id, revision, signal) {
    const hint = await act(id, `/hint?revision=${revision}`, undefined, signal, () => false);
    const copy = copyOf(id); // its answer is no game, so the copy would lack the mark
    if (copy?.revision === revision) keepCopy(id, { ...copy, advised: { [copy.steps.length + 1]: null, ...copy.advised } });
    return hint;
  },
  review: (id, signal) => read(id, "/review", signal),
  decision: (id, step, signal) => read(id, `/decisions/${step}`, signal),
  record: (id, signal) => read(id, "/record", signal),
};

/** It stays until a room is made with it, so that a second tap finds the room of a lost reply. */
let roomToken = newToken();

export const server = {
  ...backend,

  /** @type {(name: string, signal: AbortSignal) => Promise<import("./types.js").Seated>} */
  async makeRoom(name, signal) {
    const seated = await twice("rooms", { body: { name, token: roomToken }, signal });
    roomToken = newToken();
    return seated;
  },

  /** @type {(id: string, action: string, number: number, signal: AbortSignal) => Promise<GameView>} */
  answerOffer: (id, action, number, signal) => act(id, `/${action}`, { number }, signal),
};
