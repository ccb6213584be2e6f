// The screens before a seat is in play: an invitation, a room that waits, and a seat from another browser.
import { button, h, link, quiet } from "../parts/elements.js";
import { form, linkField, nameField } from "../parts/fields.js";
import { isBusy } from "../state/games.js";
import { read } from "../state/saved.js";
import { answerTo, show } from "../state/visits.js";
import { lacking, loading, noSeat, note, toHome } from "./notes.js";

/** @import { Page } from "../parts/elements.js" */

/**
 * A game's own address invites too, while its room waits.
 * @param {Page} page
 */
export function invitation(page) {
  const { state, act, t } = page;
  const { id, screen } = state.visit;
  const [entry, answer] = [read(state, "game", id), answerTo(state, "invitation", id)];
  if (entry?.status && !entry.missing) return note(t("ownLink"), t("ownLinkText"), link(`#game/${id}`, t("backToRoom"), { class: "button primary" }));
  if (screen === "game" && (answer ? answer.data?.status !== "waiting" : !state.site.hasServer)) return noSeat(page);
  if (entry || !answer?.data) return lacking(page, answer);
  const { status, host } = answer.data;
  if (status !== "waiting") return note(t(`invitation.${status}`), t(`invitation.${status}Text`), toHome(page));
  return h("div", { class: "narrow" },
    form("join", t("join"), () => act.join(id), isBusy(state, "join"), h("h2", {}, host ? t("invitedBy", { name: t.friend(host) }) : t("invited")), nameField(page)),
    quiet(t("notIfHost")));
}

/** @param {Page} page */
export function waitingRoom(page) {
  const { state, act, t } = page;
  const { id } = state.visit;
  const about = /** @type {const} */ ({ id, status: "waiting" });
  return h("section", { class: "narrow panel" },
    h("h2", { class: "centred" }, t("waiting")),
    loading(""),
    linkField(page, "link", t("sendLink"), `#join/${id}`),
    quiet(t("comeBack", { time: t.time(state.site.awayAfter) })),
    h("div", { class: "actions" },
      button("moveSeat", t("moveSeat"), () => act.change(show, { kind: "seat" })),
      button("cancel", t("cancelRoom"), () => act.change(show, { kind: "end", how: "cancel", about }))));
}

/** @param {Page} page */
export function movedSeat(page) {
  const { state, t } = page;
  const { id, part } = state.visit;
  const answer = answerTo(state, "seat", id, part);
  return answer && !answer.code ? note(t("otherSeat"), t("otherSeatText"), link(`#game/${id}`, t("backToGame"))) : lacking(page, answer);
}
