// The screens before a game: the start, an invitation, and a room that waits for its guest.
import { guarded, sit } from "./api.js";
import { diceRow } from "./dice.js";
import { button, fill, h } from "./dom.js";
import { date, t } from "./language.js";
import { allGames, prefer, preferences } from "./storage.js";

const LEVELS = ["beginner", "easy", "medium", "hard", "champion"];
const MAX_NAME_LENGTH = 40;

export async function startPractice(level) {
  location.hash = `game/${await sit("games", { level })}`;
}

/** A form that cannot be sent again while it is under way. */
function form(id, label, send, ...children) {
  const submit = h("button", { id, class: "primary" }, label);
  const onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    await guarded(send);
    submit.disabled = false;
  };
  return h("form", { class: "panel", onsubmit }, children, submit);
}

const nameField = () =>
  h("label", { class: "field" }, t("name"),
    h("input", {
      id: "name", dir: "auto", maxlength: MAX_NAME_LENGTH, autocomplete: "nickname", value: preferences().name,
      oninput: (event) => prefer({ name: event.target.value }),
    }));

export const tutorSwitch = () =>
  h("label", { class: "switch" },
    h("input", {
      id: "tutor", type: "checkbox", checked: preferences().tutor,
      onchange: (event) => prefer({ tutor: event.target.checked }),
    }),
    t("tutor"));

export function showHome() {
  const levels = LEVELS.map((level) =>
    h("label", {},
      h("input", {
        type: "radio", name: "level", value: level, checked: level === preferences().level,
        onchange: () => prefer({ level }),
      }),
      h("span", {}, t(level))));
  const makeRoom = async () => {
    location.hash = `game/${await sit("rooms", { name: preferences().name })}`;
  };
  const unfinished = allGames().filter((game) => !game.result).slice(-3).reverse();
  fill("main", h("div", { class: "narrow" },
    h("div", { class: "emblem", "aria-hidden": true }, diceRow([2, 3, 4, 5, 6])),
    unfinished.length > 0 && h("section", { class: "panel" },
      h("h2", {}, t("unfinished")),
      unfinished.map((game) =>
        h("a", { class: "button", href: `#game/${game.id}` },
          t("resume", { against: t(game.level ?? "room"), date: date(game.began) })))),
    form("start", t("start"), () => startPractice(preferences().level),
      h("h2", {}, t("practice")),
      h("fieldset", { class: "levels" }, h("legend", {}, t("level")), levels),
      tutorSwitch()),
    form("make-room", t("makeRoom"), makeRoom, h("h2", {}, t("room")), h("p", {}, t("roomAbout")), nameField())));
}

export function showInvitation(id, onSeated) {
  const join = () => sit(`games/${id}/join`, { name: preferences().name }).then(onSeated);
  fill("main", h("div", { class: "narrow" }, form("join", t("join"), join, h("h2", {}, t("invited")), nameField())));
}

export function waitingRoom(id) {
  const url = `${location.origin}${location.pathname}#game/${id}`;
  const link = h("input", { id: "link", dir: "ltr", readonly: true, value: url, onfocus: () => link.select() });
  const copy = button("copy", t("copy"), async () => {
    link.select(); // without HTTPS there is no clipboard, so leave the link ready to copy by hand
    await navigator.clipboard?.writeText(url).then(() => (copy.textContent = t("copied")), () => {});
  }, { class: "primary" });
  return h("section", { class: "narrow panel" },
    h("h2", {}, t("waiting")),
    h("label", { class: "field" }, t("sendLink"), link),
    copy,
    navigator.share && button("share", t("share"), () => navigator.share({ url }).catch(() => {})));
}
