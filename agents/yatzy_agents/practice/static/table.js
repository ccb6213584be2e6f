// A game in play: sends the player's moves, and shows the other side's.
import { showHint, tutorAllows } from "./advice.js";
import { changeOf, guarded, inGame } from "./api.js";
import { Board } from "./board.js";
import { scoreboard } from "./cards.js";
import { agrees, closeDialog } from "./dialogs.js";
import { afterRoll, diceRow, keeping } from "./dice.js";
import { announce, button, fill, h } from "./dom.js";
import { file } from "./games.js";
import { diceText, entitle, nameOf, t } from "./language.js";
import { isGone, showDeadEnd } from "./lost.js";
import { trouble } from "./notices.js";
import { cancelRoom, claim, showOptions } from "./options.js";
import { scenes, scoredText, stepsBetween } from "./retelling.js";
import { waitingRoom } from "./rooms.js";
import { amend, preferences, seatIn } from "./storage.js";

const BEAT_MS = 1100; // how long each of the other player's rolls and choices stays in view
const MOVED_ON = ["stale", "not_your_turn", "finished", "begun", "not_left"];

export class Table extends Board {
  latest = null; // the newest state, which may still wait to be shown
  showing = Promise.resolve();
  story = ""; // what the other player is doing, while that is shown
  skip = null; // ends the showing

  get myTurn() {
    return this.game?.status === "playing" && this.game.turn === this.game.seat && !this.story;
  }

  request(path, body) {
    return inGame(this.name, path, this.signal, body);
  }

  guarded(work) {
    return guarded(work, (error) => (isGone(error) ? showDeadEnd(this.name, error) : trouble(error.message)));
  }

  /** A room's changes are pushed. A practice game changes only in another tab or browser. */
  async open() {
    const { name, signal } = this;
    await this.take(await this.request(""));
    amend(name, { visited: Date.now() });
    const refresh = () => this.guarded(async () => this.take(await this.request("")));
    addEventListener("storage", () => seatIn(name)?.revision > this.latest.revision && refresh(), { signal });
    addEventListener("visibilitychange", () => document.hidden || refresh(), { signal });
    while (!this.latest.level && this.latest.status !== "finished") {
      const game = await changeOf(this.latest, signal);
      this.guarded(() => this.take(game));
    }
  }

  /** Takes in a state from the server, to be shown after those before it. */
  take(game) {
    if (game.revision < this.latest?.revision) return null;
    this.latest = game;
    file(game);
    return (this.showing = this.showing.then(() => this.show(game)));
  }

  async show(game) {
    this.signal.throwIfAborted();
    if (game.revision === this.game?.revision) {
      if (game.presence !== this.game.presence) this.showPresence(game);
      return;
    }
    if (this.busy) closeDialog(); // its advice is for other dice
    const isRetold = stepsBetween(this.game, game).length > 0;
    if (isRetold) await this.retell(game);
    if (game.status === "finished") return location.replace(`#review/${game.id}`);
    if (game.status === "waiting") {
      this.game = game;
      return fill("main", waitingRoom(game.id, () => this.guarded(() => cancelRoom(this))));
    }
    const before = isRetold ? this.hand : game.dice.map((face) => ({ face }));
    this.lay(game, afterRoll(keeping(before, game.recent.at(-1)?.move.keep ?? []), game.dice), game.revision);
    entitle(this.myTurn && t("yourTurn"));
    const rolled = t("rolled", { name: nameOf(game, game.turn), dice: diceText(this.hand.map((die) => die.face)) });
    announce(`${rolled} ${t("rollsLeft", { count: game.rolls_left })} ${this.myTurn ? this.message() : ""}`);
  }

  showPresence(game) {
    this.game = game;
    this.render();
    announce(t(`presence.${game.presence}`, { name: nameOf(game, 1 - game.seat) }));
  }

  async retell(after) {
    let skipped = false;
    this.chosen = null;
    entitle();
    for (const { game, hand, seat, story, isScore } of scenes(this.game, this.hand, after)) {
      Object.assign(this, { game, hand });
      if (seat !== game.seat || isScore) announce(story);
      if (seat === game.seat || skipped || document.hidden) continue;
      this.story = story;
      this.render();
      await new Promise((done) => {
        this.skip = () => done((skipped = true));
        setTimeout(done, BEAT_MS);
      });
      this.signal.throwIfAborted();
    }
    this.story = "";
  }

  /** Sends a change. If the game has moved on meanwhile, it says so, and catches up. */
  async send(work) {
    try {
      return await work();
    } catch (error) {
      if (!MOVED_ON.includes(error.code)) throw error;
      trouble(t(error.code === "not_left" ? "friendIsBack" : "movedOn"));
      return this.request("");
    }
  }

  /** Runs one of the player's actions, in the position that is shown. */
  act(work) {
    if (this.busy || !this.myTurn) return;
    const main = document.getElementById("main");
    this.busy = true;
    main.setAttribute("aria-busy", true);
    trouble();
    this.guarded(async () => {
      const game = await this.send(() => work(this.game)).finally(() => {
        this.busy = false;
        main.removeAttribute("aria-busy");
      });
      if (game) await this.take(game);
    });
  }

  play(move) {
    this.act(async ({ level, step, revision }) => {
      const game = await this.request("/moves", { step, revision, move, tutor: Boolean(level && preferences().tutor) });
      if (!game.warning) return game;
      return (await tutorAllows(game.warning, move)) && this.request("/moves", { step, revision, move });
    });
  }

  hint() {
    this.act(async ({ revision }) => void (await showHint(await this.request(`/hint?revision=${revision}`))));
  }

  takeBack() {
    this.act(async ({ revision, take_backs: count }) =>
      (count || (await agrees(t("takeBack"), t("takeBackText"), "takeIt"))) && this.request("/take-back", { revision }));
  }

  message() {
    const { game } = this;
    if (this.myTurn) return this.chosen || game.joker ? super.message() : `${t("yourTurn")} ${super.message()}`;
    const waitsFor = game.presence === "away" || game.presence === "left" ? `presence.${game.presence}` : "theirTurn";
    return this.story || t(waitsFor, { name: nameOf(game, game.turn) });
  }

  top() {
    const { game } = this;
    const last = game.recent.findLast((step) => step.seat !== game.seat && step.move.score);
    return [scoreboard(game), h("p", { id: "last" }, last ? [diceRow(last.dice), h("span", {}, scoredText(game, last))] : t("tapNames"))];
  }

  tools() {
    const { game, myTurn } = this;
    const hasLeft = game.presence === "left" && !this.story;
    const own = game.level
      ? [button("hint", t("hint"), () => this.hint(), { disabled: !myTurn }),
        button("takeBack", t("takeBack"), () => this.takeBack(), { disabled: !myTurn || !game.step })]
      : [button("claim", t("claim"), () => this.guarded(() => claim(this)), { class: hasLeft ? "primary" : "unseen" })];
    return [
      ...own,
      button("skip", t("skip"), () => this.skip(), { disabled: !this.story }),
      button("more", t("more"), () => this.guarded(() => showOptions(this))),
    ];
  }
}
