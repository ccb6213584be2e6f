// Turns the steps between two states of a game into scenes, so that the other player's can be watched.
import { keeping, layOut } from "./hands.js";

/** @import { Game, Scene } from "./types.js" */

const BEAT_MS = 1100; // how long each of the other player's rolls and choices stays in view
const REROLLS = 2;

/**
 * There are none if too much has happened, a move was taken back, or the game was given up.
 * @param {Game} before
 * @param {Game} after
 * @param {number} start when the first begins
 */
export function scenesBetween(before, after, start) {
  const { recent } = after;
  const count = before.take_backs === after.take_backs && !after.ending ? after.step - before.step : 0;
  /** @type {Scene[]} */
  const scenes = [];
  if (count > recent.length) return scenes;
  /** @type {Game} */
  let game = { ...before, offers: {}, joker: null, move_by: null, undone: undefined };
  for (let place = recent.length - count; place < recent.length; place++) {
    const step = recent[place];
    const { seat, move, dice } = step;
    const hand = layOut(dice, after.step - recent.length + place, recent.slice(0, place), {});
    /** @type {(kind: Scene["kind"], kept: number[]) => unknown} */
    const add = (kind, kept) => seat !== after.seat && scenes.push({ game, kind, step, hand: keeping(hand, kept), until: start + BEAT_MS * (scenes.length + 1) });
    if (place > recent.length - count) { // the first step's dice are on the table already
      game = { ...game, turn: seat, rolls_left: game.turn === seat ? game.rolls_left - 1 : REROLLS };
      add("rolled", hand.filter((die) => die.kept).map((die) => die.face));
    }
    if (move.score) game = { ...game, cards: game.cards.map((card, owner) => (owner === seat ? after.cards[seat] : card)), recent: recent.slice(0, place + 1) };
    add(move.score ? "scored" : "keeps", move.keep ?? []);
  }
  return scenes;
}
