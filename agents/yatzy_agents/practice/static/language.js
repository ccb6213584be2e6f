import en from "./en.js";
import fa from "./fa.js";
import { prefer, preferences } from "./storage.js";

const TEXTS = { en, fa };
const browsers = navigator.languages.some((tag) => tag.startsWith("fa")) ? "fa" : "en";
const asked = new URLSearchParams(location.search).get("lang");
export let language = [asked, preferences().language, browsers].find((tag) => Object.hasOwn(TEXTS, tag));

export function switchLanguage() {
  language = language === "fa" ? "en" : "fa";
  prefer({ language });
  history.replaceState(null, "", location.pathname + location.hash);
}

export const number = (value, options = {}) =>
  new Intl.NumberFormat(language === "fa" ? "fa-IR-u-nu-arabext" : "en", {
    maximumFractionDigits: 1, useGrouping: false, ...options,
  }).format(value);
export const signed = (value) => number(value, { signDisplay: "exceptZero" });
export const percent = (share) => number(share, { style: "percent" });
export const date = (time) => new Date(time).toLocaleDateString(language, { month: "short", day: "numeric" });

/** The text for a key, with `{name}` filled in. Numbers take the language's digits. */
export function t(key, values = {}) {
  const shown = (value) => (typeof value === "number" ? number(value) : value);
  return TEXTS[language][key]?.replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
}

export const diceText = (dice) => dice.map((die) => number(die)).join(language === "fa" ? "، " : " ");

export function moveText(move) {
  if (move.score) return t("move.score", { box: t(move.score) });
  return move.keep.length ? t("move.keep", { dice: diceText(move.keep) }) : t("move.rollAll");
}

/** A seat's name. It is isolated, so that its direction cannot disturb the sentence around it. */
export function nameOf(game, seat) {
  if (seat === game.seat) return t("you");
  return game.level ? t("robot") : `\u2068${game.names[seat] || t("friend")}\u2069`;
}
