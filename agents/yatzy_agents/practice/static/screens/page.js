// The whole page as a function of the state: the screen of its address, and all that lies around it.
import { banners, callText, offerText } from "../parts/banners.js";
import { dialog } from "../parts/dialog.js";
import { button, h, icon } from "../parts/elements.js";
import { wordsOf } from "../parts/words.js";
import { boardOf } from "../state/board.js";
import { shownGame } from "../state/games.js";
import { layoutOfGame } from "../state/rules.js";
import { prefer } from "../state/saved.js";
import { answerTo, show } from "../state/visits.js";
import { questionOf } from "./dialogs.js";
import { history } from "./history.js";
import { home } from "./home.js";
import { learn } from "./learn.js";
import { lacking, note, toHome } from "./notes.js";
import { noDrill, pastDecision, puzzleSpeech } from "./puzzles.js";
import { nextGame, review, reviewSpeech } from "./review.js";
import { invitation, movedSeat } from "./rooms.js";
import { rules } from "./rules.js";
import { table, tableSpeech } from "./table.js";

/** @import { Actions } from "../actions.js" */
/** @import { Node, Page } from "../parts/elements.js" */
/** @import { State } from "../state/types.js" */

const SHORT_NAME = 6; // letters, which fit a phone's header in large type

/** @param {Page} page */
const noGame = (page) => note(page.t("cannotShow"), page.t("error.no_game"), toHome(page));

/**
 * By the first word of the address, with an id after it and without one.
 * @type {Record<string, ((page: Page) => Node)[]>}
 */
const SCREENS = {
  game: [table, home],
  review: [review, home],
  retry: [pastDecision, home],
  drill: [pastDecision, noDrill],
  join: [invitation, noGame],
  seat: [movedSeat, noGame],
  learn: [learn, learn],
  history: [history, history],
  rules: [rules, rules],
};

/** @param {Page} page */
function header({ state: { site, visit }, act, t }) {
  const [name, tags] = [site.name[t.tag], Object.keys(site.languages)];
  const next = tags[(tags.indexOf(t.tag) + 1) % tags.length];
  return h("header", {},
    h("h1", {}, site.logo
      ? h("a", { href: "#", class: "logo" }, h("img", { src: site.logo, alt: name }))
      : h("a", { href: "#", dir: "auto", class: name.length > SHORT_NAME ? "long" : "" }, name)),
    h("nav", {},
      ["learn", "history", "rules"].map((screen) => h("a", { href: `#${screen}`, "aria-current": visit.screen === screen ? "page" : undefined }, t(`nav.${screen}`))),
      tags.length > 2
        ? button("language", icon("globe"), () => act.change(show, { kind: "language" }), { "aria-label": t("language"), "aria-haspopup": "dialog" })
        : next !== t.tag && button("language", site.languages[next].name, () => act.change(prefer, { language: next }), { lang: next })));
}

/**
 * It comes first in the tab's title, where a narrow tab still shows it.
 * @param {Page} page
 */
function newsOf(page) {
  const [{ state, t }, game] = [page, shownGame(page.state)];
  if (game?.offer?.state === "open" && game.offer.by !== game.seat) return offerText(t, game.offer, game.seat, t.other(game));
  return game && boardOf(state)?.isMine ? t("yourTurn") : callText(page);
}

/** @type {(state: State, act: Actions) => { title: string, lang: string, dir: string, body: Node }} */
export function pageOf(state, act) {
  const t = wordsOf(state);
  const page = { state, act, t };
  const { screen, id, dialog: asked } = state.visit;
  const question = asked && questionOf(page, asked);
  const isDrawable = layoutOfGame(state, id);
  const body = h("div", { class: isDrawable && boardOf(state) ? "at-table" : "", "data-spelled-zero": t.spellsZero },
    header(page),
    h("main", { id: "main", tabindex: -1 }, isDrawable ? (SCREENS[screen]?.[id ? 0 : 1] ?? home)(page) : lacking(page, answerTo(state, "layout", id))),
    h("div", { id: "dock" }, banners(page), nextGame(page)),
    h("div", { id: "announcer", class: "spoken", "aria-live": "polite" }, [...tableSpeech(page), ...puzzleSpeech(page), ...reviewSpeech(page)].map((text) => text && h("p", { key: text }, text))),
    question && dialog(page, question));
  return { title: [newsOf(page), state.site.name[t.tag]].filter(Boolean).join(" · "), lang: t.tag, dir: t.direction, body };
}
