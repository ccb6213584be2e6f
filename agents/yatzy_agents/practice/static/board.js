// The dice, the cards and their buttons: all by which a player picks a move.
// A screen extends it with `play(move)`, `top()` and `tools()`.
import { withArrows } from "./arrows.js";
import { cards } from "./cards.js";
import { face } from "./dice.js";
import { button, fill, h } from "./dom.js";
import { scoreText, signed, t } from "./language.js";
import { draftOf, keepDraft } from "./storage.js";

export class Board {
  game = null; // as the server shows it
  hand = []; // the dice as they lie: { face, kept }
  chosen = null; // the box that waits for confirmation
  busy = false;

  constructor(name, signal) {
    Object.assign(this, { name, signal });
    addEventListener("keydown", (event) => this.onKey(event), { signal });
  }

  get myTurn() {
    return Boolean(this.game);
  }

  get isLocked() {
    return false;
  }

  get canRoll() {
    return this.myTurn && this.game.rolls_left > 0 && this.hand.some((die) => !die.kept);
  }

  /** Puts a position on the board. What was kept and chosen comes back, if `moment` is the same. */
  lay(game, hand, moment) {
    const draft = draftOf(this.name);
    Object.assign(this, { game, hand, moment, chosen: null }, draft?.moment === moment && draft);
    this.render();
    this.keep();
  }

  keep() {
    const { moment, hand, chosen } = this;
    if (this.myTurn) keepDraft(this.name, { moment, hand, chosen });
  }

  roll() {
    if (this.canRoll) this.play({ keep: this.hand.filter((die) => die.kept).map((die) => die.face).sort() });
  }

  toggle(place) {
    if (!this.myTurn || this.busy || !this.game.rolls_left) return;
    this.hand[place].kept = !this.hand[place].kept;
    this.chosen = null;
    this.render();
    this.keep();
  }

  choose(box) {
    if (!this.myTurn || this.busy) return;
    this.chosen = this.chosen === box ? null : box;
    this.render();
    this.keep();
    if (this.chosen) document.getElementById("confirm").focus({ preventScroll: true });
  }

  onKey({ code, ctrlKey, altKey, metaKey, repeat }) {
    if (ctrlKey || altKey || metaKey || repeat || !this.myTurn || document.querySelector("dialog")) return;
    const place = code.match(/^(?:Digit|Numpad)([1-5])$/)?.[1];
    if (place) this.toggle(place - 1);
    if (code === "KeyR") this.roll();
    if (code === "KeyH") document.getElementById("hint")?.click();
  }

  message() {
    const { game, chosen } = this;
    if (chosen) return t("chosen", { score: scoreText(chosen, game.offers[chosen].points, game.offers[chosen].gain) });
    if (game.joker) return t(`joker.${game.joker}`, { box: t(Object.keys(game.offers)[0]) });
    return t(this.canRoll ? "mayRoll" : game.rolls_left ? "keepFewer" : "mustScore");
  }

  /** Every button has a place of its own, also while it is off, so a late tap never meets another. */
  render() {
    const { game, chosen, myTurn } = this;
    const dice = this.hand.map((die, place) =>
      button(`die-${place}`, [face(die.face), die.kept && h("small", {}, t("kept"))], () => this.toggle(place), {
        class: die.fresh ? "die fresh" : "die",
        disabled: !myTurn || !game.rolls_left,
        "aria-label": `${die.kept ? t("kept") : ""} ${t("die", { place: place + 1, face: die.face })}`.trim(),
        "aria-pressed": die.kept,
      }));
    for (const die of this.hand) die.fresh = false;
    const rollsLeft = h("small", { id: "rolls-left" }, t("rollsLeft", { count: game.rolls_left }));
    const confirm = chosen ? t("confirmGain", { gain: signed(game.offers[chosen].gain) }) : t("confirm");
    const tools = this.tools();
    fill("main", h("div", { class: "table", "data-step": game.step, "data-mine": String(myTurn) },
      h("div", { class: "top" }, this.top()),
      withArrows("card", cards(game, chosen, (box) => this.choose(box), this.isLocked), ".offer"),
      h("div", { class: "controls" },
        h("p", { id: "message", class: myTurn && game.joker ? "joker" : "" }, this.message()),
        withArrows("dice", h("div", { class: "hand", role: "group", "aria-label": t("dice") }, dice), ".die"),
        h("div", { class: "actions" },
          button("roll", [t("roll"), rollsLeft], () => this.roll(), { class: chosen ? "" : "primary", disabled: !this.canRoll }),
          button("confirm", confirm, () => this.play({ score: chosen }), { class: "primary", disabled: !chosen || !myTurn, "aria-describedby": "message" })),
        h("div", { class: "actions tools" }, tools),
        h("p", { class: "quiet keys" }, t("keys"), tools.some((tool) => tool?.id === "hint") && ` ${t("hintKey")}`))));
  }
}
