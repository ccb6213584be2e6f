// Builds elements. Text is only ever set as text, so a name can never become markup.

export function h(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "circle", "polyline", "line", "text"].includes(tag);
  const element = isSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const button = (id, label, onclick, attributes = {}) =>
  h("button", { id, type: "button", onclick, ...attributes }, label);

export const table = (header, rows) =>
  h("table", { class: "list" },
    h("thead", {}, h("tr", {}, header.map((label) => h("th", { scope: "col" }, label)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))));

/** Replaces a region's content, and keeps the keyboard's focus on the control with the same id. */
export function fill(id, ...children) {
  const region = document.getElementById(id);
  const focused = region.contains(document.activeElement) ? document.activeElement.id : "";
  region.replaceChildren(...present(children));
  if (focused) {
    const again = document.getElementById(focused);
    (again && !again.disabled ? again : region).focus({ preventScroll: true });
  }
}

/** Tells a screen reader. */
export function announce(text) {
  const announcer = document.getElementById("announcer");
  announcer.append(h("p", {}, text));
  while (announcer.children.length > 3) announcer.firstChild.remove();
}

export const link = (href, label, attributes = {}) => h("a", { class: "button", href, ...attributes }, label);

/** A screen that only says something, and leads on. */
export const showNote = (title, text, ...ways) =>
  fill("main", h("section", { class: "narrow panel", id: "note" }, h("h2", {}, title), text && h("p", {}, text), ways));

export const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
