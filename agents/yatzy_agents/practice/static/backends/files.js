// Fetches the release's data: the lessons, and the robot's tables.
import { Refusal } from "./refusals.js";

/** @import { Browser } from "./types.js" */
/** @typedef {ReturnType<typeof openFiles>} Files */

const SILENCE_MS = 15_000;
const RETRY_MS = 2000;

/**
 * It gives up on a link that falls silent, and never on one that is only slow.
 * @param {Browser} browser
 * @param {string} name
 */
async function download(browser, name) {
  const request = new AbortController();
  const watch = () => browser.after(SILENCE_MS, () => request.abort());
  let cancel = watch();
  try {
    const { status, body } = await browser.fetch(browser.folder + name, { signal: request.signal });
    if (status === 404) throw new Refusal("outdated");
    if (status !== 200 || !body) throw new Error(`${name}: ${status}`);
    const [reader, decoder] = [body.getReader(), new TextDecoder()];
    let text = "";
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      text += decoder.decode(part.value, { stream: true });
      cancel();
      cancel = watch();
    }
    return JSON.parse(text);
  } finally {
    cancel();
  }
}

/**
 * Each file is fetched once, with as many tries as that takes.
 * @param {Browser} browser
 */
export function openFiles(browser) {
  /** @type {Record<string, ReturnType<typeof download>>} */
  const files = {};

  /** @param {string} name */
  async function keepTrying(name) {
    for (;;) {
      try {
        return await download(browser, name);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        await new Promise((done) => browser.after(RETRY_MS, () => done(null)));
      }
    }
  }

  return (/** @type {string} */ name) => (files[name] ??= keepTrying(name));
}
