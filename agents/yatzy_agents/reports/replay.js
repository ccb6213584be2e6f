// Steps through the frames of replay.html, under the graph of the game.
import { courseOf, graph } from "./graph.js";

const SVG_TAGS = ["svg", "path", "polygon", "polyline", "circle", "line"];

/** @type {(tag: string, attributes: Record<string, unknown>, ...children: (Element | string)[]) => Element} */
function element(tag, attributes, ...children) {
  const made = SVG_TAGS.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @returns {Kind[]}
 */
function all(selector, kind) {
  return [...document.querySelectorAll(`.replay ${selector}`)].flatMap((each) => (each instanceof kind ? [each] : []));
}

const [figure] = all("figure", HTMLElement);
const [caption] = all("figcaption", HTMLElement);
/** @type {{ review: import("./graph.js").Review, seat: number, names: string[] }} */
const { review, seat, names } = JSON.parse(String(figure.dataset.graph));
const course = courseOf(review, seat);
caption.after(graph(element, course, {
  title: String(caption.textContent),
  tick: (height) => (course.measure === "chance" ? `${100 * height}%` : height.toFixed(0)),
  legend: { own: `Mistakes of ${names[seat]}`, other: `Mistakes of ${names[1 - seat]}`, decisive: "The deciding roll" },
}));

const frames = all(".frame", HTMLElement);
const buttons = all("button", HTMLButtonElement);
const [slider] = all("input", HTMLInputElement);
const [curve] = all(".curve", SVGSVGElement);
const marker = curve.appendChild(element("line", { class: "now", y2: "100%" }));
let shown = 0;

/** Where each button leads. @type {Record<string, () => number>} */
const targets = {
  back: () => shown - 1,
  next: () => shown + 1,
  mistake: () => frames.findIndex((frame, index) => index > shown && frame.classList.contains("mistake")),
};
/** @type {Record<string, () => number>} */
const keys = { ArrowLeft: targets.back, ArrowRight: targets.next, KeyM: targets.mistake };

/** @param {number} index */
function show(index) {
  if (!frames[index]) return;
  frames[shown].hidden = true;
  frames[index].hidden = false;
  shown = index;
  slider.value = String(index);
  for (const end of ["x1", "x2"]) marker.setAttribute(end, `${(100 * index) / Math.max(frames.length - 1, 1)}%`);
  for (const button of buttons) button.ariaDisabled = String(!frames[targets[button.dataset.go ?? ""]()]);
}

for (const button of buttons) button.addEventListener("click", () => show(targets[button.dataset.go ?? ""]()));
slider.addEventListener("input", () => show(slider.valueAsNumber));
curve.addEventListener("click", (event) => {
  const { left, width } = curve.getBoundingClientRect();
  show(Math.round(((event.clientX - left) / width) * (frames.length - 1)));
});
document.addEventListener("keydown", (event) => {
  const target = keys[event.code];
  if (!target || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  show(target());
});
show(slider.valueAsNumber);
