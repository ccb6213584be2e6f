// After the game: the result, how it went, the costly decisions, and the next game.
import { courseOf, graph } from "../../../reports/graph.js";
import { chanceText, forPoints, whom } from "../parts/advice.js";
import { offerText } from "../parts/banners.js";
import { splash } from "../parts/board.js";
import { cards, roundText, scoreboard } from "../parts/card.js";
import { diceRow } from "../parts/dice.js";
import { button, h, icon, link, quiet, table } from "../parts/elements.js";
import { costly } from "../state/drills.js";
import { isBusy, shownGame } from "../state/games.js";
import { read, remember } from "../state/saved.js";
import { answerTo, replace, startPractice } from "../state/visits.js";
import { lacking, loading, noSeat, note, reasonOf, toHome } from "./notes.js";

/** @import { Child, Node, Page } from "../parts/elements.js" */
/** @import { Words } from "../parts/words.js" */
/** @import { Decision, Game, Review, State } from "../state/types.js" */

const WORST_SHOWN = 3;

/** @param {State} state */
function reviewed(state) {
  const game = shownGame(state);
  return state.visit.screen === "review" && game?.status === "finished" ? game : undefined;
}

/** @type {(t: Words, game: Game) => string} */
const verdictOf = (t, game) => (game.ending === "cancelled" ? t("cancelled") : t(`outcome${game.outcome}`, { name: t.other(game) }));

/** @type {(t: Words, game: Game) => string} */
const endingText = (t, game) => t(`ending.${game.timed_out ? "timedOut" : game.ending}${game.ended_by === game.seat ? "ByYou" : ""}`, { name: t.other(game) });

/** @param {Page} page */
export function reviewSpeech({ state, t }) {
  const game = reviewed(state);
  if (!game) return [];
  const [own, other] = [game.seat, 1 - game.seat].map((seat) => game.cards[seat].total);
  return [`${verdictOf(t, game)} ${t("bothScores", { own, other, name: t.other(game) })}`, game.offer ? offerText(t, game.offer, game.seat, t.other(game)) : ""];
}

/** @type {(page: Page, game: Game) => Child} */
function rematchButtons({ state, act, t }, game) {
  const { id, offer, seat, rematch } = game;
  if (rematch) {
    const keepSeat = () => act.change(remember, rematch, { token: read(state, "game", id)?.token }); // it may have been removed from the list
    return link(`#game/${rematch}`, t("toRematch"), { id: "again", class: "button primary", onclick: keepSeat });
  }
  /** @type {(name: string, answer: Parameters<typeof act.answerOffer>[1]) => Node} */
  const reply = (name, answer) => button(name, t(answer), () => act.answerOffer(game, answer), { class: name === "again" ? "primary" : "", "aria-busy": isBusy(state, id) });
  if (offer?.state !== "open") return [reply("again", "offer"), link("#", t("home"))];
  return offer.by === seat ? reply("withdraw", "withdraw") : [reply("again", "accept"), reply("decline", "decline")];
}

/**
 * It stays in view, however far the review is scrolled.
 * @param {Page} page
 */
export function nextGame(page) {
  const { state, act, t } = page;
  const game = reviewed(state);
  if (!game || game.names.length < 2 || (game.level ? game.ending === "cancelled" : !state.site.hasServer)) return undefined;
  const { id, level, strength, offer, seat } = game;
  const choice = { level: read(state, "game", id)?.matched ? "match" : strength ? "custom" : String(level), strength: strength ?? 0 };
  const again = () => button("again", t("again"), () => act.change(startPractice, choice), { class: "primary", "aria-busy": Boolean(state.visit.starting) });
  return h("nav", { id: "next-game", "aria-label": t("again") },
    offer && h("p", { id: "offer", "data-state": offer.state }, offerText(t, offer, seat, t.other(game))),
    h("div", { class: "actions", key: `${offer?.number} ${offer?.state}`, "data-new": true }, level ? [again(), link("#", t("home"))] : rematchButtons(page, game)));
}

/** @type {(page: Page, game: Game, review: Review) => Child} */
function course(page, game, review) {
  const { t } = page;
  const found = courseOf(review, game.seat);
  const [isChance, roll] = [found.measure === "chance", review.decisions[found.decisive ?? -1]];
  const against = game.level ? review.decisions.find((each) => each.seat === game.seat)?.win_chance_against : "strongPlayer";
  const title = t(isChance ? "graph.chance" : "graph.lead");
  const legend = { own: t("graph.own"), other: t("graph.other", { name: t.other(game) }), decisive: t("graph.decisive") };
  return review.decisions.length > 1 && h("section", { class: "panel", id: "course" },
    h("h2", {}, title),
    graph(h, found, { title, legend, tick: isChance ? t.percent : (value) => t.signed(Math.round(value)) }),
    roll && h("p", { id: "decisive" }, t(roll.seat === game.seat ? "decisiveOwn" : "decisiveOther", { round: roll.round, name: t.other(game) }), " ", diceRow(t, roll.dice)),
    isChance && against && quiet(t("graph.against", { whom: whom(page, against) })));
}

