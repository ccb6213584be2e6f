// A game in play: sends the player's moves, and shows the other side's.
import { showHint, tutorAllows } from "./advice.js";
import { guarded, inGame } from "./api.js";
import { cards, scoreboard } from "./cards.js";
import { afterRoll, face, keeping } from "./dice.js";
import { announce, button, fill, h, pause } from "./dom.js";
import { tutorSwitch, waitingRoom } from "./home.js";
import { diceText, nameOf, signed, t } from "./language.js";
import { preferences } from "./storage.js";

const POLL_MS = 500;
const BEAT_MS = 1100; // how long each of the other player's rolls and choices stays in view
const REROLLS = 2;

export class Table {
  hand = []; // the dice as they lie: { face, kept }
  chosen = null; // the box that waits for confirmation
  busy = false;
  story = ""; // what the other player is doing, while that is shown
  skip = null; // ends the showing

  constructor(id, signal) {
    Object.assign(this, { id, signal });
    addEventListener("keydown", (event) => this.onKey(event), { signal });
  }

  get myTurn() {
    return this.game?.status === "playing" && this.game.turn === this.game.seat && !this.story;
  }

  request(path, body) {
    return inGame(this.id, path, this.signal, body);
  }

  async open() {
    await this.arrive(await this.request(""));
  }

  /** Takes in a newer state, and then follows the game until it is the player's turn. */
  async arrive(game) {
    for (;;) {
      if (game) await this.show(game);
      if (this.game.status === "finished") return location.replace(`#review/${this.id}`);
      if (this.myTurn) return;
      await pause(POLL_MS);
      game = await this.request(`?known=${this.game.revision}`);
    }
  }

  async show(game) {
    const count = this.game ? game.step - this.game.step : Infinity;
    const steps = count > 0 && count <= game.recent.length ? game.recent.slice(-count) : [];
    this.chosen = null;
    await this.retell(steps, game);
    const last = game.recent.at(-1);
    const before = this.hand.length && steps.length ? this.hand : game.dice.map((value) => ({ face: value }));
    this.hand = afterRoll(keeping(before, last?.move.keep ?? []), game.dice);
    this.game = game;
    this.render();
    if (game.status === "playing") {
      const rolled = t("rolled", { name: nameOf(game, game.turn), dice: diceText(this.hand.map((die) => die.face)) });
      announce(`${rolled} ${t("rollsLeft", { count: game.rolls_left })} ${this.myTurn ? this.message() : ""}`);
    }
  }

  /** Shows the steps that led to `game`, those of the other player one beat at a time. */
  async retell(steps, game) {
    let skipped = false;
    const beat = async (story) => {
      announce(story);
      if (skipped) return;
      const shown = new Promise((done) => {
        this.skip = () => done((skipped = true));
        setTimeout(done, BEAT_MS);
      });
      this.story = story;
      this.render();
      await shown;
      this.signal.throwIfAborted();
    };
    for (const step of steps) {
      const { seat, move, dice, gain } = step;
      const name = nameOf(game, seat);
      const isOther = seat !== game.seat;
      if (step !== steps[0]) { // the first step's dice are on the table already
        const rollsLeft = this.game.turn === seat ? this.game.rolls_left - 1 : REROLLS;
        this.game = { ...this.game, turn: seat, rolls_left: rollsLeft, offers: {} };
        this.hand = afterRoll(this.hand, dice);
        if (isOther) await beat(t("rolled", { name, dice: diceText(dice) }));
      }
      this.hand = keeping(this.hand, move.keep ?? []);
      let story = move.keep?.length ? t("keeps", { name, dice: diceText(move.keep) }) : t("keepsNone", { name });
      if (move.score) {
        const scored = this.game.cards.map((card, owner) => (owner === seat ? game.cards[seat] : card));
        this.game = { ...this.game, cards: scored, recent: [...this.game.recent, step] };
        story = t("scored", { name, gain, box: t(move.score) });
      }
      if (isOther) await beat(story);
      else if (move.score) announce(story);
    }
    this.story = "";
  }

