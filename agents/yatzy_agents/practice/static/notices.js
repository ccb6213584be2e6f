// The banners under the header: what went wrong, and that the server is slow.
import { button, fill, h } from "./dom.js";
import { t } from "./language.js";

const SLOW_MS = 1000;
let said = ""; // also after it was closed, so that a retry does not bring it back
let overdue = 0;

export function trouble(text = "") {
  if (text === said) return;
  said = text;
  const close = button("dismiss", "✕", () => fill("trouble"), { "aria-label": t("close") });
  fill("trouble", text && [h("p", {}, text), close]);
}

export function troubleOver(text) {
  if (text === said) trouble();
}

/** Says that the page is waiting, if the work takes long. */
export async function patiently(work) {
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    if (++overdue === 1) fill("slow", t("slow"));
  }, SLOW_MS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    if (isLate && --overdue === 0) fill("slow");
  }
}
