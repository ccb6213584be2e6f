// The start: the lessons, the games under way, and a new game.
import { device } from "./backends/device.js";
import { diceRow } from "./dice.js";
import { fill, h, link } from "./dom.js";
import { form, nameField, tutorSwitch } from "./forms.js";
import { catchUp, evenMatch, makeRoom, startPractice, underWay } from "./games.js";
import { gameLine } from "./history.js";
import { number, strengthText, t } from "./language.js";
import { site } from "./site.js";
import { allGames, GAMES_CHANGED, prefer, preferences } from "./storage.js";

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

/** What the chosen opponent is like. */
function describeOpponent() {
  const fixed = site.strength && { level: site.means[site.strength] ? site.strength : "custom", strength: site.strength };
  const { level, strength } = fixed || preferences();
  const found = level === "match" && evenMatch();
  const matched = found ? t("matched", { strength: strengthText(found.opponent), count: found.games }) : t("noMatchYet");
  const averages = t("averages", { mean: level === "custom" ? strength : site.robotsMeans[level] });
  fill("opponent", level === "match" ? matched : level === "champion" ? t(site.playsToWin ? "fullStrength" : "fullStrengthForPoints") : averages);
}

function showChoices() {
  const [min, max] = site.strengths ?? [];
  if (!min && preferences().level === "custom") prefer({ level: "easy" });
  if (min) prefer({ strength: Math.min(Math.max(preferences().strength, min), max) });
  const choice = (level) =>
    h("label", {},
      h("input", {
        type: "radio", name: "level", id: `level-${level}`, value: level, checked: level === preferences().level,
        disabled: level === "custom" && !min,
        onchange: () => {
          prefer({ level });
          showChoices();
        },
      }),
      h("span", {}, t(level)));
  const slide = (event) => {
    prefer({ strength: Number(event.target.value) });
    describeOpponent();
  };
  fill("levels",
    h("legend", {}, t("level")),
    [...LEVELS, "match", "custom"].map(choice),
    min && preferences().level === "custom" && [
      h("input", { id: "strength", type: "range", min, max, value: preferences().strength, "aria-label": t("strength"), oninput: slide }),
      h("p", { id: "ends", class: "quiet" }, h("span", {}, t("weakest", { mean: number(min) })), h("span", {}, t("strongest", { mean: number(max) }))),
    ]);
  describeOpponent();
}

export function showHome(signal) {
  const isNew = !allGames().length && !preferences().done.includes("turn");
  fill("main", h("div", { class: "narrow" },
    h("div", { class: "emblem", "aria-hidden": true }, diceRow([2, 3, 4, 5, 6])),
    isNew && h("section", { class: "panel" },
      h("h2", {}, t("newHere")),
      link("#learn/turn", t("learnTurn"), { id: "first-turn", class: "button primary" })),
    h("section", { class: "panel", id: "under-way" }),
    form("start", t("start"), (stay) => startPractice(preferences().level, preferences().strength, stay),
      h("h2", {}, t("practice")),
      !site.strength && h("fieldset", { class: "levels", id: "levels" }),
      h("p", { id: "opponent", class: "quiet", "aria-live": "polite" }),
      tutorSwitch()),
    site.hasServer && form("make-room", t("makeRoom"), (stay) => makeRoom(preferences().name, stay),
      h("h2", {}, t("room")), h("p", {}, t("roomAbout")), nameField())));
  const update = () => {
    showUnderWay();
    describeOpponent();
  };
  if (!site.strength) showChoices();
  update();
  addEventListener(GAMES_CHANGED, update, { signal });
  catchUp(signal);
  if (!site.hasServer) device.isAvailable();
}
