// What the state lacks for its address, and who can supply it. backends/loading.js fetches that.
import { isCurrent, isOnDevice, isOnline, isOver, shownGame, sourceOf } from "./games.js";
import { layoutOfGame, rulesOf } from "./rules.js";
import { allGames, read } from "./saved.js";
import { answerTo } from "./visits.js";

/** @import { Answers, Need, State } from "./types.js" */

const CATCH_UP_MS = 2000; // for which a player is kept waiting for news of their other games

/** @type {(kind: keyof Answers, from: Need["from"] | null | false | undefined, id?: string, part?: string | number) => Need[]} */
const need = (kind, from, id = "", part = "") => (from ? [{ kind, from, id, part: String(part) }] : []);

/**
 * Games may have gone on, or ended, while the player was away. Those that ended are reviewed one by one.
 * @param {State} state
 */
function catchingUp(state) {
  const unreviewed = allGames(state)
    .filter(({ id, status, step, drills }) => status === "finished" && step && !drills && !answerTo(state, "drills", id))
    .flatMap(({ id }) => need("drills", sourceOf(state, id), id));
  return [...need("summaries", isOnline(state) && !answerTo(state, "summaries") && "server"), ...unreviewed.slice(-1)];
}

/** @type {(state: State, since: number) => boolean} */
export const isCatchingUp = (state, since) => state.now < since + CATCH_UP_MS && catchingUp(state).length > 0;

/**
 * @param {State} state
 * @returns {Need[]}
 */
function ofScreen(state) {
  const { screen, id, part } = state.visit;
  const [entry, server] = [read(state, "game", id), isOnline(state) && /** @type {const} */ ("server")];
  if (screen === "rules") return [];
  if (screen === "learn" && id in state.site.lessons) return need("lessons", "device");
  if (!id || screen === "learn") return catchingUp(state);
  if (screen === "seat") return need("seat", server, id, part);
  if (!entry) return need("invitation", ["game", "join"].includes(screen) && server, id);
  if (["retry", "drill"].includes(screen)) return need("decision", sourceOf(state, id), id, part);
  const hasReview = screen === "review" && isOver(entry) && entry.ending !== "cancelled";
  return [
    ...need("game", isOnDevice(state, id) ? "device" : server, id),
    ...need("game", !isCurrent(state, "view", id) && sourceOf(state, id) === "device" && "device", id, "copy"),
    ...need("review", hasReview && sourceOf(state, id), id),
  ];
}

/**
 * @param {State} state
 * @returns {Need[]}
 */
export function needsOf(state) {
  const { starting, dialog, id } = state.visit;
  const isMatching = starting?.level === "match";
  const mayPlayOnDevice = !state.site.hasServer || state.isLost || shownGame(state)?.level;
  const onDevice = new Set(allGames(state).flatMap((each) => (isOnDevice(state, each.id) ? rulesOf(state, each.id) : [])));
  const all = [
    ...ofScreen(state),
    ...need("layout", !layoutOfGame(state, id) && sourceOf(state, id) === "server" && "server", id),
    ...(isMatching ? catchingUp(state) : []),
    ...need("start", starting && !(isMatching && isCatchingUp(state, starting.since)) && (isOnline(state) ? "server" : "device")),
    ...need("hint", dialog?.kind === "hint" && (isOnDevice(state, id) ? "device" : isOnline(state) && "server"), id, dialog?.about?.revision),
    ...need("robot", Boolean(mayPlayOnDevice) && "device"),
    // These are fetched ahead too, so that the service worker has them offline.
    ...state.site.otherRules.flatMap((rules) => need("robot", onDevice.has(rules) && "device", rules)),
    ...(state.tab.isEmbedded ? allGames(state).flatMap((each) => need("post", each.toPost && sourceOf(state, each.id), each.id)) : []),
  ];
  return all.filter((each) => !answerTo(state, each.kind, each.id, each.part));
}
