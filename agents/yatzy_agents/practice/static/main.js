// Joins the page to a real browser, and draws it again whenever the state has changed.
import { openApp } from "./app.js";
import { newToken } from "./backends/random.js";
import { carry, firstAddress, followAddress } from "./browser/address.js";
import { draw } from "./browser/drawing.js";
import { listenToKeys, placeTabStops } from "./browser/keys.js";
import { hasNewRelease, keepPage } from "./browser/releases.js";
import { playSounds, prepareSound } from "./browser/sound.js";
import { guardTaps, noteNew } from "./browser/taps.js";
import { pageOf } from "./screens/page.js";
import { preferences } from "./state/saved.js";

/** @type {import("./state/types.js").Site} */
const site = JSON.parse(String(document.getElementById("site")?.textContent));
const root = /** @type {HTMLElement} */ (document.getElementById("page"));

/** @type {import("./backends/types.js").Browser} */
const browser = {
  fetch: (...given) => fetch(...given),
  now: () => Date.now(),
  after(milliseconds, call) {
    const timer = setTimeout(call, milliseconds);
    return () => clearTimeout(timer);
  },
  storage: () => localStorage,
  carry: (unsaved) => carry({ unsaved }),
  carried: history.state?.unsaved ?? [],
  folder: new URL("../../", import.meta.url).href,
  persist: () => void navigator.storage?.persist?.().catch(() => {}),
  download(download, data) {
    const href = URL.createObjectURL(new Blob([JSON.stringify(data)], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download }).click();
  },
  postToParent: (message, origin) => window.parent.postMessage(message, origin),
  async copy(text) {
    [...document.querySelectorAll("input")].find(({ value }) => value === text)?.focus();
    // Plain HTTP has no clipboard, but most browsers still obey the older command.
    return (await navigator.clipboard?.writeText(text).then(() => true, () => false)) || document.execCommand("copy");
  },
  share: (url) => void navigator.share({ url }).catch(() => {}),
};

function start() {
  const app = openApp(site, {
    id: newToken(8),
    url: location.origin + location.pathname,
    languages: navigator.languages,
    isHidden: document.hidden,
    isEmbedded: window.parent !== window && site.origins.length > 0,
    canShare: "share" in navigator,
    forgets: navigator.vendor.startsWith("Apple") && !matchMedia("(display-mode: standalone)").matches,
  }, browser, firstAddress());
  const { store: { state, subscribe }, act } = app;
  const updateAddress = followAddress(app.store, hasNewRelease);
  if (browser.carried.length) browser.carry(browser.carried);

  /** @type {unknown} */
  let lastBoard;
  subscribe(() => {
    const { title, lang, dir, body } = pageOf(state, act);
    if (document.title !== title) document.title = title;
    if (document.documentElement.lang !== lang) Object.assign(document.documentElement, { lang, dir });
    const made = draw(root, body);
    updateAddress();
    placeTabStops();
    noteNew(made);
    // What is on a board when it opens has not just happened.
    const sounds = made.flatMap((each) => each.getAttribute("data-sound") ?? []).filter((name) => lastBoard === state.visit || name === "win");
    if (preferences(state).sound) playSounds(sounds);
    lastBoard = body.props.class && state.visit;
  });

  window.addEventListener("storage", ({ key }) => app.onStorage(key));
  addEventListener("pagehide", app.onClose);
  for (const name of ["online", "offline"]) addEventListener(name, app.onNetworkChange);
  document.addEventListener("visibilitychange", () => app.onVisibility(document.hidden));
  guardTaps();
  listenToKeys();
  prepareSound(() => preferences(state).sound);
  keepPage(() => !state.visit.hash && !state.visit.starting && !Object.keys(state.sending).length);
}

if (!document.documentElement.matches(".too-old")) start();
