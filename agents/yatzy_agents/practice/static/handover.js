// Lets a game against the server's robot go on on the device.
import { device, hasCopy } from "./backends/device.js";
import { button, fill } from "./dom.js";
import { t } from "./language.js";
import { reopen } from "./place.js";
import { amend, seatIn } from "./storage.js";

/**
 * Null unless the game is under way on the server, and this browser has a copy of it.
 * @param {string} id
 */
export function handoverButton(id) {
  const entry = seatIn(id);
  const handOver = () => {
    amend(id, { device: true, missing: false });
    reopen();
  };
  return entry?.status === "playing" && !entry.device && hasCopy(id) ? button("on-device", t("goOnDevice"), handOver, { class: "primary" }) : null;
}

/**
 * The button appears once the robot's tables are here. It shows while the link is stalled or lost.
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function offerHandover(id, signal) {
  if (handoverButton(id) && (await device.isAvailable()) && !signal.aborted) fill("rescue", handoverButton(id));
}
