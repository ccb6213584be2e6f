// Has the service worker keep the page, and moves on to a new release once that is kept.
const RETRY_MS = 30_000;
let isOutdated = false;

/** Then the next change of screen loads the page anew. Its place and games are all stored. */
export const hasNewRelease = () => isOutdated;

/** @param {() => boolean} isIdle if so, it moves on at once, before a game begins under rules that have changed */
export function keepPage(isIdle) {
  const workers = navigator.serviceWorker;
  if (!workers) return;
  let isKept = Boolean(workers.controller);
  workers.addEventListener("controllerchange", () => {
    isOutdated = isKept;
    isKept = true;
    if (isOutdated && isIdle()) location.reload();
  });
  const register = () => {
    workers.controller?.postMessage("mend"); // its copy may have been cleared
    workers.register("worker.js").then((registration) => registration?.update()).catch(() => {});
  };
  register();
  setInterval(() => isKept || register(), RETRY_MS);
  addEventListener("online", register);
  addEventListener("visibilitychange", () => document.hidden || register());
}
