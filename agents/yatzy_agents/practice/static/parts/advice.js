// The words for a move's worth, in a hint, a warning or a verdict.
import { toPlay } from "../state/board.js";
import { diceRow } from "./dice.js";
import { h, table } from "./elements.js";

/** @import { Hint, HintedMove } from "../state/types.js" */
/** @import { Child, Node, Page } from "./elements.js" */
/** @import { Words } from "./words.js" */

const HINTS_SHOWN = 4;

/**
 * Whom a chance of winning assumes.
 * @type {(page: Page, against?: string) => string}
 */
export function whom({ state, t }, against = "") {
  return against in state.site.means ? t.robot({ level: against }) : t(`against.${against}`) || t.robot({ strength: Number(against.split("@")[1]) });
}

/** @type {(page: Page, against?: string, isExact?: boolean) => string} */
export const chanceText = (page, against, isExact) => page.t(isExact ? "exactChance" : "winChance", { whom: whom(page, against) });

/** @type {(t: Words, entry: HintedMove, label: string) => Node} */
export const advised = (t, { move, reason }, label) =>
  h("div", { class: "advised" }, h("h3", {}, t(label, { move: t.move(move) })), Boolean(move.keep?.length) && diceRow(t, move.keep ?? []), h("p", { dir: "auto" }, reason?.[t.tag]));

/**
 * What a move loses: points against the move that brings so many more, or chance against the move to play.
 * @type {(t: Words, entry: HintedMove, hint: Hint) => string}
 */
export function lossText(t, entry, hint) {
  const best = (entry.loss_unit === "points" && hint.moves.find(({ cost }) => cost > entry.cost - entry.loss - 1e-6)) || toPlay(hint);
  const values = { loss: entry.loss, best: t.move(best.move), played: t.percent(entry.win_chance), better: t.percent(best.win_chance) };
  return t(entry.loss_unit === "points" ? "losesPoints" : "losesChance", values);
}

/** @type {(t: Words, advice: { against?: string }) => Child} */
export const forPoints = (t, { against }) => against === "points" && h("p", { class: "quiet for-points" }, t("forPoints"));

/** @type {(page: Page, hint: Hint) => Child} */
export function hintText(page, hint) {
  const [{ t }, best] = [page, toPlay(hint)];
  const hasChances = "win_chance" in best;
  const shown = [...hint.moves].sort((a, b) => Number(b.play) - Number(a.play) || a.loss - b.loss).slice(0, HINTS_SHOWN);
  const rows = shown.map((entry) => [h(entry.play ? "strong" : "span", {}, t.move(entry.move)), t.number(entry.expected_total), ...(hasChances ? [t.percent(entry.win_chance)] : [])]);
  const header = [t("move"), t("expected"), ...(hasChances ? [chanceText(page, hint.win_chance_against, best.win_chance_is_exact)] : [])];
  return [advised(t, best, "playThis"), table(header, rows), forPoints(t, hint)];
}
