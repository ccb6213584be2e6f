// Turns the steps between two states of a game into scenes, so that the other player's can be watched.
import { afterRoll, keeping } from "./dice.js";
import { diceText, nameOf, scoreText, t } from "./language.js";

const REROLLS = 2;

export const scoredText = (game, { seat, move, gain }) =>
  t(seat === game.seat ? "youScored" : "scored", {
    name: nameOf(game, seat), score: scoreText(move.score, game.cards[seat].boxes[move.score], gain),
  });

/** None if too much has happened, or a move was taken back. */
export function stepsBetween(before, after) {
  const count = before?.take_backs === after.take_backs ? after.step - before.step : 0;
  return count > 0 && count <= after.recent.length ? after.recent.slice(-count) : [];
}

/** Each is a game and a hand to show, with the words for it, and whose step it is. */
export function* scenes(game, hand, after) {
  for (const [place, step] of stepsBetween(game, after).entries()) {
    const { seat, move, dice } = step;
    const name = nameOf(after, seat);
    if (place) { // the first step's dice are on the table already
      game = { ...game, turn: seat, rolls_left: game.turn === seat ? game.rolls_left - 1 : REROLLS, offers: {} };
      hand = afterRoll(hand, dice);
      yield { game, hand, seat, story: t("rolled", { name, dice: diceText(dice) }) };
    }
    hand = keeping(hand, move.keep ?? []);
    let story = move.keep?.length ? t("keeps", { name, dice: diceText(move.keep) }) : t("keepsNone", { name });
    if (move.score) {
      const cards = game.cards.map((card, owner) => (owner === seat ? after.cards[seat] : card));
      game = { ...game, cards, recent: [...game.recent, step] };
      story = scoredText(after, step);
    }
    yield { game, hand, seat, story, isScore: Boolean(move.score) };
  }
}
