// Chooses between the server and the device. A game in play has one of them. A new practice game,
// and looking back on a finished one, go to the device while the server cannot be reached.
import { call, Refusal } from "../api.js";
import { childOf, linkState } from "../connection.js";
import { pause } from "../dom.js";
import { t } from "../language.js";
import { troubleOver } from "../notices.js";
import { site } from "../site.js";
import { seatIn } from "../storage.js";
import { device, hasCopy } from "./device.js";
import { server } from "./server.js";

/** @typedef {import("./types.js").Backend} Backend */

const GLANCE_MS = 250;
const PATIENCE_MS = 2000;

/** @type {(id: string) => Backend} */
export const backendOf = (id) => (seatIn(id)?.device || (!site.hasServer && hasCopy(id)) ? device : server);

/**
 * Resolves once a request counts as lost. A review may take the server a while, so a slow request
 * counts only if a quick question goes unanswered too.
 * @param {AbortSignal} signal
 */
async function cutOff(signal) {
  for (let waited = GLANCE_MS; !signal.aborted; waited += GLANCE_MS) {
    await pause(GLANCE_MS);
    if (waited % PATIENCE_MS === 0) await call("levels", { signal, seconds: PATIENCE_MS / 1000, isQuiet: true }).catch(() => {});
    if (linkState() === "lost") return;
  }
}

/**
 * @template T
 * @param {(backend: Backend, signal: AbortSignal) => Promise<T>} work
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
async function onEither(work, signal) {
  if (!site.hasServer) return work(device, signal);
  const attempt = childOf(signal);
  const asked = work(server, attempt.signal).then((answer) => ({ answer }));
  const isGone = (/** @type {unknown} */ error) => error instanceof Refusal && ["no_game", "wrong_token"].includes(error.code);
  try {
    const found = await Promise.race([
      asked.catch((error) => (isGone(error) ? null : Promise.reject(error))),
      cutOff(attempt.signal).then(async () => (attempt.signal.aborted || (await device.isAvailable()) ? null : asked)),
    ]);
    if (found) return found.answer;
  } finally {
    attempt.abort();
  }
  troubleOver(t("reconnecting"));
  return work(device, signal);
}

/** @type {(opponent: import("./types.js").Opponent, signal: AbortSignal) => Promise<import("./types.js").Seated>} */
export const startGame = (opponent, signal) => onEither((backend, own) => backend.start(opponent, own), signal);

/**
 * For what only reads a game.
 * @template T
 * @param {string} id
 * @param {(backend: Backend, signal: AbortSignal) => Promise<T>} work
 * @param {AbortSignal} signal
 */
export function lookBack(id, work, signal) {
  const backend = backendOf(id);
  return backend.isRemote && hasCopy(id) && seatIn(id)?.status === "finished" ? onEither(work, signal) : work(backend, signal);
}

/** @type {(id: string, signal: AbortSignal) => Promise<unknown>} */
export const recordOf = (id, signal) => lookBack(id, (backend, own) => backend.record(id, own), signal);
