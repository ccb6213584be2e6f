"""Where batches of games are played."""

import contextlib
import itertools
import multiprocessing
import pickle
import secrets
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from yatzy_agents.bots.external import OutsideBot
from yatzy_agents.bots.user_code import is_ours, users_modules
from yatzy_agents.evaluation import worker_process
from yatzy_agents.lifeline import holding_ctrl_c
from yatzy_env.envs.agent import Agent
from yatzy_env.errors import YatzyError, shown

Task = TypeVar("Task")
Result = TypeVar("Result")
BUILT_IN_BATCH = 2048
USERS_BATCH = 128  # a user's bot may be slow, and small batches spread over many workers
RETRIES = 3  # of a batch whose worker died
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
        built_in = all(is_ours(agent) and not isinstance(agent, OutsideBot) for agent in agents)
        return self._batch or (BUILT_IN_BATCH if built_in else USERS_BATCH)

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
        self._under_way = deque[tuple[Any, Any]]()  # each batch, and its future

    def __enter__(self) -> "LocalWorkers":
        return self

    def __exit__(self, *_: object) -> None:
        self._end_pool()

    def map(self, play: Callable[[Task], Result], batches: Iterable[Task]) -> Iterator[Result]:
        from loky import BrokenProcessPool

        if play is not self._play or self._under_way:
            self._end_pool()
            self._play = play
        waiting, deaths = iter(batches), 0
        self._submit(itertools.islice(waiting, QUEUED_PER_WORKER * self._count))
        while self._under_way:
            try:
                result = self._under_way[0][1].result()
            except BrokenProcessPool:
                if (deaths := deaths + 1) > RETRIES:
                    raise YatzyError("a worker keeps dying: try it without workers") from None
                again = [batch for batch, _ in self._under_way]
                self._end_pool()
                self._submit(again)
                continue
            if isinstance(result, YatzyError):
                raise result
            self._under_way.popleft()
            self._submit(itertools.islice(waiting, 1))
            deaths = 0
            yield result

    def _submit(self, batches: Iterable[Any]) -> None:
        import loky

        for batch in batches:
            if self._pool is None:
                self._lifeline = multiprocessing.Pipe(duplex=False)
                self._pool = loky.ProcessPoolExecutor(
                    self._count,
                    initializer=worker_process.start,
                    initargs=(self._lifeline[0], pickled(self._play)),
                    env=dict.fromkeys(("YATZY_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
                )
            try:
                with holding_ctrl_c():
                    future = self._pool.submit(worker_process.play, batch)
            except loky.BrokenProcessPool as error:
                (future := loky.Future()).set_exception(error)
            self._under_way.append((batch, future))

    def _end_pool(self) -> None:
        """It does not wait for batches that nobody will ask for."""
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=not all(each.done() for _, each in self._under_way))
            for end in self._lifeline:
                end.close()
        self._under_way.clear()


def using(workers: Workers | int | None) -> contextlib.AbstractContextManager[Workers]:
    """For a measure's argument `workers`."""
    if isinstance(workers, Workers) or workers in (None, 1):
        return contextlib.nullcontext(workers if isinstance(workers, Workers) else Workers())
    return LocalWorkers(workers)


def pickled(play: Callable[[Any], Any]) -> bytes:
    """A job that is like no earlier one. A bot's own module travels with it, so that other nodes
    need no copy of its file."""
    import cloudpickle

    for module in users_modules:
        if sys.modules.get(module.__name__) is module:  # one that failed to load is not there
            cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps((play, secrets.token_bytes()))
    except (TypeError, pickle.PicklingError) as error:
        raise YatzyError(
            f"an agent cannot be pickled for a worker ({error}): try it without workers"
        ) from None
