// One gesture does one thing, whatever appears under the finger meanwhile.
const DOUBLE_TAP_MS = 450;
const DOUBLE_TAP_PX = 24;

/** @type {WeakMap<Element, number>} */
const shownAt = new WeakMap();
/** @type {{ timeStamp: number, x: number, y: number, control: Element | null }} */
let last = { timeStamp: -Infinity, x: 0, y: 0, control: null };

/**
 * What has `data-new` comes by another's doing, so a tap that is on its way was not meant for it.
 * @param {Element[]} made
 */
export function noteNew(made) {
  for (const element of made) if (element.matches("[data-new]")) shownAt.set(element, new Event("now").timeStamp);
}

/** @param {MouseEvent} event */
function dropSecondTap(event) {
  const { timeStamp, clientX: x, clientY: y } = event;
  const target = /** @type {Element} */ (event.target);
  if (!event.detail || !event.isTrusted) return; // from the keyboard, or a script
  if (target.matches("input") && last.control?.contains(target)) return; // a label passes its click on
  const control = target.closest("button, a, summary, label");
  const isDouble = Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PX && timeStamp - last.timeStamp < DOUBLE_TAP_MS;
  const isSameDie = control === last.control && control?.matches(".die");
  const isLate = timeStamp - (shownAt.get(target.closest("[data-new]") ?? target) ?? -Infinity) < DOUBLE_TAP_MS;
  if (control && (isLate || (isDouble && !isSameDie))) {
    event.preventDefault();
    event.stopPropagation();
  }
  last = { timeStamp, x, y, control };
}

export const guardTaps = () => addEventListener("click", dropSecondTap, true);
