// Talks to the server. Paths are relative, so the page works under any prefix of a proxy.
import { pause, trouble } from "./dom.js";
import { t } from "./language.js";
import { remember, seatIn } from "./storage.js";

const RETRY_MS = 1000;
const TIMEOUT_MS = 15000;

export class Refusal extends Error {
  constructor(code) {
    super(t(`error.${code}`) ?? t("error.other"));
    this.code = code;
  }
}

async function call(path, { body, token } = {}) {
  let response, data;
  try {
    response = await fetch(`api/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout?.(TIMEOUT_MS),
    });
    data = response.status === 204 ? null : await response.json();
  } catch {
    throw new Refusal("offline");
  }
  if (response.ok) return data;
  throw new Refusal(response.status >= 500 ? "offline" : data.code);
}

/** Takes a seat, and remembers its token. Returns the game's id. */
export async function sit(path, body) {
  const { token, game } = await call(path, { body });
  remember(game.id, { token, level: game.level });
  return game.id;
}

/** A request about one's own game. Each is safe to repeat, so it is, until the server answers. */
export async function inGame(id, path, signal, body) {
  for (;;) {
    signal.throwIfAborted();
    try {
      const data = await call(`games/${id}${path}`, { body, token: seatIn(id)?.token });
      signal.throwIfAborted();
      trouble();
      return data;
    } catch (error) {
      if (!["offline", "rate_limit"].includes(error.code)) throw error;
      if (!signal.aborted) trouble(t("reconnecting"));
      await pause(RETRY_MS);
    }
  }
}

/** Runs a step of the page, and shows its refusal if it meets one. */
export async function guarded(work) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Refusal) trouble(error.message);
    else if (error.name !== "AbortError") throw error;
  }
}
