// Talks to the server. Paths are relative, so the page works under any prefix of a proxy.
import { noteReply, watched } from "./connection.js";
import { pause } from "./dom.js";
import { t } from "./language.js";
import { patiently, trouble, troubleOver } from "./notices.js";
import { site } from "./site.js";

const RETRY_MS = 1000;
const TIMEOUT_SECONDS = 15;

export class Refusal extends Error {
  constructor(code) {
    super(t(`error.${code}`) ?? t("error.other"));
    this.code = code;
  }
}

async function send(path, { body, token, signal, seconds = TIMEOUT_SECONDS }) {
  signal?.throwIfAborted();
  if (!site.hasServer) throw new Refusal("no_server");
  const request = new AbortController();
  const abort = () => request.abort();
  const timer = setTimeout(abort, 1000 * seconds);
  signal?.addEventListener("abort", abort);
  let response, data;
  try {
    response = await fetch(`api/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", prefer: "transcript", ...(token && { authorization: `Bearer ${token}` }) },
      body: body && JSON.stringify(body),
      cache: "no-store", // or two tabs that wait alike would queue
      signal: request.signal,
    });
    data = response.status === 204 ? null : await response.json();
  } catch {
    signal?.throwIfAborted();
    noteReply(false);
    throw new Refusal("offline");
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
  signal?.throwIfAborted();
  noteReply(response.status < 500);
  if (response.status < 500) troubleOver(t("reconnecting"));
  if (response.ok) return data;
  throw new Refusal(response.status >= 500 ? "offline" : data.code);
}

export const call = (path, options = {}) => (options.isQuiet ? send(path, options) : patiently(watched(send(path, options))));

/** For a request that is safe to repeat: it is repeated until the server answers. */
export async function insist(path, options) {
  for (;;) {
    try {
      return await call(path, options);
    } catch (error) {
      if (!["offline", "rate_limit", "busy"].includes(error.code)) throw error;
      trouble(t("reconnecting"));
      await pause(RETRY_MS);
    }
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
