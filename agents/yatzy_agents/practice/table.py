"""The table's games: finds them, and stores each change together with all that it sets off."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import cast

from yatzy_agents.practice.batcher import Batcher
from yatzy_agents.practice.cleanup import Cleanup
from yatzy_agents.practice.game import Game, id_for
from yatzy_agents.practice.long_poll import LongPoll
from yatzy_agents.practice.models import GameView, Seated
from yatzy_agents.practice.monitoring import RESULTS, Metrics
from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.settings import Settings
from yatzy_agents.practice.store.queries import Store, TooManyRoomsError
from yatzy_agents.practice.workers import Jobs


class Table:
    def __init__(
        self, store: Store, settings: Settings, metrics: Metrics, batcher: Batcher, jobs: Jobs
    ) -> None:
        self.batcher, self.jobs, self.rules = batcher, jobs, batcher.robot.rules
        self.store, self._max_rooms, self._metrics = store, settings.max_rooms, metrics
        self.cleanup = Cleanup(store, settings)
        self.long_poll = LongPoll(store, settings.away_after)

    async def find(self, game_id: str) -> Game:
        game = await self.store.read(game_id)
        if game is None:
            raise Refusal(404, "no_game", "there is no such game: check the link")
        return game

    def view(self, game: Game, seat: int, with_transcript: bool = False) -> GameView:
        long_poll = self.long_poll
        live: dict[str, object] = {
            "presence": long_poll.presence(game, seat),
            "move_by": long_poll.move_by(game),
        }
        if with_transcript and game.level:
            live["transcript"] = {"steps": game.steps, "advised": game.advised}
        return cast(GameView, game.view(seat) | live)

    async def begin(
        self, game: Game, name: str, token: str | None, with_transcript: bool = False
    ) -> Seated:
        """Seat the first player, and store the game. With the client's own token, a repeat gets
        the game that is stored already."""
        if token:
            game.id = id_for(game.kind, token)
        seated = game.sit(name, token)
        if not await self.store.add(game, self._max_rooms):
            raise self._too_many_rooms()
        stored = await self.find(game.id) if token else game
        if stored.updated == game.updated:
            self._note_begun(game)
        return {"token": seated, "game": self.view(stored, 0, with_transcript)}

    async def add_rematch(self, game: Game, following: Game) -> bool:
        """Store both. False, with neither stored, if another request came first."""
        try:
            if not await self.store.add_rematch(game, following, self._max_rooms):
                return False
        except TooManyRoomsError:
            raise self._too_many_rooms() from None
        self.long_poll.wake(game.id)
        self._note_begun(following)
        return True

    async def save(self, game: Game) -> bool:
        """False, with nothing stored, if another request came first."""
        if not await self.store.replace(game):
            return False
        self.long_poll.wake(game.id)
        if game.finished and not game.was_finished:
            self._note_ended(game)
        return True

    def _too_many_rooms(self) -> Refusal:
        message = f"{self._max_rooms:,} rooms are open, the limit: try again later"
        return Refusal(429, "too_many_rooms", message)

    def _note_ended(self, game: Game) -> None:
        self._metrics.games.labels(game.kind, game.ending or "finished").inc()
        if game.level and game.ending != "cancelled":
            self._metrics.results.labels(game.level, game.ending or RESULTS[game.outcome(0)]).inc()

    def _note_begun(self, game: Game) -> None:
        self.cleanup.note_new_game()
        self._metrics.games.labels(game.kind, "begun").inc()


@contextlib.asynccontextmanager
async def open_table(
    settings: Settings, metrics: Metrics, batcher: Batcher, jobs: Jobs
) -> AsyncIterator[Table]:
    store = await asyncio.to_thread(Store, settings.data, settings.database, may_be_down=True)
    with contextlib.closing(store), contextlib.ExitStack() as stack:
        table = Table(store, settings, metrics, batcher, jobs)
        for task in (table.cleanup.run(), table.long_poll.run()):
            stack.callback(asyncio.create_task(task).cancel)
        with table.long_poll.stopping_with_the_server():
            yield table
