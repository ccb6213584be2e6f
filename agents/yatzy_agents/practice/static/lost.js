// The ways on from a screen that cannot be shown, and back to a game from any other.
import { agrees } from "./dialogs.js";
import { button, link, showNote } from "./dom.js";
import { underWay } from "./games.js";
import { handoverButton } from "./handover.js";
import { entitle, t } from "./language.js";
import { amend, forget, seatIn } from "./storage.js";

export const isGone = (error) => ["no_game", "wrong_token", "no_token"].includes(error.code);
export const toHome = () => link("#", t("home"), { id: "home", class: "button primary" });

export const showNoSeat = () => showNote(t("noSeat"), t("noSeatText"), toHome(), link("#history", t("history")));

export function showDeadEnd(id, error, isOwnToken = true) {
  const wasOwn = isOwnToken && isGone(error) && seatIn(id);
  const remove = async () => {
    if (!(await agrees(t("removeTitle"), t("removeText"), "removeIt"))) return;
    forget(id);
    location.hash = "history";
  };
  if (wasOwn) amend(id, { missing: true });
  entitle();
  showNote(t("cannotShow"), wasOwn ? t("gone") : error.message,
    wasOwn && handoverButton(id),
    !isOwnToken && seatIn(id) ? link(`#game/${id}`, t("backToGame"), { class: "button primary back" }) : toHome(),
    wasOwn && button("remove", t("removeIt"), remove));
}

/** To the game that was last at the table, if it is still under way. */
export function backToGame() {
  const last = underWay().filter((entry) => entry.visited).sort((a, b) => a.visited - b.visited).at(-1);
  return last ? link(`#game/${last.id}`, t("backToGame"), { class: "button primary back" }) : link("#", t("home"), { class: "button back" });
}
