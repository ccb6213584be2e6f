"""Spreads batches of games over Ray's workers."""

import contextlib
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from yatzy_agents.cluster.session import ray_session
from yatzy_agents.evaluation import worker_process
from yatzy_agents.evaluation.workers import (
    QUEUED_PER_WORKER,
    RETRIES,
    Result,
    Task,
    Workers,
    pickled,
)
from yatzy_env.errors import YatzyError


class RayWorkers(Workers):
    """Plays a measure's batches on Ray.

    Use it in a `with` block, and pass it to `evaluate`, `duel` or `tournament` as `workers`.

    With no address it starts a local Ray of `count` workers. With one it joins that cluster.
    """

    is_here = False

    def __init__(
        self, count: int | None = None, address: str | None = None, batch: int | None = None
    ):
        super().__init__(batch)
        self._count, self._address = count, address
        self._session = contextlib.ExitStack()
        self._play: Any = None

    def __enter__(self) -> "RayWorkers":
        self._ray = self._session.enter_context(ray_session(self._count, self._address))
        self._task = self._ray.remote(max_retries=RETRIES)(worker_process.play)
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def map(self, play: Callable[[Task], Result], batches: Iterable[Task]) -> Iterator[Result]:
        ray = self._ray
        if play is not self._play:
            self._play, self._job = play, ray.put(pickled(play))
        tasks = (self._task.remote(batch, self._job) for batch in batches)
        limit = self._count if self._address else None
        window = limit or QUEUED_PER_WORKER * max(int(ray.cluster_resources().get("CPU", 1)), 1)
        under_way = deque(itertools.islice(tasks, window))
        try:
            while under_way:
                result = ray.get(under_way.popleft())
                if isinstance(result, YatzyError):
                    raise result
                under_way.extend(itertools.islice(tasks, 1))
                yield result
        except ray.exceptions.RayError as error:
            reason = str(error).strip().splitlines()[-1]
            raise YatzyError(f"a batch failed on Ray ({reason}): try it without workers") from error
        finally:
            for task in under_way if ray.is_initialized() else ():
                ray.cancel(task, force=True)  # an interrupt would print a worker's traceback
