// Fetches the release's data: the lessons, and the robot's tables.
import { Refusal } from "./api.js";
import { pause } from "./dom.js";
import { patiently } from "./notices.js";

const SILENCE_MS = 15_000;
const RETRY_MS = 2000;

/** @type {Map<string, Promise<unknown>>} */
const files = new Map();

/**
 * It gives up on a link that falls silent, and never on one that is only slow.
 * @param {string} name
 */
async function download(name) {
  const request = new AbortController();
  let timer = 0;
  const noteLife = () => {
    clearTimeout(timer);
    timer = setTimeout(() => request.abort(), SILENCE_MS);
  };
  try {
    noteLife();
    const { status, body } = await fetch(new URL(`../../${name}`, import.meta.url), { signal: request.signal });
    if (status === 404) throw new Refusal("outdated");
    if (status !== 200) throw new Error(`${name}: ${status}`);
    const watch = new TransformStream({
      transform(chunk, out) {
        noteLife();
        out.enqueue(chunk);
      },
    });
    return await new Response(body?.pipeThrough(watch)).json();
  } finally {
    clearTimeout(timer);
  }
}

/** @param {string} name */
async function keepTrying(name) {
  for (;;) {
    try {
      return await download(name);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await pause(RETRY_MS);
    }
  }
}

/**
 * It is fetched once, in the background.
 * @param {string} name
 */
export function dataFile(name) {
  const file = files.get(name) ?? keepTrying(name);
  files.set(name, file);
  return file;
}

/**
 * Waits for something on behalf of a screen, which may be left meanwhile.
 * @template T
 * @param {Promise<T>} work
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
export function waitFor(work, signal) {
  signal.throwIfAborted();
  const left = new Promise((_, fail) => signal.addEventListener("abort", () => fail(signal.reason)));
  return patiently(Promise.race([work, left]));
}
