"""Notes each decision that was advised, before the advice is sent."""

from starlette.requests import Request

from yatzy_agents.practice import reviewing, seats
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.replies import Refusal
from yatzy_env import Move


def stale(game: Game) -> Refusal:
    return Refusal(409, "stale", f"the game is at step {len(game.steps)}: fetch it, and move again")


async def hint(request: Request, game: Game) -> str:
    """The hint for the decision at hand, as JSON."""
    found = await request.app.state.back_room.run(reviewing.hint, game, urgent=True)
    await _note(request, game, None)
    return found


async def warning(request: Request, game: Game, move: Move) -> dict[str, object] | None:
    """The hint if the tutor objects to a legal move. A silent tutor has advised nothing."""
    found = await request.app.state.back_room.run(reviewing.warning, game, move, urgent=True)
    if found:
        await _note(request, game, move)
    return found


async def _note(request: Request, game: Game, first_choice: Move | None) -> None:
    revision = game.shown_revision
    while not game.is_advised:
        game.note_advice(first_choice)
        if await seats.save(request, game):
            return
        game = await seats.find_game(request, game.id)
        if game.shown_revision != revision:
            raise stale(game)
