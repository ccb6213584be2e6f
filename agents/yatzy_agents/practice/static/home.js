// The start: the lessons, the games under way, and a new game.
import { guarded, insist } from "./api.js";
import { diceRow } from "./dice.js";
import { fill, h, link } from "./dom.js";
import { form, nameField, tutorSwitch } from "./forms.js";
import { begin, catchUp, evenMatch, startPractice, underWay } from "./games.js";
import { gameLine } from "./history.js";
import { t } from "./language.js";
import { allGames, prefer, preferences } from "./storage.js";

const LEVELS = ["beginner", "easy", "medium", "hard", "champion"];
const GAMES_SHOWN = 3;

function showUnderWay() {
  const games = underWay().reverse();
  fill("under-way", games.length > 0 && [
    h("h2", {}, t("unfinished")),
    h("ul", { class: "games" }, games.slice(0, GAMES_SHOWN).map((entry) => h("li", {}, gameLine(entry)))),
    games.length > GAMES_SHOWN && link("#history", t("allUnderWay", { count: games.length }), { id: "all-games" }),
  ]);
}

/** What the chosen opponent is like. `levels` are the server's, once it has told them. */
async function describeOpponent(levels, signal) {
  const { level, strength } = preferences();
  const mean = level === "custom" ? strength : levels?.means[level];
  fill("opponent", level === "champion" ? t("fullStrength") : mean && t("averages", { mean }));
  if (level !== "match") return;
  const found = await evenMatch(signal);
  if (preferences().level !== "match") return;
  fill("opponent", found ? t("matched", { strength: found.strength ?? t(found.nearest_level), count: found.games }) : t("noMatchYet"));
}

function showChoices(levels, signal) {
  const describe = () => guarded(() => describeOpponent(levels, signal));
  const [min, max] = levels?.strengths ?? [];
  if (levels && !min && preferences().level === "custom") prefer({ level: "easy" });
  if (min) prefer({ strength: Math.min(Math.max(preferences().strength, min), max) });
  const choice = (level) =>
    h("label", {},
      h("input", {
        type: "radio", name: "level", id: `level-${level}`, value: level, checked: level === preferences().level,
        disabled: level === "custom" && !min,
        onchange: () => {
          prefer({ level });
          showChoices(levels, signal);
        },
      }),
      h("span", {}, t(level)));
  const slide = (event) => {
    prefer({ strength: Number(event.target.value) });
    describe();
  };
  fill("levels",
    h("legend", {}, t("level")),
    [...LEVELS, "match", "custom"].map(choice),
    min && preferences().level === "custom" &&
      h("input", { id: "strength", type: "range", min, max, value: preferences().strength, "aria-label": t("strength"), oninput: slide }));
  describe();
}

export async function showHome(signal) {
  const isNew = !allGames().length && !preferences().done.includes("turn");
  fill("main", h("div", { class: "narrow" },
    h("div", { class: "emblem", "aria-hidden": true }, diceRow([2, 3, 4, 5, 6])),
    isNew && h("section", { class: "panel" },
      h("h2", {}, t("newHere")),
      link("#learn/turn", t("learnTurn"), { id: "first-turn", class: "button primary" })),
    h("section", { class: "panel", id: "under-way" }),
    form("start", t("start"), () => startPractice(preferences().level, preferences().strength, signal),
      h("h2", {}, t("practice")),
      h("fieldset", { class: "levels", id: "levels" }),
      h("p", { id: "opponent", class: "quiet", "aria-live": "polite" }),
      tutorSwitch()),
    form("make-room", t("makeRoom"), () => begin("rooms", { name: preferences().name }, signal),
      h("h2", {}, t("room")), h("p", {}, t("roomAbout")), nameField())));
  showUnderWay();
  showChoices(null, signal);
  await guarded(async () => {
    showChoices(await insist("levels", { signal }), signal);
    await catchUp(signal);
    showUnderWay();
  });
}
