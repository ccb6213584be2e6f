// Steps through the frames of replay.html.

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @returns {Kind[]}
 */
function all(selector, kind) {
  return [...document.querySelectorAll(`.replay ${selector}`)].flatMap((each) => (each instanceof kind ? [each] : []));
}

const frames = all(".frame", HTMLElement);
const buttons = all("button", HTMLButtonElement);
const [slider] = all("input", HTMLInputElement);
const [curve] = all(".curve", SVGSVGElement);
const [marker] = all(".now", SVGPathElement);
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
  marker.setAttribute("transform", `translate(${index})`);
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
