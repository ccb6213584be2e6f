"""What only a game between two friends has: the invitation, the claim, and waiting for news."""

import time
from typing import Any

from fastapi import APIRouter, Request

from yatzy_agents.practice import models
from yatzy_agents.practice.dependencies import Bearer, OwnSeat, TheTable
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.uploads import JsonRoute

router = APIRouter(prefix="/api/v1", tags=["rooms"], route_class=JsonRoute)


@router.post("/rooms", status_code=201)
async def new_room(body: models.Sitting, table: TheTable) -> models.Seated:
    """Make a private room, and take its first seat. Its id is the invitation."""
    return await table.begin(Game(None, table.rules), body.name, body.token)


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
async def join_room(game_id: str, body: models.Sitting, table: TheTable) -> models.Seated:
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
        game.timed_out = not game.steps_of(1 - seat.number)
        return "cancelled" if game.timed_out else "abandoned"

    return await seat.end_game(ending)


@router.post("/changes")
async def changes(body: models.FollowedGames, request: Request, table: TheTable) -> models.Changes:
    """Those of a player's games that differ from what the client knows of them. With `wait`, it
    waits up to so many seconds for one that does."""
    long_poll = table.long_poll

    async def look() -> tuple[list[Any], list[tuple[Game, int]]]:
        games = await table.store.read_many([each.id for each in body.games])
        changed: list[Any] = []
        unchanged = []
        for each in body.games:
            game = games.get(each.id)
            if game is None or (seat := game.seat_of(each.token)) is None:
                changed.append({"id": each.id, "code": "wrong_token" if game else "no_game"})
                continue
            long_poll.note_seen(game, seat)
            if long_poll.is_known(game, seat, each.known, each.presence):
                unchanged.append((game, seat))
            else:
                changed.append(table.view(game, seat))
        return changed, unchanged

    changed, unchanged = await look()
    if body.wait and not changed and await long_poll.wait(request, unchanged, body.wait):
        changed, _ = await look()
    return {"games": changed, "now": time.time()}
