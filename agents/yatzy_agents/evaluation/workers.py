"""Where batches of games are played."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from yatzy_agents.bots.user_code import is_ours
from yatzy_agents.pool import Pool, in_order
from yatzy_env.envs.agent import Agent
from yatzy_env.errors import YatzyError, shown

Task = TypeVar("Task")
Result = TypeVar("Result")
BUILT_IN_BATCH = 2048
USERS_BATCH = 128  # a user's bot may be slow, and small batches spread over many workers
QUEUED_PER_WORKER = 2
_MOST_LOCAL = 1024


class Workers:
    """Plays every batch in this process. `LocalWorkers` and `RayWorkers` spread the same batches
    over a machine's cores, or over a cluster."""

    is_here = True  # whether this process plays

    def __init__(self, batch: int | None = None) -> None:
        if batch is not None and not 2 <= batch <= 2**20:
            raise YatzyError(f"a batch holds 2 to {2**20:,} games, not {batch}")
        self._batch = batch

    def batch_for(self, *agents: Agent) -> int:
        """It never depends on the workers, so neither does the last digit of a result."""
        return self._batch or (BUILT_IN_BATCH if all(map(is_ours, agents)) else USERS_BATCH)

    def map(self, play: Callable[[Task], Result], batches: Iterable[Task]) -> Iterator[Result]:
        """The results in the batches' order, as they are asked for.

        Workers keep their copy of `play`, with its running bots, until they get another object.
        """
        return map(play, batches)


class LocalWorkers(Workers):
    """Plays a measure's batches in `count` processes on this machine.

    `workers=2` in `evaluate`, `duel` or `tournament` is short for one of these. To set its `batch`
    too, use it in a `with` block, and pass it as `workers`.
    """

    is_here = False

    def __init__(self, count: int, batch: int | None = None) -> None:
        super().__init__(batch)
        if not isinstance(count, int) or not 1 <= count <= _MOST_LOCAL:
            raise YatzyError(f"workers is a number from 1 to {_MOST_LOCAL}, not {shown(count)}")
        self._count = count
        self._play: Any = None
        self._pool: Any = None

    def __enter__(self) -> "LocalWorkers":
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.close()

    def map(self, play: Callable[[Task], Result], batches: Iterable[Task]) -> Iterator[Result]:
        if play is not self._play or self._pool.is_closed:
            self.__exit__()
            self._play, self._pool = play, Pool(play, self._count)
        return in_order(self._pool, batches, QUEUED_PER_WORKER * self._count)


def using(
    workers: Workers | int | None, batch: int | None = None
) -> contextlib.AbstractContextManager[Workers]:
    """For a measure's argument `workers`."""
    if isinstance(workers, Workers) or workers in (None, 1):
        return contextlib.nullcontext(workers if isinstance(workers, Workers) else Workers(batch))
    return LocalWorkers(workers, batch)
