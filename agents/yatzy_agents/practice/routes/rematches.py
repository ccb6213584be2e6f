"""A room's next game: it is offered, and then accepted, declined or withdrawn."""

from typing import Any

from fastapi import APIRouter

from yatzy_agents.practice import models, offers
from yatzy_agents.practice.dependencies import OwnSeat, Seat
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.uploads import JsonRoute

router = APIRouter(prefix="/api/v1/games/{game_id}", tags=["rooms"], route_class=JsonRoute)


def _finished_room(seat: Seat) -> Game:
    if (game := seat.game).level or not (game.finished and game.is_full):
        raise Refusal(409, "no_rematch", "a rematch follows a finished game with a friend")
    return game


async def _begin_next(seat: Seat) -> Game | None:
    """It accepts any open offer. None if another request came first."""
    game = seat.game
    following = game.next_game(seat.table.rules)
    game.rematch, game.rematch_by = following.id, seat.number
    if game.offer and game.offer["state"] == "open":
        game.offer["state"], game.rematch_by = "accepted", game.offer["by"]
    if await seat.table.add_rematch(game, following):
        return following
    await seat.reload()
    return None


async def _answer(seat: Seat, number: int, answer: offers.Answer) -> models.GameView:
    while True:
        offer = _finished_room(seat).offer
        if offer is None or number > offer["number"]:
            raise Refusal(409, "no_offer", "there is no such offer: fetch the game")
        if number < offer["number"]:
            raise Refusal(409, "offer_closed", "a newer offer has followed it: fetch the game")
        if (offer["by"] == seat.number) != (answer == "withdrawn"):
            message = "the player who offered can withdraw, and the other can accept or decline"
            raise Refusal(409, "no_offer", message)
        if offer["state"] == answer:
            return seat.view()
        if offer["state"] != "open":
            raise Refusal(409, "offer_closed", f"the offer was {offer['state']}: fetch the game")
        if answer == "accepted":
            await _begin_next(seat)
        else:
            offer["state"] = answer
            await seat.save()


@router.post("/offer")
async def offer_rematch(body: models.OfferNumber, seat: OwnSeat) -> models.GameView:
    """Offer a rematch, with a `number` one above that of the game's `offer`, or else 1. If the
    friend's offer is open, it is accepted instead."""
    number: Any = seat.number
    while (game := _finished_room(seat)).rematch is None:
        if game.offer and game.offer["state"] == "open":
            if game.offer["by"] == number or body.number < game.offer["number"]:
                break
            await _begin_next(seat)
        elif body.number <= (last := offers.last_number(game.offer)):
            break
        else:
            game.offer = {"number": last + 1, "by": number, "state": "open"}
            if await seat.save():
                break
    return seat.view()


@router.post("/accept")
async def accept_rematch(body: models.OfferNumber, seat: OwnSeat) -> models.GameView:
    """Accept the friend's offer. This game's `rematch` then names the next one."""
    return await _answer(seat, body.number, "accepted")


@router.post("/decline")
async def decline_rematch(body: models.OfferNumber, seat: OwnSeat) -> models.GameView:
    """Decline the friend's offer."""
    return await _answer(seat, body.number, "declined")


@router.post("/withdraw")
async def withdraw_rematch(body: models.OfferNumber, seat: OwnSeat) -> models.GameView:
    """Withdraw your own offer."""
    return await _answer(seat, body.number, "withdrawn")


@router.post("/rematch")
async def rematch(seat: OwnSeat) -> models.GameView:
    """A room's next game, with the same tokens, which the other player begins. If there is none
    yet, it is begun at once, as for players who have agreed in some other way. A player whose
    offer was declined is refused."""
    while True:
        game = _finished_room(seat)
        following = await seat.table.store.read(game.rematch or "")
        if following is None or following.ending == "cancelled":
            if game.offer and (game.offer["state"], game.offer["by"]) == ("declined", seat.number):
                raise Refusal(409, "offer_closed", "the friend has declined: make another offer")
            following = await _begin_next(seat)
        if following:
            own = following.token_digests.index(game.token_digests[seat.number])
            return seat.table.view(following, own)
