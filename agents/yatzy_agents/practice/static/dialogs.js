import { h } from "./dom.js";
import { t } from "./language.js";

export const closeDialog = () => document.querySelector("dialog")?.close();

/** Shows a dialog, and resolves to the id of the button that closed it. The first must be harmless. */
export function ask(title, content, choices = ["close"]) {
  const buttons = choices.map((id, place) => h("button", { id, value: id, class: place ? "" : "primary", autofocus: !place }, t(id)));
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", "aria-describedby": "dialog-text" },
    h("h2", { id: "dialog-title" }, title),
    h("div", { id: "dialog-text", tabindex: 0 }, content),
    h("form", { method: "dialog", class: "choices" }, buttons));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((done) => dialog.addEventListener("close", () => {
    dialog.remove();
    done(dialog.returnValue);
  }));
}

export const agrees = async (title, text, yes) => (await ask(title, h("p", {}, text), ["notNow", yes])) === yes;
