// The page's words and numbers, in the player's language. Each language is a file in languages/.
import { preferences } from "../state/saved.js";

/** @import { Language, Move, Position, State } from "../state/types.js" */
/** @typedef {ReturnType<typeof wordsIn>} Words */

const LONGEST_NAME = 14; // letters, within a sentence

/**
 * @param {string} tag
 * @param {Language} language
 */
function wordsIn(tag, { locale, zero, between, direction, words }) {
  /** @param {Intl.NumberFormatOptions} options */
  const format = (options) => new Intl.NumberFormat(locale, { maximumFractionDigits: 1, useGrouping: false, ...options }).format;
  const [plain, signed, padded, share] = [format({}), format({ signDisplay: "exceptZero" }), format({ minimumIntegerDigits: 2 }), format({ style: "percent" })];
  /**
   * A language spells its zero out if the digit is only a dot.
   * @type {(value: number, digits?: typeof plain) => string}
   */
  const number = (value, digits = plain) => (Math.abs(value) < 0.05 ? zero : digits(value));

  /**
   * Fills in `{name}`. For `{name|one|many}` it takes the word that goes with that number.
   * @type {(key: string, values?: Record<string, string | number | undefined>) => string}
   */
  const t = (key, values = {}) =>
    (words[key] ?? (key.startsWith("error.") ? words["error.other"] : "")).replace(/\{(\w+)(?:\|(.*?)\|(.*?))?\}/g, (_, name, one, many) => {
      const value = values[name];
      if (one !== undefined) return plain(Number(value)) === plain(1) ? one : many;
      return typeof value === "number" ? number(value) : String(value);
    });

  /** @param {number[]} faces */
  const dice = (faces) => faces.map((face) => number(face)).join(between);
  /** @param {string} name */
  const box = (name) => t(`box.${name}`);
  /** @param {{ level?: string | null, strength?: number | null }} game */
  const strength = (game) => (game.strength ? t("strengthOf", { strength: game.strength }) : t(`level.${game.level}`));

  /**
   * A name for a sentence. It is isolated, so that its direction cannot disturb the words around it.
   * @param {string | undefined} name
   */
  function friend(name) {
    const letters = [...(name || t("friend"))];
    return `\u2068${letters.slice(0, LONGEST_NAME).join("")}${letters.length > LONGEST_NAME ? "…" : ""}\u2069`;
  }

  /** @type {(game: Position, seat: number) => string} */
  const wholeName = (game, seat) => (seat === game.seat ? t("you") : game.level ? t("robot") : game.names?.[seat] || t("friend"));

  return Object.assign(t, {
    tag, direction, number, dice, box, strength, friend, wholeName,
    /** @param {Position} game */
    other: (game) => (game.level ? t("robot") : friend(game.names?.[1 - game.seat])),
    /** @param {number} value */
    signed: (value) => number(value, signed),
    /** @param {number} seconds */
    time: (seconds) => `${plain(Math.floor(seconds / 60))}:${padded(Math.floor(seconds % 60))}`,
    date: new Intl.DateTimeFormat(locale, { month: "short", day: "numeric" }).format,
    /** @param {Parameters<typeof strength>[0]} game */
    robot: (game) => t("robotAt", { level: strength(game) }),
    /** @param {Move} move */
    move: (move) => (move.keep ? t(move.keep.length ? "move.keep" : "move.rollAll", { dice: dice(move.keep) }) : t("move.score", { box: box(move.score) })),
    /**
     * What a score brings. A bonus is named apart from its box.
     * @type {(name: string, points: number, gain: number) => string}
     */
    score: (name, points, gain) => t(gain === points ? "inBox" : "inBoxBonus", { box: box(name), points, bonus: gain - points }),

    /**
     * A chance that is not quite sure never reads as sure.
     * @param {number} chance
     */
    percent(chance = 0) {
      if (chance > 1e-9 && chance < 0.001) return t("under", { chance: share(0.001) });
      if (chance > 0.999 && chance < 1 - 1e-9) return t("over", { chance: share(0.999) });
      return chance < 0.001 && zero !== plain(0) ? zero : share(chance);
    },
  });
}

/** @type {Map<Language, Words>} */
const made = new Map();

/**
 * The language is the player's, the site's, the browser's, or else English.
 * @param {State} state
 */
export function wordsOf(state) {
  const { languages, language } = state.site;
  const browsers = state.tab.languages.map((each) => each.split("-")[0]).filter((each) => each !== "en");
  const tag = [preferences(state).language, language, ...browsers].find((each) => Object.keys(languages).includes(String(each))) ?? "en";
  const words = made.get(languages[tag]) ?? wordsIn(tag, languages[tag]);
  made.set(languages[tag], words);
  return words;
}
