// The screens before a seat is in play: an invitation, a room that waits, and a seat from another browser.
import { insist, Refusal } from "./api.js";
import { ask } from "./dialogs.js";
import { button, fill, h, link, showNote } from "./dom.js";
import { onRoomChange } from "./following.js";
import { form, linkField, nameField } from "./forms.js";
import { takeSeat } from "./games.js";
import { isolated, t } from "./language.js";
import { showNoSeat, toHome } from "./lost.js";
import { reopen } from "./place.js";
import { guestToken, preferences, remember, seatIn } from "./storage.js";

function enter(id) {
  if (location.hash === `#game/${id}`) reopen();
  else location.replace(`#game/${id}`);
}

/** A game's own address invites too, while its room waits. */
export async function showInvitation(id, signal, isGameAddress) {
  const token = seatIn(id)?.token ?? guestToken(id);
  const { status, host, seat = null } = await insist(`games/${id}/invitation`, { token, signal }).catch((error) =>
    (isGameAddress && error instanceof Refusal ? {} : Promise.reject(error)));
  if (seat !== null) {
    remember(id, { token });
    if (status !== "waiting" || seatIn(id).status === "playing") return enter(id);
    onRoomChange(id, (game) => game?.status !== "waiting" && enter(id), signal);
    return showNote(t("ownLink"), t("ownLinkText"), link(`#game/${id}`, t("backToRoom"), { class: "button primary" }));
  }
  if (status !== "waiting" && isGameAddress) return showNoSeat();
  if (status !== "waiting") return showNote(t(`invitation.${status}`), t(`invitation.${status}Text`), toHome());
  const join = async (stay) => {
    try {
      takeSeat(await insist(`games/${id}/join`, { body: { name: preferences().name, token }, signal: stay }));
    } catch (error) {
      if (!["room_full", "finished"].includes(error.code)) throw error;
      return showInvitation(id, signal);
    }
    enter(id);
  };
  fill("main", h("div", { class: "narrow" },
    form("join", t("join"), join, h("h2", {}, host ? t("invitedBy", { name: isolated(host) }) : t("invited")), nameField()),
    h("p", { class: "quiet" }, t("notIfHost"))));
}

export const waitingRoom = (id, cancel) =>
  h("section", { class: "narrow panel" },
    h("h2", {}, t("waiting")),
    linkField("link", t("sendLink"), `join/${id}`),
    h("div", { class: "actions" },
      button("moveSeat", t("moveSeat"), () => offerSeat(id)),
      button("cancel", t("cancelRoom"), cancel)));

export const offerSeat = (id) =>
  ask(t("moveSeat"), [h("p", {}, t("moveSeatText")), linkField("seat-link", t("seatLink"), `seat/${id}/${seatIn(id).token}`)]);

export async function showMovedSeat(id, token, signal) {
  const game = await insist(`games/${id}`, { token, signal });
  const held = seatIn(id)?.token;
  if (held && held !== token) return showNote(t("otherSeat"), t("otherSeatText"), link(`#game/${id}`, t("backToGame")));
  takeSeat({ token, game });
  enter(id); // which also takes the token out of the address
}
