"""What only a game between two friends has: the invitation, the claim and the rematch."""

from typing import Any

from fastapi import APIRouter

from yatzy_agents.practice import models
from yatzy_agents.practice.dependencies import Bearer, OwnSeat, TheTable
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.uploads import JsonRoute

router = APIRouter(prefix="/api/v1", tags=["rooms"], route_class=JsonRoute)


@router.post("/rooms", status_code=201)
async def new_room(body: models.NewRoom, table: TheTable) -> models.Seated:
    """Make a private room, and take its first seat. Its id is the invitation."""
    token = (game := Game(None)).sit(body.name)
    await table.add(game)
    return {"token": token, "game": table.view(game, 0)}


@router.get("/games/{game_id}/invitation", openapi_extra={"security": [{}]})
async def invitation(game_id: str, bearer: Bearer, table: TheTable) -> models.Invitation:
    """Who invites, and whether the seat is free. It needs no token; with one, it has its `seat`."""
    game = await table.find(game_id)
    if game.level:
        raise Refusal(404, "no_room", "this is a game against the robot, and no invitation")
    seat: Any = game.seat_of(bearer.credentials) if bearer else None
    if game.finished or game.is_full:
        return {"status": "over" if game.finished else "full", "host": None, "seat": seat}
    return {"status": "waiting", "host": game.names[0], "seat": seat}


@router.post("/games/{game_id}/join")
async def join_room(game_id: str, body: models.Joining, table: TheTable) -> models.Seated:
    """Take a room's second seat."""
    while True:
        game = await table.find(game_id)
        if body.token and (seat := game.seat_of(body.token)) is not None:
            return {"token": body.token, "game": table.view(game, seat)}
        if game.is_full:
            raise Refusal(409, "room_full", "both seats are taken")
        if game.finished:
            raise Refusal(409, "finished", "the host has cancelled this room")
        token = game.sit(body.name, body.token)
        if await table.save(game):
            return {"token": token, "game": table.view(game, 1)}


@router.post("/games/{game_id}/claim")
async def claim(seat: OwnSeat) -> models.GameView:
    """Win a game whose `presence` is `left`. If the friend never moved, it is cancelled."""

    def ending(game: Game) -> str:
        if seat.table.long_poll.presence(game, seat.number) != "left":
            raise Refusal(409, "not_left", "the other player has not left: wait, or resign")
        return "abandoned" if game.steps_of(1 - seat.number) else "cancelled"

    return await seat.end_game(ending)


@router.post("/games/{game_id}/rematch")
async def rematch(seat: OwnSeat, table: TheTable) -> models.GameView:
    """A room's next game, with the same tokens, which the other player begins. This game's
    `rematch` then names it, and the friend who asks gets the same one."""
    while True:
        game = seat.game
        if game.level or not (game.finished and game.is_full):
            raise Refusal(409, "no_rematch", "a rematch follows a finished game with a friend")
        following = await table.store.read(game.rematch or "")
        if following is None or following.ending == "cancelled":
            following = game.next_game()
            game.rematch, game.rematch_by = following.id, seat.number
            if not await table.add_rematch(game, following):
                await seat.reload()
                continue
        return table.view(following, following.token_digests.index(game.token_digests[seat.number]))
