"""What a route can ask for in its signature: the key, a seat, and the server's parts.

Each dependency is `async`, since FastAPI would run any other in a thread.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from yatzy_agents.practice.batcher import Batcher
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.models import GameView
from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.table import Table
from yatzy_agents.practice.workers import Jobs

_bearer = HTTPBearer(
    scheme_name="token",
    description="A seat's token. The robot's routes take the API key here too.",
    auto_error=False,
)
_key_header = APIKeyHeader(name="X-API-Key", scheme_name="key", auto_error=False)
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]


def _part(name: str) -> Any:
    async def from_state(request: Request) -> Any:
        return getattr(request.app.state, name)

    return Depends(from_state)


TheBatcher = Annotated[Batcher, _part("batcher")]
TheJobs = Annotated[Jobs, _part("jobs")]
TheTable = Annotated[Table, _part("table")]


async def _require_key(
    request: Request, header: Annotated[str | None, Depends(_key_header)], bearer: Bearer
) -> None:
    """Prometheus sends it as a bearer token."""
    if (key := request.app.state.settings.api_key) is None:
        return
    if (sent := header or (bearer.credentials if bearer else None)) is None:
        raise Refusal(401, "no_key", "send the server's API key as 'X-API-Key: KEY'")
    if not secrets.compare_digest(key.encode(), sent.encode()):
        raise Refusal(401, "wrong_key", "this API key is not the server's")


NEEDS_KEY = Depends(_require_key)


def wants_transcript(request: Request) -> bool:
    return "transcript" in request.headers.get("prefer", "")


@dataclass
class Seat:
    """The place in a game that a request's token holds."""

    table: Table
    game: Game
    number: int
    with_transcript: bool

    def view(self) -> GameView:
        return self.table.view(self.game, self.number, self.with_transcript)

    async def reload(self) -> None:
        self.game = await self.table.find(self.game.id)

    async def save(self) -> bool:
        """False if another request came first. `game` is then the one that it stored."""
        if not (is_saved := await self.table.save(self.game)):
            await self.reload()
        return is_saved

    async def end_game(self, ending: Callable[[Game], str]) -> GameView:
        """End it before its last box, in the way that `ending` names. It is safe to repeat."""
        while not self.game.finished:
            self.game.end(ending(self.game), self.number)
            await self.save()
        if self.game.ended_by != self.number:
            raise Refusal(409, "finished", "the game is over")
        return self.view()

    def require_turn(self) -> None:
        if self.game.finished:
            raise Refusal(409, "finished", "the game is over")
        if not self.game.is_full or self.game.turn != self.number:
            raise Refusal(409, "not_your_turn", "it is not your turn: wait for the other player")

    def require_hints(self) -> None:
        if self.game.level is None and not self.game.finished:
            message = "hints and reviews are off in a room until the game ends"
            raise Refusal(403, "hints_off", message)


async def _own_seat(request: Request, game_id: str, bearer: Bearer) -> Seat:
    if bearer is None:
        message = "send the seat's token as 'Authorization: Bearer TOKEN'"
        raise Refusal(401, "no_token", message, {"www-authenticate": "Bearer"})
    table: Table = request.app.state.table
    game = await table.find(game_id)
    if (number := game.seat_of(bearer.credentials)) is None:
        raise Refusal(403, "wrong_token", "this token holds no seat in this game")
    table.long_poll.note_seen(game, number)
    return Seat(table, game, number, wants_transcript(request))


OwnSeat = Annotated[Seat, Depends(_own_seat)]
