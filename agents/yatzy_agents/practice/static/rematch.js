// The offer of a rematch, after a game with a friend.
import { perform } from "./actions.js";
import { guarded, Refusal } from "./api.js";
import { server } from "./backends/server.js";
import { closeDialog } from "./dialogs.js";
import { announce, button, fill, h, link } from "./dom.js";
import { onRoomChange } from "./following.js";
import { file } from "./games.js";
import { entitle, nameOf, t } from "./language.js";
import { trouble, troubleOver } from "./notices.js";
import { remember, seatIn } from "./storage.js";
import { dropLateTaps } from "./taps.js";

/** @typedef {import("./backends/types.js").GameView} GameView */

/**
 * @param {import("./backends/types.js").Offer} offer
 * @param {number | undefined} seat the player's
 * @param {string} name the friend's
 */
export const offerText = ({ state, by }, seat, name) => t(`offer.${state}${by === seat ? "Yours" : ""}`, { name });

/**
 * Fills `#next-game`, and keeps it true.
 * @param {GameView} game
 * @param {AbortSignal} signal
 */
export function showRematch(game, signal) {
  let isBusy = false;

  /** Its entry may have been removed from the list. */
  const keepNextSeat = () => game.rematch && remember(game.rematch, { token: seatIn(game.id)?.token });

  /** @param {GameView | null} newer */
  const take = async (newer) => {
    if (!newer || newer.revision <= game.revision) return;
    const hasBegun = newer.rematch !== game.rematch;
    game = newer;
    file(game);
    troubleOver(t("error.not_sent"));
    if (!isBusy) dropLateTaps();
    render();
    if (game.offer) announce(offerText(game.offer, game.seat, nameOf(game, 1 - game.seat)));
    if (!hasBegun) return;
    await closeDialog();
    location.hash = `game/${game.rematch}`;
  };

  /** @param {"offer" | "accept" | "decline" | "withdraw"} action */
  const act = (action) => async () => {
    const number = (game.offer?.number ?? 0) + Number(action === "offer");
    isBusy = true;
    trouble();
    render();
    await guarded(() => perform(async (stay) => {
      try {
        await take(await server.answerOffer(game.id, action, number, stay));
      } catch (error) {
        if (!(error instanceof Refusal && error.code === "offer_closed")) throw error;
        await take(await server.game(game.id, stay));
      }
    }));
    isBusy = false;
    render();
  };

  function render() {
    if (signal.aborted) return;
    const { offer, seat, rematch } = game;
    const isOpen = offer?.state === "open";
    const isOwn = offer?.by === seat;
    const text = offer && offerText(offer, seat, nameOf(game, 1 - seat));
    const [yes, no] = /** @type {const} */ ([isOpen && !isOwn ? "accept" : "offer", isOwn ? "withdraw" : "decline"]);
    fill("next-game",
      h("p", { id: "offer", "data-state": offer?.state }, text),
      h("div", { class: "actions" },
        rematch
          ? link(`#game/${rematch}`, t("toRematch"), { id: "again", class: "button primary", onclick: keepNextSeat })
          : button("again", t(yes === "accept" ? "accept" : "rematch"), act(yes), { class: "primary", disabled: isBusy || (isOpen && isOwn) }),
        isOpen ? button(no, t(no), act(no), { disabled: isBusy }) : link("#", t("home"))));
    entitle(isOpen && !isOwn && text);
  }

  onRoomChange(game.id, take, signal);
  render();
}
