// The lessons: a guided first turn, and exercises whose answers come from the engine.
import { isSame, toPlay } from "./advice.js";
import { ruleOf } from "./boxes.js";
import { cards } from "./cards.js";
import { ask } from "./dialogs.js";
import { afterRoll, diceRow, keeping } from "./dice.js";
import { button, fill, h, link, showNote } from "./dom.js";
import { dueDrills } from "./drills.js";
import { dataFile, waitFor } from "./files.js";
import { catchUp } from "./games.js";
import { diceText, moveText, number, t } from "./language.js";
import { backToGame } from "./lost.js";
import { rename } from "./place.js";
import { Puzzle } from "./puzzle.js";
import { jokerRule } from "./rules.js";
import { GAMES_CHANGED, prefer, preferences } from "./storage.js";

const LESSONS = ["turn", "boxes", "bonuses", "joker", "moves"];

export function showLessons(signal) {
  let before;
  const update = () => before !== (before = dueDrills().length) && listLessons();
  update();
  addEventListener(GAMES_CHANGED, update, { signal });
  catchUp(signal);
}

function listLessons() {
  const line = (href, title, about, mark) =>
    h("li", {}, h("a", { class: "game", href }, h("strong", {}, title), h("span", { class: "earned" }, mark), h("span", { class: "quiet" }, about)));
  const due = dueDrills().length;
  fill("main", h("section", { class: "narrow panel" },
    h("h2", {}, t("nav.learn")),
    h("ul", { class: "games" },
      LESSONS.map((name) =>
        line(`#learn/${name}`, t(`lesson.${name}`), t(`lesson.${name}About`), preferences().done.includes(name) && t("done"))),
      line("#drill", t("drills"), t("drillsAbout"), due > 0 && t("due", { count: due }))),
    backToGame()));
}

/** The first turn says what to do, and goes on only when that is done. */
class GuidedTurn extends Puzzle {
  message() {
    const { move } = toPlay(this.game.moves);
    if (this.chosen === move.score) return super.message();
    return t(`guide${this.game.rolls_left}`, { dice: diceText(move.keep ?? []), box: move.score && t(move.score) });
  }

  play(move) {
    const best = toPlay(this.game.moves);
    if (isSame(move, best.move)) this.moveOn();
    else ask(t("guideAgain"), [h("h3", {}, moveText(best.move)), best.move.keep && diceRow(best.move.keep)], ["tryAgain"]);
  }
}

/** The joker is named only in its own lesson, which teaches it first. */
function reasons({ box, joker, answer }, isJokerTaught) {
  const { points, upper, upper_bonus: upperBonus, yatzy_bonus: yatzyBonus, total } = answer;
  return [
    joker && isJokerTaught ? t(`joker.${joker}`, { box: t(box) }) : ruleOf(box),
    t(points ? "why.points" : "why.zero", { points, box: t(box) }),
    upperBonus > 0 && t("why.upperBonus", { upper, bonus: upperBonus }),
    !upperBonus && upper > points && !joker && t("why.noUpperBonus", { upper }),
    joker && t(yatzyBonus ? "why.yatzyBonus" : "why.noYatzyBonus", { bonus: yatzyBonus }),
    total !== points && t("why.total", { total }),
  ];
}

function showSum(exercise, title, onward, isJokerTaught) {
  const { dice, box, choices, answer } = exercise;
  const reply = async (choice) => {
    const verdict = choice === answer.total ? t("right") : t("wrong", { total: answer.total });
    const content = [diceRow(dice), reasons(exercise, isJokerTaught).map((text) => text && h("p", {}, text))];
    if ((await ask(verdict, content, ["next"])) === "next") onward();
  };
  fill("main", h("div", { class: "narrow" },
    h("section", { class: "panel exercise" },
      h("h2", {}, title),
      isJokerTaught && h("div", { class: "quiet" }, jokerRule()),
      diceRow(dice),
      h("p", { id: "question" }, t(exercise.cards[0].total ? "askGain" : "askPoints", { box: t(box) })),
      h("div", { class: "actions" }, choices.map((choice) => button(`answer-${choice}`, number(choice), () => reply(choice))))),
    exercise.cards[0].total > 0 && cards(exercise),
    link("#learn", t("leave"), { id: "leave" })));
}

function showEnd(name) {
  prefer({ done: [...new Set([...preferences().done, name])] });
  const next = LESSONS[LESSONS.indexOf(name) + 1];
  showNote(t("lessonDone", { lesson: t(`lesson.${name}`) }), t(`lesson.${name}End`),
    next && link(`#learn/${next}`, t("nextLesson", { lesson: t(`lesson.${next}`) }), { id: "next-lesson", class: "button primary" }),
    backToGame());
}

/** Without a place in the address, the lesson goes on where it was left. */
export async function showLesson(name, asked, signal) {
  if (!LESSONS.includes(name)) return showLessons(signal);
  const all = (await waitFor(dataFile("lessons.json"), signal))[name];
  const place = Number(asked ?? preferences().places[name] ?? 0);
  const exercise = all[place];
  rename(`#learn/${name}/${place}`);
  prefer({ places: { ...preferences().places, [name]: exercise && place } });
  if (!exercise) return place === all.length ? showEnd(name) : showLessons(signal);
  const title = t("exercise", { lesson: t(`lesson.${name}`), place: place + 1, count: all.length });
  const onward = () => location.replace(`#learn/${name}/${place + 1}`);
  if (exercise.choices) return showSum(exercise, title, onward, name === "joker");
  if (name !== "turn") return new Puzzle(exercise, signal, { title, onward });
  let hand = afterRoll([], all[0].dice);
  for (let roll = 1; roll <= place; roll++) hand = afterRoll(keeping(hand, toPlay(all[roll - 1].moves).move.keep), all[roll].dice);
  return new GuidedTurn(exercise, signal, { title, onward, hand });
}
