// Makes a group of buttons one stop for Tab. The arrow keys move within it, as the buttons lie.

/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ASIDE_WEIGHT = 4; // so that a button in line wins over a nearer one beside the line

/** @type {Map<string, string>} For each group, the id of the button that last had the focus. */
const stops = new Map();

/** @param {Element} element */
function centre(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/**
 * Up and down stay among buttons of one kind, such as the boxes that can be scored.
 * @param {HTMLButtonElement} from
 * @param {HTMLButtonElement[]} buttons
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

/**
 * @param {string} name
 * @param {HTMLElement} group
 * @param {string} first selects the button at which to begin
 */
export function withArrows(name, group, first) {
  const buttons = [...group.querySelectorAll("button")].filter((button) => !button.disabled);
  /** @param {unknown} stop */
  const stopAt = (stop) => {
    for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  };
  stopAt(buttons.find(({ id }) => id === stops.get(name)) ?? buttons.find((button) => button.matches(first)) ?? buttons[0]);
  group.addEventListener("focusin", ({ target }) => {
    stops.set(name, /** @type {Element} */ (target).id);
    stopAt(target);
  });
  group.addEventListener("keydown", (event) => {
    const direction = DIRECTIONS[event.key];
    if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    neighbour(/** @type {HTMLButtonElement} */ (event.target), buttons, direction).focus();
  });
  return group;
}