/**
 * Only where the move to play had a visibly better chance. Each figure stands beside its own move.
 * @type {(page: Page, game: Game, decision: Decision) => Child}
 */
function chances(page, game, { win_chance: own = 0, play_win_chance: best = 0, win_chance_against: against, win_chance_is_exact: isExact, play }) {
  const { t } = page;
  const values = { played: t.percent(own), better: t.percent(best), move: t.move(play) };
  return best > own && values.played !== values.better && quiet(t("winChange", { ...values, chance: chanceText(page, game.level ? against : "strongPlayer", isExact) }));
}

/** @type {(page: Page, game: Game, decision: Decision) => Node} */
function fault(page, game, decision) {
  const { state, t } = page;
  const { grade, cost, loss, loss_unit: unit, round, dice, rolls_left: count, move, best, play, step, cards: held = [] } = decision;
  const isTrade = grade === "for_the_win";
  return h("li", { class: grade, id: `decision-${step}`, "data-sought": state.visit.part === String(step) },
    h("strong", {}, t(isTrade || unit === "points" ? "costs" : "costsChance", { grade: t(`grade.${grade}`), cost: isTrade ? cost : loss })),
    quiet([roundText(page, round), t("rollsLeft", { count }), t("finalScore", { own: held[0].total, other: held[1].total })].join(" | ")),
    diceRow(t, dice),
    h("p", {}, t("played", { move: t.move(move) })),
    isTrade ? quiet(t("tradeText", { move: t.move(best) })) : h("p", { class: "better" }, t("better", { move: t.move(play) })),
    chances(page, game, decision),
    link(`#retry/${game.id}/${step}`, t("tryAgain"), { class: "button retry" }),
    h("details", {}, h("summary", {}, t("asItStood")), cards(page, { ...game, recent: [], cards: game.seat ? [...held].reverse() : held })));
}

/** @type {(page: Page, game: Game, review: Review) => Node} */
function faults(page, game, review) {
  const { state, act, t } = page;
  const [all, { part }] = [costly(review, game.seat), state.visit];
  const shown = part === "all" || all.findIndex(({ step }) => String(step) === part) >= WORST_SHOWN ? all : all.slice(0, WORST_SHOWN);
  return h("section", { class: "panel", id: "decisions" },
    h("h2", {}, t("mistakes")),
    forPoints(t, review),
    all.length ? h("ol", { class: "faults" }, shown.map((each) => fault(page, game, each))) : h("p", {}, t(game.ending || game.take_backs ? "noneListed" : "noMistakes")),
    shown.length < all.length && button("all-faults", t("allFaults", { count: all.length }), () => act.change(replace, `#review/${game.id}/all`)));
}

/** @type {(t: Words, game: Game, review: Review) => Node} */
function split(t, game, review) {
  const rows = [game.seat, 1 - game.seat].map((seat) => {
    const { luck, skill, total } = review.players[seat];
    return [seat === game.seat ? t("you") : t.other(game), t.signed(luck), t.signed(skill), t.number(total)];
  });
  const [lost, played] = [review.points_lost[game.seat], -review.players[game.seat].skill];
  return h("section", { class: "panel", id: "split" },
    h("h2", {}, t("review")),
    table([t("player"), t("luck"), t("skill"), t("total")], rows),
    quiet(t("split", { optimum: review.optimum })),
    lost === null && !game.take_backs && h("p", { id: "hinted", class: "quiet" }, t("hintedText")),
    lost !== null && t.number(lost) !== t.number(played) && h("p", { id: "charged", class: "quiet" }, t("charged", { lost, played })));
}

/** @param {Page} page */
export function review(page) {
  const { state, act, t } = page;
  const { id, hasJustEnded } = state.visit;
  const [game, answer] = [reviewed(state), answerTo(state, "review", id)];
  if (!read(state, "game", id)) return noSeat(page);
  if (!game) return lacking(page, answerTo(state, "game", id));
  if (game.ending === "cancelled") return note(t("cancelled"), endingText(t, game), !nextGame(page) && toHome(page));
  const [found, reason] = [answer?.data, reasonOf(page, answer)];
  return h("div", { class: "narrow" },
    hasJustEnded && game.outcome === 1 && splash("win", id, icon("cup"), verdictOf(t, game)),
    h("h2", { id: "verdict", class: game.outcome === 1 ? "earned" : "" }, game.outcome === 1 && icon("cup"), verdictOf(t, game)),
    game.ending && h("p", { id: "ending", class: "centred" }, endingText(t, game)),
    scoreboard(page, game),
    game.take_backs > 0 && h("p", { class: "quiet centred" }, t("markedText")),
    found
      ? [course(page, game, found.review), faults(page, game, found.review), !game.ending && split(t, game, found.review)]
      : reason ? h("p", { id: "no-review", class: "panel quiet" }, reason) : loading(t("reviewing")),
    cards(page, game),
    found && button("download", t("download"), () => act.download(`yatzy-${id}.json`, found.record)));
}
