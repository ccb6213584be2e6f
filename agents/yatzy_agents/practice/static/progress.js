// Progress is judged by the points lost to decisions, which the dice cannot flatter.
import { h } from "./dom.js";
import { number, t } from "./language.js";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

function trend(losses) {
  const count = Math.min(Math.floor(losses.length / 2), 10);
  if (count < 2) return t("tooFew");
  const now = mean(losses.slice(-count));
  const before = mean(losses.slice(-2 * count, -count));
  return t(now < 0.9 * before ? "improving" : now > 1.1 * before ? "declining" : "steady", { now, before });
}

function chart(losses) {
  const top = Math.ceil(Math.max(...losses, 1) / 10) * 10;
  const height = (lost) => 110 - (100 * lost) / top;
  const points = losses.map((lost, game) => [44 + (246 * game) / Math.max(losses.length - 1, 1), height(lost)]);
  return h("svg", { viewBox: "0 0 300 120", class: "chart", role: "img", "aria-label": t("progress") },
    [0, top / 2, top].map((lost) => [
      h("line", { x1: 34, x2: 300, y1: height(lost), y2: height(lost) }),
      h("text", { x: 16, y: height(lost) + 4 }, number(lost)),
    ]),
    h("polyline", { points: points.join(" ") }),
    points.map(([cx, cy]) => h("circle", { cx, cy, r: 3 })));
}

/** From the points lost in each game, oldest first. */
export const progress = (losses) =>
  h("section", { class: "panel" },
    h("h2", {}, t("progressTitle")),
    h("p", { id: "trend" }, trend(losses)),
    chart(losses),
    h("p", { class: "quiet" }, t("progress")));
