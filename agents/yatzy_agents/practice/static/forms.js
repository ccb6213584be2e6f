// Fields that several screens share.
import { perform } from "./actions.js";
import { guarded } from "./api.js";
import { button, h } from "./dom.js";
import { t } from "./language.js";
import { trouble } from "./notices.js";
import { prefer, preferences } from "./storage.js";

const MAX_NAME_LENGTH = 40;

/** A form that cannot be sent again while it is under way. */
export function form(id, label, send, ...children) {
  const submit = h("button", { id, class: "primary" }, label);
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    trouble();
    await guarded(() => perform(send, id));
    submit.disabled = false;
  };
  return h("form", { class: "panel", onsubmit }, children, submit);
}

export const nameField = () =>
  h("label", { class: "field" }, t("name"),
    h("input", {
      id: "name", dir: "auto", maxlength: MAX_NAME_LENGTH, autocomplete: "nickname", value: preferences().name,
      oninput: (event) => prefer({ name: event.target.value.replace(/[\p{Cc}\p{Cs}]/gu, " ") }),
    }));

export const tutorSwitch = () =>
  h("label", { class: "switch" },
    h("input", {
      id: "tutor", type: "checkbox", checked: preferences().tutor,
      onchange: (event) => prefer({ tutor: event.target.checked }),
    }),
    t("tutor"));

/** A link to this page, to copy. */
export function linkField(id, label, hash) {
  const url = `${location.origin}${location.pathname}#${hash}`;
  const field = h("input", { id, dir: "ltr", readonly: true, value: url, onfocus: () => field.select() });
  const outcome = h("p", { id: `${id}-outcome`, class: "quiet outcome", role: "status" });
  const copy = async () => {
    field.focus();
    // Plain HTTP has no clipboard, but most browsers still obey the older command.
    const isCopied = (await navigator.clipboard?.writeText(url).then(() => true, () => false)) || document.execCommand("copy");
    outcome.textContent = t(isCopied ? "copied" : "copyByHand");
  };
  return [
    h("label", { class: "field" }, label, field),
    h("div", { class: "actions" },
      button(`copy-${id}`, t("copy"), copy, { class: "primary" }),
      navigator.share && button(`share-${id}`, t("share"), () => navigator.share({ url }).catch(() => {}))),
    outcome,
  ];
}
