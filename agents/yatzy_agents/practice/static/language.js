import en from "./en.js";
import fa from "./fa.js";
import { site } from "./site.js";
import { prefer, preferences } from "./storage.js";

const TEXTS = { en, fa };
const LONGEST_NAME = 14; // letters, within a sentence
const browsers = navigator.languages.some((tag) => tag.startsWith("fa")) ? "fa" : "en";
const asked = new URLSearchParams(location.search).get("lang");
export let language = [asked, preferences().language, site.language, browsers].find((tag) => Object.hasOwn(TEXTS, tag));

export function switchLanguage() {
  language = language === "fa" ? "en" : "fa";
  prefer({ language });
  history.replaceState(history.state, "", location.pathname + location.hash);
}

export const number = (value, options = {}) =>
  new Intl.NumberFormat(language === "fa" ? "fa-IR-u-nu-arabext" : "en", {
    maximumFractionDigits: 1, useGrouping: false, ...options,
  }).format(value);
export const signed = (value) => number(value, { signDisplay: "exceptZero" });
/** A chance that is not quite sure never reads as sure. */
export function percent(share) {
  const shown = (value) => number(value, { style: "percent" });
  if (share > 1e-9 && share < 0.001) return t("under", { chance: shown(0.001) });
  return share > 0.999 && share < 1 - 1e-9 ? t("over", { chance: shown(0.999) }) : shown(share);
}
export const date = (time) => new Date(time).toLocaleDateString(language, { month: "short", day: "numeric" });

/** The text for a key, with `{name}` filled in. Numbers take the language's digits. */
export function t(key, values = {}) {
  const shown = (value) => (typeof value === "number" ? number(value) : value);
  const text = TEXTS[language][key]?.replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
  return text?.replace(/(^|\s)1 (point|game)s\b/g, (_, space, noun) => `${space}1 ${noun}`);
}

export const siteName = () => site.name[language];
const allNews = {};

/** The tab's title. `news` comes first, where a narrow tab still shows it. The screen's own wins. */
export function entitle(news = "", source = "screen") {
  allNews[source] = news;
  document.title = [allNews.screen || allNews.call, siteName()].filter(Boolean).join(" · ");
}

export const diceText = (dice) => dice.map((die) => number(die)).join(language === "fa" ? "،\u00a0" : "\u00a0");

export function moveText(move) {
  if (move.score) return t("move.score", { box: t(move.score) });
  return move.keep.length ? t("move.keep", { dice: diceText(move.keep) }) : t("move.rollAll");
}

/** A name for a sentence. It is isolated, so that its direction cannot disturb the words around it. */
export function isolated(name) {
  const letters = [...(name || t("friend"))];
  return `\u2068${letters.slice(0, LONGEST_NAME).join("")}${letters.length > LONGEST_NAME ? "…" : ""}\u2069`;
}

export function wholeName(game, seat) {
  if (seat === game.seat) return t("you");
  return game.level ? t("robot") : game.names[seat] || t("friend");
}

export const nameOf = (game, seat) => (seat === game.seat || game.level ? wholeName(game, seat) : isolated(game.names[seat]));
export const strengthText = ({ level, strength }) => (strength ? t("strengthOf", { strength }) : t(level));
export const robotText = (game) => t("robotAt", { level: strengthText(game) });

/** What a score brought. A bonus is named apart from its box. */
export const scoreText = (box, points, gain) => t(gain === points ? "inBox" : "inBoxBonus", { box: t(box), points, bonus: gain - points });
