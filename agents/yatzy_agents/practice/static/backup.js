// The player's games, drills and lessons as one file, to be loaded in another browser.
import { guarded, Refusal } from "./api.js";
import { button, h } from "./dom.js";
import { t } from "./language.js";
import { site } from "./site.js";
import { allGames, copyOf, keepCopy, prefer, preferences, remember, seatIn } from "./storage.js";

/** @typedef {import("./backends/types.js").Entry & { copy?: import("./backends/types.js").Copy | null }} Stored */
/** @typedef {(value: unknown) => boolean} Check */

const FORMAT = "yatzy-history";
const VERSION = 1;
const MOST_BYTES = 16 * 2 ** 20;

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
const isLevel = text(new RegExp(`^(${Object.keys(site.means).join("|")})$`));
const isEnding = text(/^(resigned|abandoned|cancelled)$/);

/** All that the file holds of a game. */
const GAME = {
  id: isId,
  began: isNumber,
  ...optional(isId, "token rematch"),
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
const isHistory = shaped({ games: listOf(shaped(GAME)), lessons: listOf(isId) });

/**
 * @param {Stored} game
 * @returns {Stored}
 */
const trimmed = (game) => /** @type {Stored} */ (Object.fromEntries(Object.entries(game).filter(([key]) => Object.hasOwn(GAME, key))));

/**
 * @param {string} name
 * @param {unknown} data
 */
export function saveJson(name, data) {
  const href = URL.createObjectURL(new Blob([JSON.stringify(data)], { type: "application/json" }));
  /** @type {HTMLElement} */ (h("a", { href, download: name })).click();
}

function download() {
  const games = allGames().map((entry) => trimmed({ ...entry, copy: copyOf(entry.id) }));
  saveJson("yatzy-history.json", { format: FORMAT, version: VERSION, games, lessons: preferences().done });
}

/**
 * Of two states of a game, the one that has gone further stays, with each drill's latest answer.
 * If the other has moves that it lacks, that one stays too, as a game of its own on the device.
 * @param {Stored} loaded
 * @returns {boolean} whether a game was added
 */
function merge(loaded) {
  /** @type {Stored | null} */
  const own = seatIn(loaded.id) && { ...seatIn(loaded.id), copy: copyOf(loaded.id) };
  if (own?.token && loaded.token && own.token !== loaded.token) return false; // the friend's seat
  const lead = Number(loaded.device ?? false) - Number(own?.device ?? false) || (loaded.revision ?? 0) - (own?.revision ?? 0);
  const [behind, { copy, ...ahead }] = !own || lead > 0 ? [own, loaded] : [loaded, own];
  const isApart = Boolean(ahead.device && copy && behind?.copy?.steps.some((step, place) => step !== copy.steps[place]));
  const same = lead || isApart ? null : behind;
  const drills = ahead.drills?.map((drill) => same?.drills?.find(({ step, due }) => step === drill.step && due > drill.due) ?? drill);
  if (copy ?? same?.copy) keepCopy(ahead.id, copy ?? same?.copy);
  remember(ahead.id, { result: same?.result, ...ahead, drills: drills ?? same?.drills });
  return behind && isApart ? merge({ ...behind, id: `${behind.id}-${behind.revision}`, device: true }) : !own;
}

/**
 * Nothing is stored unless the whole file is sound.
 * @param {File} file
 */
async function load(file) {
  if (file.size > MOST_BYTES) throw new Refusal("history_too_large");
  const data = await new Response(file).json().catch(() => null);
  if (data?.format !== FORMAT) throw new Refusal("no_history");
  if (data.version > VERSION) throw new Refusal("later_history");
  if (!isHistory(data)) throw new Refusal("damaged_history");
  const added = data.games.map(trimmed).filter(merge).length;
  prefer({ done: [...new Set([...preferences().done, ...data.lessons])] });
  return t("loaded", { count: data.games.length, added });
}

export function backupPanel() {
  const outcome = h("p", { id: "load-outcome", class: "outcome", role: "status" });
  const picker = /** @type {HTMLInputElement} */ (h("input", { id: "history-file", type: "file", accept: ".json,application/json", hidden: true }));
  /** @param {string} words */
  const say = (words) => {
    outcome.textContent = words;
    picker.value = "";
  };
  picker.addEventListener("change", () => {
    const file = picker.files?.[0];
    if (file) guarded(async () => say(await load(file)), (error) => say(error.message));
  });
  return h("section", { class: "panel" },
    h("h2", {}, t("backup")),
    h("p", { class: "quiet" }, t("backupText"), site.hasServer && ` ${t("backupSeats")}`),
    h("div", { class: "actions" }, button("save-history", t("saveHistory"), download), button("load-history", t("loadHistory"), () => picker.click())),
    picker,
    outcome);
}
