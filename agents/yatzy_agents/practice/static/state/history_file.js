// The player's games, drills and lessons as one file, to be loaded in another browser.
import { allGames, prefer, preferences, read, remember, write } from "./saved.js";

/** @import { Copy, Entry, State, Visit } from "./types.js" */
/** @typedef {Entry & { copy?: Copy | null }} Stored */
/** @typedef {(value: unknown) => boolean} Check */

const FORMAT = "yatzy-history";
const VERSION = 2; // in version 1, no game names its rules
export const MOST_BYTES = 16 * 2 ** 20;

/** @type {Check} */
const isNumber = (value) => Number.isFinite(value);
/** @type {Check} */
const isFlag = (value) => typeof value === "boolean";
/** @type {(pattern: RegExp) => Check} */
const text = (pattern) => (value) => typeof value === "string" && pattern.test(value);
/** @type {(check: Check) => Check} */
const maybe = (check) => (value) => value == null || check(value);
/** @type {(check: Check) => Check} */
const listOf = (check) => (value) => Array.isArray(value) && value.every(check);
/** @type {(fields: Record<string, Check>) => Check} */
const shaped = (fields) => (value) => typeof value === "object" && value !== null && Object.entries(fields).every(([key, check]) => check(Object(value)[key]));
/** @type {(check: Check, keys: string) => Record<string, Check>} */
const optional = (check, keys) => Object.fromEntries(keys.split(" ").map((key) => [key, maybe(check)]));

const isId = text(/^[\w-]{1,200}$/);
const isName = text(/^[^\p{Cc}\u2028-\u202e\u2066-\u206f]{0,40}$/u);
const isEnding = text(/^(resigned|abandoned|cancelled)$/);

/**
 * All that the file holds of a game.
 * @param {State} state
 */
function fieldsOf({ site }) {
  const isLevel = text(new RegExp(`^(${Object.keys(site.means).join("|")})$`));
  return {
    id: isId,
    began: isNumber,
    ...optional(isId, "token rematch rules"),
    ...optional(isNumber, "visited seat strength round revision step outcome own other takeBacks"),
    ...optional(isFlag, "myTurn matched device"),
    friend: maybe(isName),
    level: maybe(isLevel),
    status: maybe(text(/^(waiting|playing|finished)$/)),
    ending: maybe(isEnding),
    offer: maybe(shaped({ number: isNumber, by: isNumber, state: text(/^(open|accepted|declined|withdrawn)$/) })),
    result: maybe(shaped({ own: isNumber, other: isNumber, lost: maybe(isNumber) })),
    drills: maybe(listOf(shaped({ step: isNumber, right: isNumber, due: isNumber }))),
    copy: maybe(shaped({
      level: isLevel, strength: maybe(isNumber), revision: isNumber, takeBacks: isNumber, ending: maybe(isEnding),
      names: listOf(isName), dice: listOf(isNumber), steps: listOf(text(/^[01] [1-6]{5} \d+ \d+$/)), advised: shaped({}),
    })),
  };
}

/** @type {(state: State, games: Stored[]) => Stored[]} */
function trimmed(state, games) {
  const keys = Object.keys(fieldsOf(state));
  return games.map((game) => {
    const kept = Object.entries(game).filter(([key, value]) => keys.includes(key) && !(key === "drills" && value === null));
    return /** @type {Stored} */ ({ ...Object.fromEntries(kept), copy: game.copy && { ...game.copy, device: undefined, epoch: undefined } });
  });
}

/** @param {State} state */
export function historyOf(state) {
  const games = allGames(state).map((entry) => ({ ...entry, copy: read(state, "copy", entry.id) ?? null }));
  return { format: FORMAT, version: VERSION, games: trimmed(state, games), lessons: preferences(state).done };
}

/**
 * Of two states of a game, the one that has gone further stays, with each drill's latest answer.
 * If the other has moves that it lacks, that one stays too, as a game of its own on the device.
 * @param {State} state
 * @param {Stored} loaded
 * @returns {boolean} whether a game was added
 */
function merge(state, loaded) {
  const entry = read(state, "game", loaded.id);
  /** @type {Stored | undefined} */
  const own = entry && { ...entry, copy: read(state, "copy", loaded.id) };
  if (own?.token && loaded.token && own.token !== loaded.token) return false; // the friend's seat
  const lead = Number(loaded.device ?? false) - Number(own?.device ?? false) || (loaded.revision ?? 0) - (own?.revision ?? 0);
  const [behind, { copy, ...ahead }] = !own || lead > 0 ? [own, loaded] : [loaded, own];
  const isApart = Boolean(ahead.device && copy && behind?.copy?.steps.some((step, place) => step !== copy.steps[place]));
  const same = lead || isApart ? undefined : behind;
  const drills = ahead.drills?.map((drill) => same?.drills?.find(({ step, due }) => step === drill.step && due > drill.due) ?? drill);
  const kept = copy ?? same?.copy;
  if (kept) write(state, "copy", ahead.id, { ...kept, device: ahead.device, epoch: own?.epoch });
  if (lead > 0) write(state, "view", ahead.id, undefined);
  remember(state, ahead.id, { result: same?.result, ...ahead, drills: drills ?? same?.drills });
  return behind && isApart ? merge(state, { ...behind, id: `${behind.id}-${behind.revision}`, device: true, epoch: undefined }) : !own;
}

/**
 * Nothing is saved unless the whole file is sound.
 * @param {State} state
 * @param {{ format?: unknown, version: number, games: Stored[], lessons: string[] } | null} data
 * @returns {Visit["outcome"]}
 */
export function loadHistory(state, data) {
  if (data?.format !== FORMAT) return { key: "error.no_history" };
  if (data.version > VERSION) return { key: "error.later_history" };
  if (!shaped({ games: listOf(shaped(fieldsOf(state))), lessons: listOf(isId) })(data)) return { key: "error.damaged_history" };
  const added = trimmed(state, data.games).filter((game) => merge(state, game)).length;
  prefer(state, { done: [...new Set([...preferences(state).done, ...data.lessons])] });
  return { key: "loaded", values: { count: data.games.length, added } };
}
