// Makes the DOM look like the elements that the screens give, and changes only what differs. So the
// focus, a selection, a running animation and a live region all outlast a new drawing.
/** @import { Node as Drawn } from "../parts/elements.js" */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, Drawn>} */
const drawn = new WeakMap();

/** @param {Drawn | string} node */
const keyOf = (node) => (typeof node === "string" ? "" : `${node.tag} ${node.props.id ?? String(node.props.class).split(" ")[0]} ${node.props.key}`);

/** @param {Event} event */
function handle(event) {
  const control = /** @type {HTMLInputElement} */ (event.currentTarget);
  const handler = drawn.get(control)?.props[`on${event.type}`];
  if (event.type === "submit") event.preventDefault();
  if (typeof handler !== "function" || !control.isConnected) return;
  if (control.type !== "file") return handler(control.type === "checkbox" ? control.checked : control.value);
  if (control.files?.length) handler(control.files[0]);
  control.value = "";
}

/** @type {(element: Element, name: string, value: unknown) => void} */
function setProp(element, name, value) {
  if (name.startsWith("on")) element.addEventListener(name.slice(2), handle);
  else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
  else element.setAttribute(name, String(value));
}

/** @type {(element: Element, node: Drawn, made: Element[]) => void} */
function update(element, node, made) {
  const [before, { props }] = [drawn.get(element)?.props ?? {}, node];
  drawn.set(element, node);
  for (const name of Object.keys({ ...before, ...props })) if (name !== "key" && props[name] !== before[name]) setProp(element, name, props[name]);
  if (element instanceof HTMLInputElement) {
    if ("checked" in props) element.checked = Boolean(props.checked);
    if ("value" in props && element.value !== String(props.value)) element.value = String(props.value);
  }

  /** @type {Map<string | undefined, ChildNode[]>} */
  const spare = new Map();
  for (const child of element.childNodes) {
    const old = drawn.get(child);
    const key = child instanceof Text ? "" : old && keyOf(old);
    spare.set(key, [...(spare.get(key) ?? []), child]);
  }
  const kept = node.children.map((child) => spare.get(keyOf(child))?.shift());
  for (const child of [...spare.values()].flat()) {
    if (child instanceof HTMLDialogElement) child.close(); // which gives the focus back
    child.remove();
  }
  node.children.forEach((child, place) => {
    const own = kept[place] ?? create(child, element, made);
    if (typeof child !== "string") update(/** @type {Element} */ (own), child, made);
    else if (own.nodeValue !== child) own.nodeValue = child;
    if (element.childNodes[place] !== own) element.insertBefore(own, element.childNodes[place] ?? null);
  });
}

/** @type {(node: Drawn | string, parent: Element, made: Element[]) => ChildNode} */
function create(node, parent, made) {
  if (typeof node === "string") return new Text();
  const element = node.tag === "svg" || parent.namespaceURI === SVG ? document.createElementNS(SVG, node.tag) : document.createElement(node.tag);
  made.push(element);
  return element;
}

/**
 * If the control with the focus has gone, the focus goes to its like, to the main button, or to the screen.
 * @param {Element} root
 * @param {Drawn} node
 * @returns {Element[]} the elements that are new
 */
export function draw(root, node) {
  /** @type {Element[]} */
  const made = [];
  const focused = document.activeElement;
  update(root, node, made);
  /** @type {Element | null | undefined} */
  let target = made.find((each) => each.matches("[data-focus]"));
  if (focused && (!focused.isConnected || focused.matches(":disabled")) && [focused, document.body].includes(document.activeElement ?? focused)) {
    const twin = document.getElementById(focused.id);
    target ??= twin && twin !== focused ? twin : (root.querySelector(".main") ?? root.querySelector("main"));
  }
  if (target instanceof HTMLElement) target.focus({ preventScroll: true });
  for (const element of made) if (element instanceof HTMLDialogElement) element.showModal();
  return made;
}
