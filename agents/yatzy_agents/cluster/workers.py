"""Spreads batches of games over Ray's workers."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from yatzy_agents import worker_process
from yatzy_agents.cluster.session import ray_session
from yatzy_agents.evaluation.workers import QUEUED_PER_WORKER, Result, Task, Workers
from yatzy_agents.pool import RETRIES, in_order, pickled
from yatzy_env.errors import YatzyError


def _run(task: bytes, work: bytes) -> Any:
    os.environ["YATZY_THREADS"] = "1"
    return worker_process.run(task, work)


class _RayPool:
    """As a `Pool`. Ray itself gives a dead worker's task to another."""

    def __init__(self, ray: Any, work: Callable[[Any], Any]) -> None:
        self._ray, self._task = ray, ray.remote(max_retries=RETRIES)(_run)
        # pickle ignores the last bytes, which keep a worker from using the bots of earlier work.
        self._work = ray.put(pickled(work) + os.urandom(16))

    def submit(self, task: Any) -> Any:
        return self._task.remote(pickled(task), self._work)

    def result(self, ticket: Any) -> Any:
        try:
            result = self._ray.get(ticket)
        except self._ray.exceptions.RayError as error:
            reason = str(error).strip().splitlines()[-1]
            raise YatzyError(f"a batch failed on Ray ({reason}): try it without workers") from error
        if isinstance(result, YatzyError):
            raise result
        return result

    def cancel(self, tickets: Iterable[Any]) -> None:
        for ticket in tickets if self._ray.is_initialized() else ():
            self._ray.cancel(ticket, force=True)  # an interrupt would print a worker's traceback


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
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def map(self, play: Callable[[Task], Result], batches: Iterable[Task]) -> Iterator[Result]:
        if play is not self._play:
            self._play, self._pool = play, _RayPool(self._ray, play)
        limit = self._count if self._address else None
        cores = max(int(self._ray.cluster_resources().get("CPU", 1)), 1)
        return in_order(self._pool, batches, limit or QUEUED_PER_WORKER * cores)
