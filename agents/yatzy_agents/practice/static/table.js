// A game in play: sends the player's moves, and shows the other side's.
import { perform } from "./actions.js";
import { showHint, tutorAllows } from "./advice.js";
import { guarded } from "./api.js";
import { backendOf } from "./backends/backend.js";
import { Board } from "./board.js";
import { scoreboard } from "./cards.js";
import { everySecond, HURRY_SECONDS, secondsUntil } from "./clock.js";
import { childOf, linkState, onLinkChange } from "./connection.js";
import { agrees, closeDialog } from "./dialogs.js";
import { afterRoll, diceRow, keeping } from "./dice.js";
import { announce, button, fill, h, pause } from "./dom.js";
import { onRoomChange } from "./following.js";
import { file } from "./games.js";
import { offerHandover } from "./handover.js";
import { diceText, entitle, moveText, nameOf, t } from "./language.js";
import { isGone, showDeadEnd } from "./lost.js";
import { trouble, troubleOver } from "./notices.js";
import { cancelRoom, claim, showOptions } from "./options.js";
import { reopen } from "./place.js";
import { scenes, scoredText, stepsBetween } from "./retelling.js";
import { waitingRoom } from "./rooms.js";
import { site } from "./site.js";
import { amend, handsOf, keepHands, preferences, seatIn } from "./storage.js";

const BEAT_MS = 1100; // how long each of the other player's rolls and choices stays in view
const LATE_REPLY_MS = 1000;
const MOVED_ON = ["stale", "not_your_turn", "finished", "begun", "not_left"];

export class Table extends Board {
  latest = null; // the newest state, which may still wait to be shown
  showing = Promise.resolve();
  story = ""; // what the other player is doing, while that is shown
  skip = null; // ends the showing
  backend = backendOf(this.name);
  overtake = null; // ends the wait for an action's reply
  refreshing = null;
  warning = ""; // that the player's time is running out

  get isLocked() {
    return this.backend.isRemote && linkState() !== "up";
  }

  get myTurn() {
    return this.game?.status === "playing" && this.game.turn === this.game.seat && !this.story && !this.isLocked;
  }

  refresh() {
    this.refreshing ??= this.guarded(async () => {
      const game = await this.backend.game(this.name, this.signal).finally(() => (this.refreshing = null));
      await this.take(game);
    });
  }

  guarded(work) {
    return guarded(work, (error) => {
      if (!isGone(error)) return trouble(error.message);
      this.game = null;
      showDeadEnd(this.name, error);
    });
  }

  /** A room's changes are pushed. A practice game changes only in another tab or browser. */
  async open() {
    const { name, signal } = this;
    onRoomChange(name, (game) => (game ? this.guarded(() => this.take(game)) : this.refresh()), signal);
    onLinkChange(() => {
      if (this.backend.isRemote && this.game?.status === "playing") this.render();
      if (this.game && this.isLocked && linkState() === "lost") this.refresh();
    }, signal);
    offerHandover(name, signal);
    await this.take(await this.backend.game(name, signal));
    offerHandover(name, signal); // the browser may have had no copy of the game until now
    const isNewOnDevice = !this.backend.isRemote && site.hasServer && !seatIn(name)?.isToldOfDevice;
    if (isNewOnDevice) trouble(t("onDeviceText"));
    amend(name, { visited: Date.now(), ...(isNewOnDevice && { isToldOfDevice: true }) });
    const follow = () => (backendOf(name) === this.backend ? seatIn(name)?.revision > this.latest.revision && this.refresh() : reopen());
    addEventListener("storage", follow, { signal });
    for (const event of ["visibilitychange", "offline"]) addEventListener(event, () => document.hidden || this.refresh(), { signal });
    everySecond(() => this.warnOfTime(), signal);
  }

  warnOfTime() {
    const { game } = this;
    const left = this.myTurn ? secondsUntil(game.move_by) : null;
    const warning = left !== null && left <= HURRY_SECONDS ? t(left ? "hurry" : "timeIsUp", { name: nameOf(game, 1 - game.seat) }) : "";
    if (warning === this.warning) return;
    if (warning) trouble(warning);
    else troubleOver(this.warning);
    this.warning = warning;
  }

  /** Takes in a state of the game, to be shown after those before it. */
  take(game) {
    if (game.revision < this.latest?.revision) return null;
    const isOutdated = game.revision > this.latest?.revision && (this.busy || game.status !== this.latest.status);
    const isBack = this.latest?.presence === "left" && game.presence !== "left" && document.getElementById("claimIt");
    const closing = (isOutdated || isBack) && closeDialog(); // its question or advice no longer fits
    if (isOutdated) this.overtake?.();
    if (game.revision > this.latest?.revision) troubleOver(t("error.not_sent")); // it has arrived after all
    if (game.ending) this.skip?.();
    this.latest = game;
    file(game);
    return (this.showing = this.showing.then(() => closing).then(() => this.show(game)));
  }

