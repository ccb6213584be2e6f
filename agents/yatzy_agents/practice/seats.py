"""Finds a request's game and seat, and stores what it changes."""

from typing import Any

from starlette.requests import Request

from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.store import Store, TooManyRoomsError


def store_of(request: Request) -> Store:
    return request.app.state.store


async def find_game(request: Request, game_id: str) -> Game:
    game = await store_of(request).read(game_id)
    if game is None:
        raise Refusal(404, "no_game", "there is no such game: check the link")
    return game


def token_of(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else None


async def own_game(request: Request, game_id: str) -> tuple[Game, int]:
    if (token := token_of(request)) is None:
        message = "send the seat's token as 'Authorization: Bearer TOKEN'"
        raise Refusal(401, "no_token", message, {"www-authenticate": "Bearer"})
    game = await find_game(request, game_id)
    seat = game.seat_of(token)
    if seat is None:
        raise Refusal(403, "wrong_token", "this token holds no seat in this game")
    request.app.state.watcher.note_seen(game, seat)
    return game, seat


def require_no_contest(game: Game) -> None:
    if game.level is None and not game.finished:
        raise Refusal(403, "hints_off", "hints and reviews are off in a room until the game ends")


def view(request: Request, game: Game, seat: int) -> dict[str, Any]:
    return game.view(seat) | {"presence": request.app.state.watcher.presence(game, seat)}


async def add(request: Request, game: Game) -> None:
    if not await store_of(request).add(game, most := request.app.state.settings.max_rooms):
        raise _too_many_rooms(most)
    _note_begun(request, game)


async def add_rematch(request: Request, game: Game, following: Game) -> bool:
    """Store both. False, with neither stored, if another request came first."""
    most = request.app.state.settings.max_rooms
    try:
        if not await store_of(request).add_rematch(game, following, most):
            return False
    except TooManyRoomsError:
        raise _too_many_rooms(most) from None
    request.app.state.watcher.wake(game.id)
    _note_begun(request, following)
    return True


def _too_many_rooms(most: int) -> Refusal:
    return Refusal(429, "too_many_rooms", f"{most:,} rooms are open, the limit: try again later")


def _note_begun(request: Request, game: Game) -> None:
    request.app.state.upkeep.note_new_game()
    request.app.state.metrics.games.labels(game.kind, "begun").inc()


async def save(request: Request, game: Game) -> bool:
    """False, with nothing stored, if another request came first."""
    if not await store_of(request).replace(game):
        return False
    request.app.state.watcher.wake(game.id)
    if game.finished:
        request.app.state.metrics.games.labels(game.kind, game.ending or "finished").inc()
    return True
