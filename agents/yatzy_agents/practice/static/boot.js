// Part of index.html. A browser never asks again for a script that was lost, so this loads the
// page anew. The scripts that did arrive then come from the cache.
{
  const MOST_TRIES = 3;
  const SILENCE_MS = 6000;
  const isBooting = () => document.getElementById("boot") !== null;

  const tryAgain = async () => {
    document.getElementById("boot-trouble")?.classList.remove("unseen");
    document.getElementById("boot-again")?.addEventListener("click", () => location.reload());
    const boots = history.state?.boots ?? 0;
    // With no server, a reload would put the browser's own error in this page's place.
    const isUp = boots < MOST_TRIES && (await fetch(location.pathname, { cache: "no-store" }).then(({ ok }) => ok, () => false));
    if (!isUp || !isBooting()) return;
    history.replaceState({ ...history.state, boots: boots + 1 }, "");
    location.reload();
  };

  addEventListener("error", ({ target }) => target instanceof HTMLScriptElement && tryAgain(), true);
  let arrived = 0;
  const watch = setInterval(() => {
    const count = performance.getEntriesByType("resource").filter(({ name }) => name.endsWith(".js")).length;
    if (!isBooting()) clearInterval(watch);
    else if (count === arrived) tryAgain();
    arrived = count;
  }, SILENCE_MS);
}
