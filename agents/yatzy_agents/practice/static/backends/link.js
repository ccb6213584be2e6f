// Sends requests to the server, and keeps the store's word on whether it can be reached.
import { allGames } from "../state/saved.js";
import { noteLink } from "../state/visits.js";
import { codeOf, PASSING, Refusal } from "./refusals.js";

/** @import { Store } from "../state/store.js" */
/** @import { Browser } from "./types.js" */
/**
 * The server holds a request for up to `wait` seconds.
 * @typedef {{ body?: object, token?: string, signal?: AbortSignal, wait?: number }} Options
 */
/** @typedef {ReturnType<typeof openLink>} Link */

const PATIENCE_MS = 2000; // for a quick question, on a link that has not been slower than this
const TIMEOUT_MS = 15_000;
const GRACE_MS = 4000; // beyond the time for which the server holds a request
const PROBE_TIMEOUT_MS = 8000;
const RETRY_MS = 1000;
const MOST_RETRY_MS = 5000;

/**
 * @param {Store} store
 * @param {Browser} browser
 */
export function openLink({ state, change }, browser) {
  /** @type {Set<AbortController>} */
  const calls = new Set();
  let [patience, failures, losses, isProbing] = [PATIENCE_MS, 0, 0, false];
  let cancelRetry = () => {};

  /**
   * Paths are relative, so that the page works under any prefix of a proxy.
   * @param {string} path
   * @param {Options} options
   * @param {AbortController} request
   * @param {number} timeout
   */
  async function send(path, { body, token }, request, timeout) {
    const cancelTimeout = browser.after(timeout, () => request.abort());
    const reply = await browser
      .fetch(`api/v1/${path}`, {
        method: body ? "POST" : "GET",
        headers: { "content-type": "application/json", prefer: "transcript", ...(token && { authorization: `Bearer ${token}` }) },
        body: body && JSON.stringify(body),
        cache: "no-store",
        signal: request.signal,
      })
      // A 500 is the server's own fault in this one request. Above that, a proxy or the server says that it is out of service.
      .then(async (response) => response.status <= 500 && { isOk: response.ok, data: response.status < 500 ? await response.json() : null })
      .catch(() => undefined);
    cancelTimeout();
    if (!reply) throw new Refusal("offline");
    if (state.isLost) change(noteLink, false);
    if (!reply.isOk) throw new Refusal(reply.data?.code ?? "other");
    return reply.data;
  }

  /** Whatever is under way ends now, so that nothing is done later, when the player may no longer mean it. */
  function lose() {
    losses++;
    for (const request of calls) request.abort();
    change(noteLink, true);
    cancelRetry();
    cancelRetry = browser.after(Math.min(RETRY_MS * ++failures, MOST_RETRY_MS), probe);
  }

  /** Asks a quick question, and does so again until it is answered. It names a game, so that the database must answer too. */
  async function probe() {
    if (isProbing || !state.site.hasServer) return;
    isProbing = true;
    const games = allGames(state).filter((entry) => entry.token).slice(-1).map(({ id, token, revision }) => ({ id, token, known: revision }));
    const [asked, cancelLoss] = [browser.now(), browser.after(patience, lose)];
    const code = await send("changes", { body: { games } }, new AbortController(), PROBE_TIMEOUT_MS).then(() => "", codeOf);
    cancelLoss();
    isProbing = false;
    if (code === "offline") return lose();
    cancelRetry();
    failures = 0;
    patience = Math.max(PATIENCE_MS, 2 * (browser.now() - asked));
  }

  /** @type {(path: string, options: Options) => ReturnType<typeof send>} */
  async function attempt(path, options) {
    const { signal, wait } = options;
    const request = new AbortController();
    const abort = () => request.abort();
    const cancelProbe = browser.after(wait ? 1000 * wait + GRACE_MS : patience, probe); // a review may take long, so a slow reply alone proves nothing
    calls.add(request);
    signal?.addEventListener("abort", abort);
    try {
      return await send(path, options, request, wait ? 1000 * wait + GRACE_MS : TIMEOUT_MS);
    } finally {
      cancelProbe();
      calls.delete(request);
      signal?.removeEventListener("abort", abort);
    }
  }

  /**
   * Every request is safe to repeat, so one lost reply costs only a second try.
   * @type {(path: string, options: Options) => ReturnType<typeof send>}
   */
  async function call(path, options) {
    if (!state.site.hasServer) throw new Refusal("no_server");
    const before = losses;
    const isOver = () => options.signal?.aborted || losses !== before;
    for (let tries = 1; ; tries++) {
      if (isOver()) throw new Refusal("offline");
      try {
        return await attempt(path, options);
      } catch (error) {
        const code = codeOf(error);
        if (code === "offline" && tries > 1 && !isOver()) lose();
        if (tries > 1 || !PASSING.includes(code)) throw error;
        if (code !== "offline") await new Promise((done) => browser.after(RETRY_MS, () => done(null)));
      }
    }
  }

  return { call, probe };
}
