// The hint, the tutor's warning, and the words for a move's worth.
import { ask } from "./dialogs.js";
import { diceRow } from "./dice.js";
import { h, table } from "./dom.js";
import { language, moveText, number, percent, t } from "./language.js";

const HINTS_SHOWN = 4;

export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const entryOf = (moves, move) => moves.find((entry) => isSame(entry.move, move));
export const toPlay = (moves) => moves.find((entry) => entry.play);

/** Whom a chance of winning assumes, and whether it is exact. */
export function chanceText(against, isExact) {
  const whom = t(against) ?? t("robotAt", { level: Number(against.split("@")[1]) });
  return t(isExact ? "exactChance" : "winChance", { whom });
}

export const advised = (entry, label) =>
  h("div", { class: "advised" },
    h("h3", {}, t(label, { move: moveText(entry.move) })),
    entry.move.keep?.length > 0 && diceRow(entry.move.keep),
    h("p", {}, entry.reason[language]));

/** A cost is counted from the move with most points, which may not be the one to play. */
export const costText = (entry, moves) => t("costsAgainst", { cost: entry.cost, best: moveText(moves[0].move) });

export function showHint(hint) {
  const best = toPlay(hint.moves);
  const shown = hint.moves.filter((entry, place) => place < HINTS_SHOWN || entry.play);
  const rows = shown.map((entry) => [
    h(entry.play ? "strong" : "span", {}, moveText(entry.move)), number(entry.expected_total), percent(entry.win_chance),
  ]);
  return ask(t("hint"), [advised(best, "playThis"), table([t("move"), t("expected"), chanceText(hint.win_chance_against, best.win_chance_is_exact)], rows)]);
}

/** Whether the player insists on a move that the tutor warns about. */
export async function tutorAllows({ moves }, move) {
  const entry = entryOf(moves, move);
  const content = [h("p", {}, costText(entry, moves)), advised(toPlay(moves), "playThis")];
  return (await ask(t("warning"), content, ["rethink", "anyway"])) === "anyway";
}