  async show(game) {
    this.signal.throwIfAborted();
    if (game.revision === this.game?.revision) {
      if (game.presence !== this.game.presence || game.move_by !== this.game.move_by) this.showPresence(game);
      return;
    }
    const isRetold = stepsBetween(this.game, game).length > 0;
    if (isRetold) await this.retell(game);
    if (game.status === "finished") return closeDialog().then(() => location.replace(`#review/${game.id}`));
    if (game.status === "waiting") {
      this.game = game;
      return fill("main", waitingRoom(game.id, () => this.guarded(() => cancelRoom(this))));
    }
    const before = isRetold ? this.hand : game.dice.map((face) => ({ face }));
    const hand = game.undone ? this.handAsItLay(game) : afterRoll(keeping(before, game.recent.at(-1)?.move.keep ?? []), game.dice);
    this.lay(game, hand, game.revision);
    entitle(game.turn === game.seat && t("yourTurn"));
    const rolled = t("rolled", { name: nameOf(game, game.turn), dice: diceText(this.hand.map((die) => die.face)) });
    announce(`${game.undone ? this.undoneText() : rolled} ${t("rollsLeft", { count: game.rolls_left })} ${this.myTurn ? this.message() : ""}`);
  }

  /** After a take-back. A move from another browser left no hand here, so its keep stands for one. */
  handAsItLay({ id, step, dice, undone }) {
    const hand = handsOf(id)[step];
    const isSame = String(hand?.map((die) => die.face).sort()) === String(dice);
    return isSame ? hand : keeping(dice.map((face) => ({ face })), undone.move.keep ?? []);
  }

  undoneText() {
    return t("undone", { move: moveText(this.game.undone.move) });
  }

  showPresence(game) {
    const hasChanged = game.presence !== this.game.presence;
    this.game = game;
    this.render();
    if (hasChanged) announce(t(`presence.${game.presence}`, { name: nameOf(game, 1 - game.seat) }));
  }

  async retell(after) {
    let skipped = false;
    this.chosen = null;
    entitle();
    for (const { game, hand, seat, story, isScore } of scenes(this.game, this.hand, after)) {
      Object.assign(this, { game: { ...game, move_by: null, undone: null }, hand });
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
      return await perform(work);
    } catch (error) {
      if (!MOVED_ON.includes(error.code)) throw error;
      trouble(t(error.code === "not_left" ? "friendIsBack" : "movedOn"));
      return this.backend.game(this.name, this.signal);
    }
  }

  /** Runs one of the player's actions, in the position that is shown. A newer one ends the wait for it. */
  act(work) {
    if (this.busy || !this.myTurn) return;
    const main = document.getElementById("main");
    this.busy = true;
    main.setAttribute("aria-busy", true);
    trouble();
    this.guarded(async () => {
      let action;
      const overtaken = new Promise((done) => (this.overtake = done));
      const sent = this.send((stay) => {
        action = childOf(stay);
        return work(this.game, action.signal);
      });
      const game = await Promise.race([sent, overtaken]).finally(() => {
        pause(LATE_REPLY_MS).then(() => action.abort());
        this.busy = false;
        main.removeAttribute("aria-busy");
      });
      if (game) await this.take(game);
    });
  }

  play(move) {
    this.act(async ({ id, level, step, revision }, signal) => {
      if (level) keepHands(id, { ...handsOf(id), [step]: this.hand });
      const game = await this.backend.move(id, { step, revision, move, tutor: Boolean(level && preferences().tutor) }, signal);
      if (!game.warning) return game;
      file(game);
      return (await tutorAllows(game.warning, move)) && this.backend.move(id, { step, revision, move }, signal);
    });
  }

  hint() {
    this.act(async ({ id, revision }, signal) => void (await showHint(await this.backend.hint(id, revision, signal))));
  }

  takeBack() {
    this.act(async ({ id, revision, take_backs: count }, signal) =>
      (count || (await agrees(t("takeBack"), t("takeBackText"), "takeIt"))) && this.backend.takeBack(id, revision, signal));
  }

  message() {
    const { game } = this;
    if (this.isLocked && !this.story) return t(linkState() === "stalled" ? "slow" : game.level ? "cutOff" : "cutOffRoom", { name: nameOf(game, 1 - game.seat) });
    if (this.myTurn) return this.chosen || game.joker ? super.message() : `${t("yourTurn")} ${super.message()}`;
    const waitsFor = game.presence === "away" || game.presence === "left" ? `presence.${game.presence}` : "theirTurn";
    return this.story || t(waitsFor, { name: nameOf(game, game.turn) });
  }

  top() {
    const { game } = this;
    const last = game.recent.findLast((step) => step.seat !== game.seat && step.move.score);
    const news = game.undone ? this.undoneText() : last ? [diceRow(last.dice), h("span", {}, scoredText(game, last))] : t("tapNames");
    return [scoreboard(this.isLocked ? { ...game, move_by: null } : game), h("p", { id: "last" }, news)];
  }

  tools() {
    const { game, myTurn } = this;
    const hasLeft = game.presence === "left" && !this.story && !this.isLocked;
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
