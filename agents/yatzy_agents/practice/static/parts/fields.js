// Controls that several screens share.
import { prefer, preferences } from "../state/saved.js";
import { button, h } from "./elements.js";

/** @import { Child, Node, Page } from "./elements.js" */

const MAX_NAME_LENGTH = 40;

/** @type {(id: string, label: string, send: () => unknown, isBusy: boolean, ...children: Child[]) => Node} */
export const form = (id, label, send, isBusy, ...children) =>
  h("form", { class: "panel", key: id, onsubmit: send }, children, h("button", { id, class: "primary", "aria-busy": isBusy }, label));

/** @param {Page} page */
export const nameField = ({ state, act, t }) =>
  h("label", { class: "field" }, t("name"),
    h("input", {
      id: "name", dir: "auto", maxlength: MAX_NAME_LENGTH, autocomplete: "nickname", value: preferences(state).name,
      oninput: (/** @type {string} */ name) => act.change(prefer, { name: name.replace(/[\p{Cc}\p{Cs}]/gu, " ") }),
    }));

/** @type {(page: Page, name: "tutor" | "sound") => Node} */
export const toggle = ({ state, act, t }, name) =>
  h("label", { class: "switch" },
    h("input", { id: name, type: "checkbox", checked: preferences(state)[name], onchange: (/** @type {boolean} */ isOn) => act.change(prefer, { [name]: isOn }) }),
    t(`switch.${name}`));

/** @type {(page: Page, id: string) => Node} */
export const outcome = ({ state: { visit }, t }, id) => h("p", { id, class: "outcome", role: "status" }, visit.outcome && t(visit.outcome.key, visit.outcome.values));

/**
 * A link to this page, to copy.
 * @type {(page: Page, id: string, label: string, hash: string) => Child}
 */
export function linkField(page, id, label, hash) {
  const { state, act, t } = page;
  const url = state.tab.url + hash;
  return [
    h("label", { class: "field" }, label, h("input", { id, dir: "ltr", readonly: true, value: url })),
    h("div", { class: "actions" },
      button(`copy-${id}`, t("copy"), () => act.copy(url), { class: "primary" }),
      state.tab.canShare && button(`share-${id}`, t("share"), () => act.share(url))),
    outcome(page, `${id}-outcome`),
  ];
}
