// One position to try, away from any game. The server has graded every move in it.
import { advised, entryOf, forPoints, lossText, toPlay } from "./advice.js";
import { Board } from "./board.js";
import { scoreboard } from "./cards.js";
import { ask } from "./dialogs.js";
import { button, h } from "./dom.js";
import { moveText, t } from "./language.js";
import { keepDraft } from "./storage.js";

export class Puzzle extends Board {
  /** `onward` is called when the player moves on, and `judged` after each try, with whether it was right. */
  constructor(position, signal, { title, onward, leave = () => (location.hash = "learn"), judged = () => {}, hand }) {
    super("puzzle", signal);
    Object.assign(this, { title, onward, leave, judged });
    this.lay(position, hand ?? position.dice.map((face) => ({ face, kept: false })), `${location.hash} ${JSON.stringify(position.position)}`);
  }

  top() {
    const { game, title } = this;
    return [h("h2", {}, title), game.cards.length > 1 && scoreboard(game)];
  }

  tools() {
    return [button("leave", t("leave"), () => this.leave())];
  }

  moveOn() {
    keepDraft(this.name, null);
    this.onward();
  }

  async play(move) {
    const { moves, played } = this.game;
    const entry = entryOf(moves, move);
    const isRight = entry.play || ["best", "good", "for_the_win"].includes(entry.grade);
    this.judged(isRight);
    const content = [
      !entry.play && entry.loss >= 0.05 && h("p", {}, lossText(entry, moves)),
      isRight && !entry.play && advised(entry, "played"),
      advised(toPlay(moves), "playThis"),
      played && h("p", { class: "quiet" }, t("inTheGame", { move: moveText(played) })),
      forPoints(this.game),
    ];
    const title = t(entry.play ? "right" : isRight ? "sound" : `notBest.${entry.grade}`);
    if ((await ask(title, content, isRight ? ["next", "tryAgain"] : ["tryAgain", "next"])) === "next") this.moveOn();
  }
}
