// A question or an answer, over the screen.
import { show } from "../state/visits.js";
import { button, h } from "./elements.js";

/** @import { Child, Page } from "./elements.js" */
/**
 * Each choice is a button's id, which is also the key of its words, and what it does. By default it closes the dialog.
 * @typedef {{ title: string, content: Child, choices?: [string, (() => unknown)?][] }} Question
 */

/**
 * The first choice takes the focus, so it must be harmless.
 * @param {Page} page
 * @param {Question} question
 */
export function dialog({ state, act, t }, { title, content, choices = [["close"]] }) {
  const close = () => act.change(show);
  return h("dialog", { key: state.visit.dialog?.kind, "aria-labelledby": "dialog-title", "aria-describedby": "dialog-text", onclose: close },
    h("h2", { id: "dialog-title" }, title),
    h("div", { id: "dialog-text", tabindex: 0 }, content),
    h("div", { class: "choices" }, choices.map(([id, choose = close], place) => button(id, t(id), choose, { class: place ? "" : "primary", autofocus: !place }))));
}
