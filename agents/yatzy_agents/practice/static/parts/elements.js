// Elements as plain data, which browser/drawing.js puts on the screen. Text only ever stays text,
// so a name can never become markup.

/**
 * A handler, such as `onclick`, gets the control's value. An element with a new `key` is made anew,
 * which plays its animation and its `data-sound`.
 * @typedef {{ tag: string, props: Record<string, unknown>, children: (Node | string)[] }} Node
 */
/** @typedef {Node | string | false | null | undefined | 0 | Children} Child */
/** @typedef {{ readonly [place: number]: Child, length: number, map: unknown }} Children */
/**
 * What every screen is drawn from.
 * @typedef {{ state: import("../state/types.js").State, act: import("../actions.js").Actions, t: import("./words.js").Words }} Page
 */

/** @type {(tag: string, props?: Node["props"], ...children: Child[]) => Node} */
export const h = (tag, props = {}, ...children) => ({ tag, props, children: /** @type {Node["children"]} */ (/** @type {unknown[]} */ (children).flat(9).filter(Boolean)) });

/** @type {(id: string, label: Child, onclick: () => unknown, props?: Node["props"]) => Node} */
export const button = (id, label, onclick, props) => h("button", { id, type: "button", onclick, ...props }, label);

/** @type {(href: string, label: Child, props?: Node["props"]) => Node} */
export const link = (href, label, props) => h("a", { class: "button", href, ...props }, label);

/** @type {(...children: Child[]) => Node} */
export const quiet = (...children) => h("p", { class: "quiet" }, children);

/** @type {(header: Child[], rows: Child[][]) => Node} */
export const table = (header, rows) =>
  h("table", { class: "list" },
    h("thead", {}, h("tr", {}, header.map((label) => h("th", { scope: "col" }, label)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))))));

const ICONS = {
  hint: "M9 18h6M10 21h4M12 3a6 6 0 0 0-3.5 10.9V15h7v-1.1A6 6 0 0 0 12 3z",
  back: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3",
  more: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6 6 18",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18c-5 5-5 13 0 18 5-5 5-13 0-18M3 12h18",
  cup: "M7 4h10v6a5 5 0 0 1-10 0zM7 6H4c0 3 1 5 3 5M17 6h3c0 3-1 5-3 5M12 15v5M8 20h8",
};

/** @param {keyof typeof ICONS} name */
export const icon = (name) => h("svg", { viewBox: "0 0 24 24", class: "icon", "aria-hidden": true }, h("path", { d: ICONS[name] }));
