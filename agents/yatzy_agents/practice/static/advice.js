// The hint, the tutor's warning, and the words for a move's worth.
import { ask } from "./dialogs.js";
import { diceRow } from "./dice.js";
import { h, table } from "./dom.js";
import { language, moveText, number, percent, robotText, t } from "./language.js";
import { site } from "./site.js";

const HINTS_SHOWN = 4;

export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const entryOf = (moves, move) => moves.find((entry) => isSame(entry.move, move));
export const toPlay = (moves) => moves.find((entry) => entry.play);

/** Whom a chance of winning assumes, and whether it is exact. */
export function chanceText(against, isExact) {
  const whom = site.means[against] ? robotText({ level: against }) : (t(against) ?? robotText({ strength: Number(against.split("@")[1]) }));
  return t(isExact ? "exactChance" : "winChance", { whom });
}

export const advised = (entry, label) =>
  h("div", { class: "advised" },
    h("h3", {}, t(label, { move: moveText(entry.move) })),
    entry.move.keep?.length > 0 && diceRow(entry.move.keep),
    h("p", {}, entry.reason[language]));

/** What a move loses: points against the move that brings so many more, or chance against the move to play. */
export function lossText(entry, moves) {
  const best = entry.loss_unit === "points" ? moves.find(({ cost }) => cost > entry.cost - entry.loss - 1e-6) : toPlay(moves);
  const values = { loss: entry.loss, best: moveText(best.move) };
  if (entry.loss_unit === "points") return t("losesPoints", values);
  return t("losesChance", { ...values, played: percent(entry.win_chance), better: percent(best.win_chance) });
}

export const forPoints = ({ against }) => against === "points" && h("p", { class: "quiet for-points" }, t("forPoints"));

export function showHint(hint) {
  const best = toPlay(hint.moves);
  const hasChances = "win_chance" in best;
  const shown = [...hint.moves].sort((a, b) => b.play - a.play || a.loss - b.loss).slice(0, HINTS_SHOWN);
  const rows = shown.map((entry) => [
    h(entry.play ? "strong" : "span", {}, moveText(entry.move)), number(entry.expected_total), ...(hasChances ? [percent(entry.win_chance)] : []),
  ]);
  const header = [t("move"), t("expected"), ...(hasChances ? [chanceText(hint.win_chance_against, best.win_chance_is_exact)] : [])];
  return ask(t("hint"), [advised(best, "playThis"), table(header, rows), forPoints(hint)]);
}

/** Whether the player insists on a move that the tutor warns about. */
export async function tutorAllows(warning, move) {
  const entry = entryOf(warning.moves, move);
  const content = [h("p", {}, lossText(entry, warning.moves)), advised(toPlay(warning.moves), "playThis"), forPoints(warning)];
  return (await ask(t(`warning.${entry.grade}`), content, ["rethink", "anyway"])) === "anyway";
}
