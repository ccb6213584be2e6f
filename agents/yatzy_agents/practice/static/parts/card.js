// Draws the cards side by side, and the totals. A layout says which boxes there are, and a backend
// what each holds or offers.
import { chooseBox } from "../state/board.js";
import { HURRY_SECONDS } from "../state/rooms.js";
import { boxesOf, layoutOf } from "../state/rules.js";
import { show } from "../state/visits.js";
import { diceRow, picture } from "./dice.js";
import { button, h } from "./elements.js";

/** @import { Box, Card, Position, Section } from "../state/types.js" */
/** @import { Child, Node, Page } from "./elements.js" */
/** @import { Words } from "./words.js" */

const USUAL_LINES = 7; // in a column

/** @type {(page: Page, round: number, layout?: import("../state/types.js").Layout) => string} */
export const roundText = ({ state, t }, round, layout = layoutOf(state)) => t("round", { round, rounds: boxesOf(layout).length });

/** @param {Page} page */
export const robotsPicture = ({ state: { site } }) => site.robotsPicture && h("img", { class: "portrait", src: site.robotsPicture, alt: "" });

/** @type {(t: Words, box: Box) => Node} */
export const example = (t, { example: dice, points }) => h("p", { class: "example" }, diceRow(t, dice), h("strong", {}, t("points", { points })));

/**
 * It is cut at its own end, whichever way the page runs.
 * @param {string} text
 */
const name = (text) => h("span", { class: "name", dir: "auto", title: text }, text);

/**
 * A screen reader does not read out its ticks.
 * @type {(t: Words, time: { left: number, isSure: boolean }) => Node}
 */
export const clock = (t, { left, isSure }) =>
  h("small", { class: left <= HURRY_SECONDS ? "clock urgent" : "clock", role: "timer", "aria-live": "off" },
    left ? t("timeLeft", { time: t.time(left) }) : t(isSure ? "noTimeLeft" : "maybeNoTimeLeft"));

/**
 * @param {Page} page
 * @param {Position} game
 * @param {{ mover?: number, notes?: (seat: number) => Child }} [live]
 */
export function scoreboard(page, game, { mover, notes } = {}) {
  const { t } = page;
  /** @type {(seat: number, kind: string) => Node} */
  const side = (seat, kind) =>
    h("div", { class: `player ${kind}${seat === mover ? " moving" : ""}` },
      kind === "other" && game.level && robotsPicture(page),
      h("div", {},
        name(t.wholeName(game, seat)),
        h("span", { class: "status" }, kind === "other" && game.level && h("small", { id: "opposed" }, t.strength(game)), notes?.(seat))),
      h("strong", { id: `total-${kind}` }, h("span", { key: game.cards[seat].total, class: game.cards[seat].total ? "" : "nought" }, t.number(game.cards[seat].total))));
  return h("div", { class: "scoreboard" }, side(game.seat, "own"), h("span", { class: "round" }, roundText(page, game.round)), side(1 - game.seat, "other"));
}

/**
 * Without `play`, the cards are only to look at.
 * @param {Page} page
 * @param {Position} game
 * @param {{ offers: Position["offers"], chosen: string | null }} [play]
 */
export function cards({ state, act, t }, game, play) {
  const seats = [game.seat, 1 - game.seat].filter((seat) => game.cards[seat]);
  /** @param {number} seat */
  const latest = (seat) => game.recent.filter((step) => step.seat === seat && step.move.score).at(-1)?.move.score;
  /** @param {number} value */
  const figure = (value) => h("span", { class: value ? "" : "nought" }, t.number(value));
  /** @param {number | undefined} value */
  const extra = (value) => value && h("small", {}, t.signed(value));

  /** @param {string} box */
  function offer(box) {
    const { points, gain } = play?.offers[box] ?? {};
    if (points === undefined || gain === undefined) return h("span", { class: "spoken" }, t("open"));
    const isChosen = box === play?.chosen;
    return button(`box-${box}`, [figure(points), extra(gain - points)], () => act.change(chooseBox, box), {
      class: gain ? "offer" : "offer zero",
      "aria-label": t(gain === points ? "inBox" : "offerBonus", { box: t.box(box), points, bonus: t.signed(gain - points) }),
      "aria-pressed": isChosen,
      "aria-keyshortcuts": isChosen ? "Escape" : undefined,
    });
  }

  /** @type {(about: string, label: Child, cell: (card: Card, seat: number) => Node, kind: string) => Node} */
  const line = (about, label, cell, kind) =>
    h("tr", { class: kind },
      h("th", { scope: "row" },
        play
          ? button(`about-${about}`, label, () => act.change(show, { kind: "box", name: about }), { class: "about label", "aria-haspopup": "dialog" })
          : h("span", { class: "label" }, label)),
      seats.map((seat) => cell(game.cards[seat], seat)));

  /** @type {(box: Box, section: Section) => Node} */
  const boxLine = (box, { bonus }) =>
    line(box.name, [picture(box.picture), h("span", {}, t.box(box.name))], (card, seat) => {
      if (!(box.name in card.boxes)) return h("td", { class: "open" }, seat === game.seat ? offer(box.name) : h("span", { class: "spoken" }, t("open")));
      return h("td", { class: box.name === latest(seat) ? "filled latest" : "filled", "data-sound": "score" },
        figure(card.boxes[box.name]), bonus?.beside === box.name && extra(card[bonus.name]));
    }, box.picture.length === 1 ? "single" : "pattern");

  /** @param {Section} section */
  const bonusLine = ({ bonus }) =>
    bonus?.goal &&
    line(bonus.name, [h("span", {}, t("bonus")), h("small", {}, t("atGoal", { goal: bonus.goal }))], (card) =>
      h("td", { class: card[bonus.name] ? "earned" : "" },
        figure(card.upper), extra(card[bonus.name]) || h("progress", { max: bonus.goal, value: card.upper, "aria-hidden": true })), "sum");

  // The first column takes the first section, and as much of the next as evens the two out.
  const { sections } = layoutOf(state);
  const parts = sections.map((section) => [...section.boxes.map((box) => boxLine(box, section)), bonusLine(section)].filter(Boolean));
  const lines = parts.flat();
  const half = Math.max(parts.length > 1 ? parts[0].length : 0, Math.ceil(lines.length / 2));
  /** @param {number} place */
  const heading = (place) => t(half === parts[0].length ? `section.${sections[place].name}` : "section.all");
  return h("div", { class: `cards${seats.length > 1 ? "" : " solo"}${half > USUAL_LINES ? " tall" : ""}`, "data-arrows": play && ".offer" },
    [lines.slice(0, half), lines.slice(half)].map((column, place) =>
      column.length && h("table", { class: "card" },
        h("thead", {}, h("tr", {}, h("th", { scope: "col" }, heading(place)), seats.map((seat) => h("th", { scope: "col" }, name(t.wholeName(game, seat)))))),
        h("tbody", {}, column))));
}
