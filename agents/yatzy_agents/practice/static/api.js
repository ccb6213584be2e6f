// Talks to the server. Paths are relative, so the page works under any prefix of a proxy.
import { pause } from "./dom.js";
import { t } from "./language.js";
import { patiently, trouble, troubleOver } from "./notices.js";
import { seatIn } from "./storage.js";

const RETRY_MS = 1000;
const TIMEOUT_SECONDS = 15;
const WAIT_SECONDS = 50; // for which the server holds a request, until the game changes

export class Refusal extends Error {
  constructor(code) {
    super(t(`error.${code}`) ?? t("error.other"));
    this.code = code;
  }
}

async function send(path, { body, token, signal, wait = 0 }) {
  const request = new AbortController();
  const abort = () => request.abort();
  const timer = setTimeout(abort, 1000 * (TIMEOUT_SECONDS + wait));
  signal?.addEventListener("abort", abort);
  let response, data;
  try {
    response = await fetch(`api/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body),
      cache: "no-store", // or two tabs that wait alike would queue
      signal: request.signal,
    });
    data = response.status === 204 ? null : await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new Refusal("offline");
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  signal?.throwIfAborted();
  if (response.ok) return data;
  throw new Refusal(response.status >= 500 ? "offline" : data.code);
}

export const call = (path, options = {}) => (options.wait ? send(path, options) : patiently(send(path, options)));

/** For a request that is safe to repeat: it is repeated until the server answers. */
export async function insist(path, options) {
  for (let tries = 0; ; tries++) {
    options.signal.throwIfAborted();
    try {
      // A retry does not wait, so that the banner goes as soon as the server is back.
      const data = await call(options.wait && !tries ? `${path}&wait=${options.wait}` : path, options);
      troubleOver(t("reconnecting"));
      return data;
    } catch (error) {
      if (!["offline", "rate_limit", "busy"].includes(error.code)) throw error;
      trouble(t("reconnecting"));
      await pause(RETRY_MS);
    }
  }
}

export const inGame = (id, path, signal, body) => insist(`games/${id}${path}`, { body, signal, token: seatIn(id)?.token });

/** The game once it differs from this one. */
export async function changeOf({ id, revision, presence }, signal) {
  const path = `games/${id}?known=${revision}&presence=${presence ?? ""}`;
  for (;;) {
    const game = await insist(path, { signal, token: seatIn(id)?.token, wait: WAIT_SECONDS });
    if (game) return game;
    await pause(100);
  }
}

/** Runs a step of the page, and shows its refusal if it meets one. */
export async function guarded(work, show = (error) => trouble(error.message)) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Refusal) show(error);
    else if (error.name !== "AbortError") throw error;
  }
}
