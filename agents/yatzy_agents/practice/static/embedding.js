// In an iframe, posts each game that ends to the page around it, if the site names its origin.
import { guarded } from "./api.js";
import { recordOf } from "./backends/backend.js";
import { site } from "./site.js";
import { allGames, amend, GAMES_CHANGED, seatIn } from "./storage.js";

export const isEmbedded = window.parent !== window && site.origins.length > 0;

/** @type {Set<string>} */
const begun = new Set();

/** @param {import("./backends/types.js").Entry} entry */
async function post({ id, seat }) {
  begun.add(id);
  const record = await recordOf(id, new AbortController().signal);
  if (!seatIn(id)?.toPost) return; // another tab was quicker
  amend(id, { toPost: false });
  // The browser delivers only the one whose origin is the parent's.
  for (const origin of site.origins) window.parent.postMessage({ type: "yatzy-game", id, seat, record }, origin);
}

export function postFinishedGames() {
  const postDue = () => {
    for (const entry of allGames()) if (entry.toPost && !begun.has(entry.id)) guarded(() => post(entry), () => {});
  };
  addEventListener(GAMES_CHANGED, postDue);
  postDue();
}
