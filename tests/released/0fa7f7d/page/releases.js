// Has the service worker keep the page, and moves on to a new release once that is kept.
const RETRY_MS = 30_000;
let isOutdated = false;

/** Then the next change of screen loads the page anew. Its place and games are all stored. */
export const hasNewRelease = () => isOutdated;

export function keepPage() {
  const workers = navigator.serviceWorker;
  if (!workers) return;
  let isKept = Boolean(workers.controller);
  workers.addEventListener("controllerchange", () => {
    isOutdated = isKept;
    isKept = true;
  });
  const register = () => workers.register("worker.js").then((registration) => registration?.update()).catch(() => {});
  register();
  setInterval(() => isKept || register(), RETRY_MS);
  addEventListener("visibilitychange", () => document.hidden || register());
}
