// What the state says of the player's games.
import { hasSitesRules, rulesOf } from "./rules.js";
import { allGames, compare, read } from "./saved.js";

/** @import { About, Entry, Opponent, Site, State } from "./types.js" */

export const DAY_MS = 24 * 3600 * 1000;
const REMATCH_MS = 7 * DAY_MS; // for which a finished room is followed

/** @param {Entry} entry */
export const isOver = (entry) => entry.status === "finished" || Boolean(entry.result);

/** @param {Entry} entry */
export const countsForProgress = (entry) => Boolean(entry.result) && entry.result?.lost !== null && !entry.takeBacks;

/** @param {State} state */
export const underWay = (state) => allGames(state).filter((entry) => !isOver(entry) && !entry.missing && !isStranded(state, entry.id));

/** @type {(state: State, entry: Entry) => boolean} */
export const mayBeRematched = ({ now }, entry) => !entry.level && !entry.rematch && now < (entry.visited ?? entry.began) + REMATCH_MS;

/** @param {State} state */
export const isOnline = (state) => state.site.hasServer && !state.isLost;

/**
 * Whether the device's word on the game is the truth. A table with no server takes over what it can.
 * @type {(state: State, id: string) => boolean}
 */
export const isOnDevice = (state, id) => Boolean(read(state, "game", id)?.device || (!state.site.hasServer && read(state, "copy", id)));

/** @type {(state: State, id: string) => boolean} */
export const hasRobotFor = (state, id) => hasSitesRules(state, id) || state.site.otherRules.includes(rulesOf(state, id));

/**
 * Whether it can only be looked at, since nobody plays its rules here.
 * @type {(state: State, id: string) => boolean}
 */
export const isStranded = (state, id) => isOnDevice(state, id) && !hasRobotFor(state, id);

/**
 * Whether the browser has that part of a game, as late as it knows the game to be.
 * @type {(state: State, kind: "view" | "copy", id: string) => boolean}
 */
export function isCurrent(state, kind, id) {
  const [entry, part] = [read(state, "game", id), read(state, kind, id)];
  return Boolean(entry && part) && Number(part?.revision) >= (entry?.revision ?? 0) && (part?.epoch ?? 0) >= (entry?.epoch ?? 0);
}

/**
 * Who can tell of a game now, if anyone. The device stands in for the server, from its copy.
 * @type {(state: State, id: string) => "server" | "device" | null}
 */
export function sourceOf(state, id) {
  const isOwn = isOnDevice(state, id);
  if (!isOwn && isOnline(state) && !read(state, "game", id)?.missing) return "server";
  return (isOwn || isCurrent(state, "copy", id)) && hasRobotFor(state, id) ? "device" : null;
}

/**
 * The game that the address shows, if the browser has it.
 * @param {State} state
 */
export function shownGame(state) {
  const { screen, id } = state.visit;
  return ["game", "review"].includes(screen) && read(state, "game", id) ? read(state, "view", id) : undefined;
}

/** @type {(state: State, id: string) => boolean} */
export const isLocked = (state, id) => (isOnDevice(state, id) ? !hasRobotFor(state, id) : state.isLost);

/**
 * Whether an action awaits its reply. News of the game from elsewhere ends the wait.
 * @type {(state: State, name: string) => boolean}
 */
export const isBusy = (state, name) => name in state.sending && state.sending[name].revision === read(state, "game", name)?.revision;

/** @type {(state: State, about?: About) => boolean} */
export function holds(state, about) {
  if (!about) return true;
  const [entry, view] = [read(state, "game", about.id), read(state, "view", about.id)];
  const facts = { ...entry, presence: entry && view && compare(view, entry) >= 0 ? view.presence : null };
  return Object.entries(about).every(([key, value]) => Object(facts)[key] === value);
}

/** @type {(site: Site, mean: number) => string} */
export const nearestLevel = ({ means }, mean) =>
  Object.keys(means).reduce((a, b) => (Math.abs(means[a] - mean) <= Math.abs(means[b] - mean) ? a : b));

/**
 * What the player's decisions lost in each game that counts, oldest first.
 * @param {State} state
 */
export const losses = (state) => allGames(state).filter((entry) => countsForProgress(entry) && hasSitesRules(state, entry.id)).map((entry) => Number(entry.result?.lost));

/**
 * A site's fixed strength wins over the player's choice.
 * @param {State} state
 * @param {{ level: string, strength: number }} choice its `level` may be "match", or "custom" for its strength
 * @returns {Opponent}
 */
export function opponentOf(state, { level, strength }) {
  const { site } = state;
  /** @type {(mean: number) => Opponent} */
  const near = (mean) =>
    site.strengths ? { strength: Math.min(Math.max(Math.round(mean), site.strengths[0]), site.strengths[1]) } : { level: nearestLevel(site, mean) };
  if (site.strength) return typeof site.strength === "string" ? { level: site.strength } : { strength: site.strength };
  if (level !== "match") return level === "custom" ? near(strength) : { level };
  const recent = losses(state).slice(-site.recentGames);
  return recent.length ? near(site.means.champion - recent.reduce((sum, lost) => sum + lost) / recent.length) : { level: "beginner" };
}
