// One gesture does one thing, whatever appears under the finger or takes the focus meanwhile.
const DOUBLE_TAP_MS = 450;
const DOUBLE_TAP_PX = 24;
let last = { timeStamp: -Infinity };
let changedAt = -Infinity;

/** For buttons that the other player has just changed: a tap that is on its way was not meant for them. */
export const dropLateTaps = () => (changedAt = new Event("now").timeStamp);

function dropSecondTap(event) {
  if (!event.detail || !event.isTrusted) return; // from the keyboard, or a script
  const control = event.target.closest("button, a, summary, label");
  if (event.target.matches("input") && last.control?.contains(event.target)) return; // a label passes its click on
  const isNear = Math.hypot(event.clientX - last.x, event.clientY - last.y) < DOUBLE_TAP_PX;
  const isSameDie = control?.matches(".die") && control.id === last.control?.id;
  const isLate = event.timeStamp - changedAt < DOUBLE_TAP_MS;
  if (control && (isLate || (isNear && event.timeStamp - last.timeStamp < DOUBLE_TAP_MS && !isSameDie))) {
    event.preventDefault();
    event.stopPropagation();
  }
  last = { timeStamp: event.timeStamp, x: event.clientX, y: event.clientY, control };
}

export function guardTaps() {
  addEventListener("click", dropSecondTap, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
}
