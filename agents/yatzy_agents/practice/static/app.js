// Puts the store and its backends together. Nothing here knows the DOM: main.js joins it to a browser.
import { actionsOn } from "./actions.js";
import { openDevice } from "./backends/device.js";
import { openFiles } from "./backends/files.js";
import { followRooms } from "./backends/following.js";
import { openLink } from "./backends/link.js";
import { supplyNeeds } from "./backends/loading.js";
import { openServer } from "./backends/server.js";
import { openStorage } from "./backends/storage.js";
import { prefer } from "./state/saved.js";
import { createStore } from "./state/store.js";
import { noteHidden, replace } from "./state/visits.js";

/** @import { Browser } from "./backends/types.js" */
/** @import { Site, Tab } from "./state/types.js" */

const TICK_MS = 1000;

/**
 * @param {Site} site
 * @param {Tab} tab
 * @param {Browser} browser
 * @param {{ hash: string, from: string, language: string | null }} address
 */
export function openApp(site, tab, browser, { hash, from, language }) {
  const store = createStore(site, tab, browser.now);
  const { state, change, subscribe } = store;
  const [link, files] = [openLink(store, browser), openFiles(browser)];
  const backends = { server: openServer(store, link), device: openDevice(store, files), files, browser };
  const readStorage = openStorage(store, browser);
  supplyNeeds(store, backends);
  followRooms(store, link);

  // Time is a change like any other.
  let cancelTick = () => {};
  subscribe(() => {
    cancelTick();
    cancelTick = browser.after(Math.min((state.visit.scenes[0]?.until ?? Infinity) - state.now, TICK_MS), () => change(() => {}));
  });

  readStorage();
  if (language && Object.keys(site.languages).includes(language)) change(prefer, { language });
  change(replace, hash, { from });
  link.probe();

  return {
    store,
    act: actionsOn(store, backends),
    onStorage: readStorage,
    onNetworkChange: link.probe,
    onClose: () => change(() => Object.assign(state.tab, { isClosed: true })),

    /**
     * A tab that was frozen has missed what the others saved.
     * @param {boolean} isHidden
     */
    onVisibility(isHidden) {
      readStorage();
      change(noteHidden, isHidden);
      if (!isHidden) link.probe();
    },
  };
}
