"""The routes that end a game before its last box, and the rematch. Each is safe to repeat."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from yatzy_agents.practice import seats
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import Refusal, reply
from yatzy_agents.practice.schemas import GAME, described
from yatzy_agents.practice.seats import own_game

router = APIRouter(prefix="/api/v1/games/{game_id}", tags=["table"])


async def _end(request: Request, game_id: str, ending: Callable[[Game, int], str]) -> Response:
    while True:
        game, seat = await own_game(request, game_id)
        if game.finished and game.ended_by != seat:
            raise Refusal(409, "finished", "the game is over")
        if not game.finished:
            game.end(ending(game, seat), seat)
            if not await seats.save(request, game):
                continue
        return reply(seats.view(request, game, seat))


@router.post("/resign", **described(None, GAME, needs="token"))
async def resign(request: Request, game_id: str) -> Response:
    """Give the game up, and lose it. A room that still waits is cancelled."""
    return await _end(request, game_id, lambda game, _: "resigned" if game.is_full else "cancelled")


@router.post("/cancel", **described(None, GAME, needs="token"))
async def cancel(request: Request, game_id: str) -> Response:
    """Call a game off before making a move in it, or decline a rematch. Nobody wins."""

    def ending(game: Game, seat: int) -> str:
        if game.steps_of(seat):
            raise Refusal(409, "begun", "you have made a move: resign instead")
        return "cancelled"

    return await _end(request, game_id, ending)


@router.post("/claim", **described(None, GAME, needs="token"))
async def claim(request: Request, game_id: str) -> Response:
    """Win a game whose `presence` is `left`. If the friend never moved, it is cancelled."""

    def ending(game: Game, seat: int) -> str:
        if request.app.state.watcher.presence(game, seat) != "left":
            raise Refusal(409, "not_left", "the other player has not left: wait, or resign")
        return "abandoned" if game.steps_of(1 - seat) else "cancelled"

    return await _end(request, game_id, ending)


@router.post("/rematch", **described(None, GAME, needs="token"))
async def rematch(request: Request, game_id: str) -> Response:
    """A room's next game, with the same tokens, which the other player begins. This game's
    `rematch` then names it, and the friend who asks gets the same one."""
    while True:
        game, seat = await own_game(request, game_id)
        if game.level or not (game.finished and game.is_full):
            raise Refusal(409, "no_rematch", "a rematch follows a finished game with a friend")
        following = await seats.store_of(request).read(game.rematch or "")
        if following is None or following.ending == "cancelled":
            following = game.next_game()
            game.rematch, game.rematch_by = following.id, seat
            if not await seats.add_rematch(request, game, following):
                continue
        own = following.token_digests.index(game.token_digests[seat])
        return reply(seats.view(request, following, own))
