// The hint, and the tutor's warning.
import { h, table } from "./dom.js";
import { language, moveText, number, percent, t } from "./language.js";

const HINTS_SHOWN = 4;

/** Shows a dialog, and resolves to the id of the button that closed it. */
function ask(title, content, choices) {
  const buttons = choices.map((id, place) => h("button", { id, value: id, class: place ? "" : "primary" }, t(id)));
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", "aria-describedby": "dialog-text" },
    h("h2", { id: "dialog-title" }, title),
    h("div", { id: "dialog-text" }, content),
    h("form", { method: "dialog", class: "actions" }, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((done) => dialog.addEventListener("close", () => {
    dialog.remove();
    done(dialog.returnValue);
  }));
}

export function showHint({ moves, win_chance_against: against }) {
  const toPlay = moves.find((entry) => entry.play);
  const shown = moves.filter((entry, place) => place < HINTS_SHOWN || entry.play);
  const rows = shown.map((entry) => [moveText(entry.move), number(entry.expected_total), percent(entry.win_chance)]);
  const chance = `${t(toPlay.win_chance_is_exact ? "exactChance" : "winChance")}: ${t(against) ?? t("champion")}`;
  const advice = [h("h3", {}, moveText(toPlay.move)), h("p", {}, toPlay.reason[language])];
  return ask(t("hint"), [advice, table([t("move"), t("expected"), chance], rows)], ["close"]);
}

/** Whether to play the move: yes if it is sound, or if the player insists. */
export async function tutorAllows({ moves }, move) {
  const entry = moves.find((other) => JSON.stringify(other.move) === JSON.stringify(move));
  if (!["mistake", "blunder"].includes(entry?.grade)) return true;
  const text = t("warningCost", { cost: entry.cost, better: moveText(moves.find((other) => other.play).move) });
  return (await ask(t("warning"), h("p", {}, text), ["rethink", "anyway"])) === "anyway";
}
