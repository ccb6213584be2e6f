// The keyboard. A key presses the button that names it in `aria-keyshortcuts`. A group with
// `data-arrows` is one stop for Tab, and the arrow keys move within it, as its buttons lie.

/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ASIDE_WEIGHT = 4; // so that a button in line wins over a nearer one beside the line

/** @type {WeakMap<Element, EventTarget>} For each group, the button that last had the focus. */
const stops = new WeakMap();

/** @param {Element} group */
const buttonsIn = (group) => [...group.querySelectorAll("button")].filter((button) => !button.disabled);

/** @param {Element} element */
function centre(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/**
 * Up and down stay among buttons of one kind, such as the boxes that can be scored.
 * @param {HTMLElement} from
 * @param {HTMLElement[]} buttons
 * @param {[number, number]} direction
 */
function neighbour(from, buttons, [right, down]) {
  const [x, y] = centre(from);
  const distances = buttons.map((button) => {
    const [toX, toY] = centre(button);
    const ahead = (toX - x) * right + (toY - y) * down;
    const aside = Math.abs((toX - x) * down + (toY - y) * right);
    return ahead > 1 && (right || button.classList[0] === from.classList[0]) ? ahead + ASIDE_WEIGHT * aside : Infinity;
  });
  const least = Math.min(...distances);
  return least < Infinity ? buttons[distances.indexOf(least)] : from;
}

/** A group's `data-arrows` selects the button at which to begin. */
export function placeTabStops() {
  for (const group of document.querySelectorAll("[data-arrows]")) {
    const buttons = buttonsIn(group);
    const stop = buttons.find((each) => each === stops.get(group)) ?? buttons.find((each) => each.matches(String(group.getAttribute("data-arrows")))) ?? buttons[0];
    for (const button of buttons) if (button.tabIndex !== (button === stop ? 0 : -1)) button.tabIndex = button === stop ? 0 : -1;
  }
}

export function listenToKeys() {
  addEventListener("focusin", ({ target }) => {
    const group = target instanceof Element && target.closest("[data-arrows]");
    if (group) stops.set(group, target);
    if (target instanceof HTMLInputElement && target.readOnly) target.select();
    placeTabStops();
  });

  window.addEventListener("keydown", (event) => {
    const from = /** @type {HTMLElement} */ (event.target);
    if (event.repeat && event.key === "Enter") event.preventDefault();
    if (event.altKey || event.ctrlKey || event.metaKey || document.querySelector("dialog")) return;
    const [group, direction] = [from.closest("[data-arrows]"), DIRECTIONS[event.key]];
    if (group && direction) {
      event.preventDefault();
      neighbour(from, buttonsIn(group), direction).focus();
    }
    // By its place on the keyboard, so that it works in any layout.
    const key = event.code.replace(/^(Digit|Numpad|Key)/, "");
    const button = [...document.querySelectorAll("button")].find((each) => each.getAttribute("aria-keyshortcuts") === key);
    if (!button || event.repeat) return;
    if (key === "Escape") button.focus();
    button.click();
  });
}
