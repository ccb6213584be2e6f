// Part of index.html. A browser never asks again for a script that was lost, so this loads the
// page anew. The scripts that did arrive then come from the cache. It also tells a browser that is
// too old for the other scripts, and so has only syntax that such a browser knows.
{
  const MOST_TRIES = 3;
  const SILENCE_MS = 6000;
  const isBooting = () => document.getElementById("boot") !== null;
  const isTooOld = typeof HTMLDialogElement !== "function" || typeof [].at !== "function";
  document.documentElement.className = isTooOld ? "too-old" : "";

  const tryAgain = async () => {
    if (isTooOld) return;
    document.documentElement.className = "incomplete";
    const { boots = 0 } = Object(history.state);
    // With no server, a reload would put the browser's own error in this page's place.
    const isUp = boots < MOST_TRIES && (await fetch(location.pathname, { cache: "no-store" }).then(({ ok }) => ok, () => false));
    if (!isUp || !isBooting()) return;
    history.replaceState({ ...history.state, boots: boots + 1 }, "");
    location.reload();
  };

  addEventListener("click", ({ target }) => target instanceof Element && target.closest("#boot-again") && location.reload());
  addEventListener("error", ({ target }) => target instanceof HTMLScriptElement && tryAgain(), true);
  let arrived = 0;
  const watch = setInterval(() => {
    const count = performance.getEntriesByType("resource").filter(({ name }) => name.endsWith(".js")).length;
    if (!isBooting()) clearInterval(watch);
    else if (count === arrived) tryAgain();
    arrived = count;
  }, SILENCE_MS);
}
