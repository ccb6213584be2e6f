// The page's words and numbers, in the player's language. Each language is a file in languages/.
import { preferences } from "../state/saved.js";

/** @import { Language, Move, Position, Sentence, State } from "../state/types.js" */
/** @typedef {ReturnType<typeof wordsIn>} Words */

const LONGEST_NAME = 14; // letters, within a sentence
/** @type {Intl.LDMLPluralRule[]} */
const PLURALS = ["zero", "one", "two", "few", "many", "other"];

/**
 * @param {string} tag
 * @param {import("../state/types.js").Site} site
 */
function wordsIn(tag, { languages, robotsName }) {
  const { signs, zero, between, direction, words } = languages[tag];
  /** @type {(text: string, pattern?: RegExp) => string} */
  const own = (text, pattern = /[\d.%]/g) => text.replace(pattern, (sign) => signs[sign]);
  /** @param {Intl.NumberFormatOptions} options */
  function format(options) {
    const english = new Intl.NumberFormat("en", { maximumFractionDigits: 1, useGrouping: false, ...options });
    return (/** @type {number} */ value) => own(english.format(value)).replace(/^[+-]/, direction === "rtl" ? "\u200e$&" : "$&");
  }
  const [plain, signed, padded, share] = [format({}), format({ signDisplay: "exceptZero" }), format({ minimumIntegerDigits: 2 }), format({ style: "percent" })];
  const [plurals, day] = [new Intl.PluralRules(tag, { maximumFractionDigits: 1 }), new Intl.DateTimeFormat(tag, { month: "short", day: "numeric", numberingSystem: "latn" })];
  const kinds = PLURALS.filter((kind) => plurals.resolvedOptions().pluralCategories.includes(kind));
  /**
   * A language spells its zero out if the digit is only a dot.
   * @type {(value: number, digits?: typeof plain) => string}
   */
  const number = (value, digits = plain) => (Math.abs(value) < 0.05 ? zero || plain(0) : digits(value));

  /** @type {(count: number, forms: string[]) => string} */
  const formFor = (count, forms) => forms[forms.length === 2 ? Number(plain(count) !== plain(1)) : Math.min(kinds.indexOf(plurals.select(count)), forms.length - 1)];

  /**
   * Fills in `{name}`. For `{name|one|many}` it takes the word that goes with that number.
   * @type {(key: string, values?: Record<string, string | number | undefined>) => string}
   */
  const t = (key, values = {}) =>
    (words[key] ?? (key.startsWith("error.") ? words["error.other"] : "")).replace(/\{(\w+)(?:\|(.*?))?\}/gs, (_, name, forms) => {
      const value = values[name];
      if (forms !== undefined) return formFor(Number(value), forms.split("|"));
      return typeof value === "number" ? number(value) : String(value);
    });

  /**
   * A chance that is not quite sure never reads as sure.
   * @param {number} chance
   */
  function percent(chance = 0) {
    if (chance > 1e-9 && chance < 0.001) return t("under", { chance: share(0.001) });
    if (chance > 0.999 && chance < 1 - 1e-9) return t("over", { chance: share(0.999) });
    return (chance < 0.001 && zero) || share(chance);
  }

  /**
   * For the sentences that Python puts together from the rules.
   * @type {(...sentences: Sentence[]) => string}
   */
  const say = (...sentences) =>
    sentences.map(({ key, values = {} }) => t(key, Object.fromEntries(Object.entries(values).map(([name, value]) =>
      [name, typeof value === "number" ? value : Array.isArray(value) ? dice(value) : "chance" in value ? percent(value.chance) : say(value)])))).join(" ");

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

  const robot = robotsName[tag] ? friend(robotsName[tag]) : t("robot");
  /** @type {(game: Position, seat: number) => string} */
  const wholeName = (game, seat) => (seat === game.seat ? t("you") : game.level ? (robotsName[tag] ?? robot) : game.names?.[seat] || t("friend"));

  return Object.assign(t, {
    tag, direction, number, dice, box, strength, friend, wholeName, percent, say,
    spellsZero: Boolean(zero),
    /** @param {Position} game */
    other: (game) => (game.level ? robot : friend(game.names?.[1 - game.seat])),
    /** @param {number} value */
    signed: (value) => number(value, signed),
    /** @param {number} seconds */
    time: (seconds) => `${plain(Math.floor(seconds / 60))}:${padded(Math.floor(seconds % 60))}`,
    /** @param {number} time */
    date: (time) => own(day.format(time), /\d/g),
    /** @param {Parameters<typeof strength>[0]} game */
    robot: (game) => t("robotAt", { name: robot, level: strength(game) }),
    /** @param {Move} move */
    move: (move) => (move.keep ? t(move.keep.length ? "move.keep" : "move.rollAll", { dice: dice(move.keep) }) : t("move.score", { box: box(move.score) })),
    /**
     * What a score brings. A bonus is named apart from its box.
     * @type {(name: string, points: number, gain: number) => string}
     */
    score: (name, points, gain) => t(gain === points ? "inBox" : "inBoxBonus", { box: box(name), points, bonus: gain - points }),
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
  const tags = Object.keys(languages);
  const browsers = state.tab.languages.flatMap((each) => [each, tags.find((tag) => tag.split("-")[0] === each.split("-")[0])]).filter((each) => each !== "en");
  const tag = [preferences(state).language, language, ...browsers].find((each) => tags.includes(String(each))) ?? "en";
  const words = made.get(languages[tag]) ?? wordsIn(tag, state.site);
  made.set(languages[tag], words);
  return words;
}
