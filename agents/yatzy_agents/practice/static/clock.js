// The time that is left for a move in a room. It goes by the server's clock, not by the device's.
import { h } from "./dom.js";
import { number, t } from "./language.js";

/** With so many seconds left, the player is warned. */
export const HURRY_SECONDS = 60;
const TICK = "yatzy-second";

/** @type {number | null} */
let serversLead = null;

/** @param {number} seconds since 1970 */
export function noteServerTime(seconds) {
  serversLead = seconds - Date.now() / 1000;
}

/**
 * Null if there is no deadline, or the server's time is not yet known.
 * @param {number | null | undefined} deadline
 */
export const secondsUntil = (deadline) => (deadline && serversLead !== null ? Math.max(Math.ceil(deadline - serversLead - Date.now() / 1000), 0) : null);

/** @param {HTMLElement} element */
function update(element) {
  const left = secondsUntil(Number(element.dataset.until));
  if (left === null) return;
  const time = `${number(Math.floor(left / 60))}:${number(left % 60, { minimumIntegerDigits: 2 })}`;
  element.textContent = left ? t("timeLeft", { time }) : t("noTimeLeft");
  element.classList.toggle("urgent", left <= HURRY_SECONDS);
}

/**
 * It counts down by itself, and a screen reader does not read out its ticks.
 * @param {number} deadline
 */
export function clock(deadline) {
  const element = /** @type {HTMLElement} */ (h("small", { class: "clock", role: "timer", "aria-live": "off", "data-until": deadline }));
  update(element);
  return element;
}

/**
 * @param {() => unknown} listener
 * @param {AbortSignal} signal
 */
export const everySecond = (listener, signal) => addEventListener(TICK, listener, { signal });

setInterval(() => {
  for (const element of document.querySelectorAll(".clock")) update(/** @type {HTMLElement} */ (element));
  dispatchEvent(new Event(TICK));
}, 1000);
