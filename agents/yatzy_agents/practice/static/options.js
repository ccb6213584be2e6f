// What a player can do at a table beside moving: the tutor, another browser, and ending the game.
import { agrees, ask } from "./dialogs.js";
import { h } from "./dom.js";
import { tutorSwitch } from "./forms.js";
import { t } from "./language.js";
import { offerSeat } from "./rooms.js";

/** A waiting room is cancelled only as it was when the player was asked, since the friend may join. */
async function end(table, route, title, text = `${title}Text`) {
  const { id, status, revision } = table.latest;
  if (!(await agrees(t(title), t(text), `${route}It`))) return;
  await table.take(await table.send((stay) => table.backend.end(id, route, stay, status === "waiting" ? revision : undefined)));
}

export const claim = (table) => end(table, "claim", "claim", table.latest.recent.some((step) => step.seat !== table.latest.seat) ? "claimText" : "claimCancels");
export const cancelRoom = (table) => end(table, "cancel", "cancelRoom");

export async function showOptions(table) {
  const { id, level, seat, recent } = table.latest;
  const { isRemote } = table.backend;
  const hasMoved = recent.some((step) => step.seat === seat);
  const content = [level && tutorSwitch(), h("p", { class: "quiet" }, t("tapNames")), !isRemote && h("p", { class: "quiet" }, t("onDeviceText"))];
  const choice = await ask(t("options"), content, ["close", ...(isRemote ? ["moveSeat"] : []), hasMoved ? "resign" : "cancelGame"]);
  if (choice === "moveSeat") await offerSeat(id);
  if (choice === "resign") await end(table, "resign", "resign");
  if (choice === "cancelGame") await end(table, "cancel", "cancelGame");
}