  /** Runs one of the player's actions. If another tab has moved on, it catches up instead. */
  act(work) {
    if (this.busy || !this.myTurn) return;
    this.busy = true;
    document.getElementById("main").setAttribute("aria-busy", true);
    guarded(async () => {
      let game;
      try {
        game = await work();
      } catch (error) {
        if (!["stale", "not_your_turn", "finished"].includes(error.code)) throw error;
        game = await this.request("");
      } finally {
        this.busy = false;
        document.getElementById("main").removeAttribute("aria-busy");
      }
      if (game) await this.arrive(game);
    });
  }

  play(move) {
    this.act(async () => {
      const tutored = this.game.level && preferences().tutor;
      if (tutored && !(await tutorAllows(await this.request("/hint"), move))) return null;
      return this.request("/moves", { step: this.game.step, move });
    });
  }

  get canRoll() {
    return this.myTurn && this.game.rolls_left > 0 && this.hand.some((die) => !die.kept);
  }

  roll() {
    if (this.canRoll) this.play({ keep: this.hand.filter((die) => die.kept).map((die) => die.face).sort() });
  }

  hint() {
    if (this.game.level) this.act(async () => void (await showHint(await this.request("/hint"))));
  }

  toggle(place) {
    if (!this.myTurn || this.busy || !this.game.rolls_left) return;
    this.hand[place].kept = !this.hand[place].kept;
    this.chosen = null;
    this.render();
  }

  choose(box) {
    if (this.busy) return;
    this.chosen = this.chosen === box ? null : box;
    this.render();
    if (this.chosen) document.getElementById("confirm").focus({ preventScroll: true });
  }

  onKey({ code, ctrlKey, altKey, metaKey, repeat }) {
    if (ctrlKey || altKey || metaKey || repeat || !this.myTurn) return;
    const place = code.match(/^(?:Digit|Numpad)([1-5])$/)?.[1];
    if (place) this.toggle(place - 1);
    if (code === "KeyR") this.roll();
    if (code === "KeyH") this.hint();
  }

  message() {
    const { game, chosen } = this;
    if (!this.myTurn) return this.story || t("theirTurn", { name: nameOf(game, game.turn) });
    if (chosen) return t("chosen", { box: t(chosen), gain: game.offers[chosen].gain });
    if (game.joker) return t(`joker.${game.joker}`, { box: t(Object.keys(game.offers)[0]) });
    return t(this.canRoll ? "yourTurn" : game.rolls_left ? "keepFewer" : "mustScore");
  }

  render() {
    const { game, chosen, myTurn } = this;
    if (game.status === "waiting") return fill("main", waitingRoom(this.id));
    const dice = this.hand.map((die, place) =>
      button(`die-${place}`, [face(die.face), h("small", {}, die.kept ? t("kept") : "")], () => this.toggle(place), {
        class: die.fresh ? "die fresh" : "die",
        disabled: !myTurn || !game.rolls_left,
        "aria-label": `${die.kept ? t("kept") : ""} ${t("die", { place: place + 1, face: die.face })}`.trim(),
        "aria-pressed": die.kept,
      }));
    for (const die of this.hand) die.fresh = false;
    const rollsLeft = h("small", { id: "rolls-left" }, t("rollsLeft", { count: game.rolls_left }));
    const confirm = chosen ? t("confirmGain", { gain: signed(game.offers[chosen].gain) }) : t("confirm");
    const actions = this.story
      ? [button("skip", [t("skip"), rollsLeft], () => this.skip())]
      : [
        // The second tap of a double tap, on Roll or on Skip, must not spend a roll.
        button("roll", [t("roll"), rollsLeft], ({ detail }) => detail < 2 && this.roll(), {
          class: chosen ? "" : "primary", disabled: !this.canRoll,
        }),
        button("confirm", confirm, () => this.play({ score: chosen }), {
          class: "primary", disabled: !chosen, "aria-describedby": "message",
        }),
        game.level && button("hint", t("hint"), () => this.hint(), { class: "minor" }),
      ];
    fill("main", h("div", { class: "table", "data-step": game.step, "data-mine": String(myTurn) },
      scoreboard(game),
      cards(game, chosen, (box) => this.choose(box)),
      h("div", { class: "controls" },
        h("p", { id: "message", class: myTurn && game.joker ? "joker" : "" }, this.message()),
        h("div", { class: "hand", role: "group", "aria-label": t("dice") }, dice),
        h("div", { class: "actions" }, actions),
        game.level && tutorSwitch())));
  }
}
