"""Finds a request's game and seat, and stores what it changes."""

from starlette.requests import Request

from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.store import Store


def store_of(request: Request) -> Store:
    return request.app.state.store


async def find_game(request: Request, game_id: str) -> Game:
    game = await store_of(request).read(game_id)
    if game is None:
        raise Refusal(404, "no_game", "there is no such game: check the link")
    return game


async def own_game(request: Request, game_id: str) -> tuple[Game, int]:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        message = "send the seat's token as 'Authorization: Bearer TOKEN'"
        raise Refusal(401, "no_token", message, {"www-authenticate": "Bearer"})
    game = await find_game(request, game_id)
    seat = game.seat_of(token)
    if seat is None:
        raise Refusal(403, "wrong_token", "this token holds no seat in this game")
    return game, seat


async def add(request: Request, game: Game) -> None:
    state = request.app.state
    if not await store_of(request).add(game, most := state.settings.max_rooms):
        raise Refusal(429, "too_many_rooms", f"{most:,} rooms are open, the limit: try again later")
    state.upkeep.note_new_game()
    state.metrics.games.labels(game.kind, "begun").inc()


async def save(request: Request, game: Game) -> bool:
    """False, with nothing stored, if another request came first."""
    is_stored = await store_of(request).replace(game)
    if is_stored and game.finished:
        request.app.state.metrics.games.labels(game.kind, "finished").inc()
    return is_stored
