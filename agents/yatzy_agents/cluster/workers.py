"""Spreads batches of games over Ray's workers."""

import contextlib
import itertools
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from yatzy_agents.bots.user_code import users_modules
from yatzy_agents.cluster.session import ray_session
from yatzy_agents.evaluation.workers import Result, Workers
from yatzy_env.errors import YatzyError

_RETRIES = 3  # of a batch whose worker died
_QUEUED_PER_WORKER = 2
_loaded: dict[bytes, Any] = {}  # in a worker: the last job, so that its agents are built once


def _play(job: bytes, numbers: range) -> Any:
    os.environ["YATZY_THREADS"] = "1"
    try:
        if job not in _loaded:
            _loaded.clear()
            _loaded[job] = pickle.loads(job)
        return _loaded[job](numbers)
    except YatzyError as error:
        return error  # as it is, without Ray's traceback around it


class RayWorkers(Workers):
    """Plays a measure's batches on Ray.

    Use it in a `with` block, and pass it to `evaluate`, `duel` or `tournament` as `workers`.

    With no address it starts a local Ray of `count` workers. With one it joins that cluster.
    """

    def __init__(
        self, count: int | None = None, address: str | None = None, batch: int | None = None
    ):
        super().__init__(batch)
        self._count, self._address = count, address
        self._session = contextlib.ExitStack()

    def __enter__(self) -> "RayWorkers":
        self._ray = self._session.enter_context(ray_session(self._count, self._address))
        self._task = self._ray.remote(max_retries=_RETRIES)(_play)
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def map(self, play: Callable[[range], Result], batches: Iterable[range]) -> Iterator[Result]:
        ray = self._ray
        job = ray.put(_pickled(play))
        tasks = (self._task.remote(job, numbers) for numbers in batches)
        limit = self._count if self._address else None
        window = limit or _QUEUED_PER_WORKER * max(int(ray.cluster_resources().get("CPU", 1)), 1)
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


def _pickled(play: Callable[[range], Any]) -> bytes:
    """A bot's own module travels with it, so that other nodes need no copy of its file."""
    from ray import cloudpickle

    for module in users_modules:
        if sys.modules.get(module.__name__) is module:  # one that failed to load is not there
            cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(play)
    except (TypeError, pickle.PicklingError) as error:
        raise YatzyError(
            f"an agent cannot be pickled for Ray ({error}): try it without workers"
        ) from None
