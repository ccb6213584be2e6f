import { h } from "./dom.js";
import { t } from "./language.js";
import { holdBack } from "./place.js";

let finish = async () => {};

/** Wait for it before changing the address, since a dialog has an entry in the history. */
export const closeDialog = () => finish("");

/** Shows a dialog, and resolves to the id of the button that closed it. The first must be harmless. */
export function ask(title, content, choices = ["close"]) {
  const buttons = choices.map((id, place) => h("button", { id, value: id, class: place ? "" : "primary" }, t(id)));
  const dialog = h("dialog", { "aria-labelledby": "dialog-title", "aria-describedby": "dialog-text" },
    h("h2", { id: "dialog-title" }, title),
    h("div", { id: "dialog-text", tabindex: 0 }, content),
    h("form", { method: "dialog", class: "choices" }, buttons));
  document.body.append(dialog);
  dialog.showModal();
  buttons[0].focus();
  return new Promise((done) => {
    let closing;
    const close = (choice) => (closing ??= release().then(() => {
      dialog.close();
      dialog.remove();
      done(choice);
    }));
    const release = holdBack(() => close(""));
    finish = close;
    for (const name of ["submit", "cancel", "close"]) {
      dialog.addEventListener(name, (event) => {
        event.preventDefault();
        close(event.submitter?.value ?? "");
      });
    }
  });
}

export const agrees = async (title, text, yes) => (await ask(title, h("p", {}, text), ["notNow", yes])) === yes;
