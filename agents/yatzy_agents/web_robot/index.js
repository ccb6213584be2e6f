// The package's entry. The tables are a module of their own, so that a bundler can load them late.
import { robotFrom } from "./robot.js";

/** @type {Promise<import("./index.js").Robot> | undefined} */
let loading;
/** @type {string | undefined} */
let retryAt;
let failures = 0;

/**
 * A browser may remember a failed import until the page reloads, so the next try needs a new
 * address. A bundler renames the file, so only the browser's error tells where it is.
 * @param {Error} error
 * @returns {never}
 */
function forget(error) {
  loading = undefined;
  const [, address] = /imported module: (\S+)$/.exec(error.message) ?? [];
  if (address) {
    const url = new URL(address);
    url.searchParams.set("retry", String(++failures));
    retryAt = url.href;
  }
  throw error;
}

/** @type {typeof import("./index.js").loadRobot} */
export function loadRobot() {
  loading ??= (retryAt ? import(/* @vite-ignore */ /* webpackIgnore: true */ retryAt) : import("./data.js"))
    .then((data) => robotFrom(data.default))
    .catch(forget);
  return loading;
}
