"""Runs jobs, which are all that takes longer than a move, in a process pool.

In a thread, batches, hints and reviews would hold the interpreter's lock against the moves.
"""

import asyncio
import contextlib
import functools
import itertools
import pickle
import time
from collections.abc import Callable
from typing import Any

from yatzy_agents.languages import Language
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.pool import Pool, WorkerDied
from yatzy_agents.practice import job_process
from yatzy_agents.practice.refusals import Refusal

MOST_WAITING, MOST_WAITING_BYTES = 512, 32 * 2**20  # and twice as much for an urgent job
_HEAD_START_SECONDS = 10  # of an urgent job


class Jobs:
    """One job at a time, in one process. It starts with the first job, and again if it has died.

    `robot` is None for the shipped one, which that process has anyway.
    """

    def __init__(
        self, robot: LevelledRobot | None, languages: dict[str, Language], threads: int
    ) -> None:
        work = functools.partial(job_process.run, pickle.dumps((robot, languages)))
        self._pool = Pool(work, threads=threads, retries=1)  # no job changes anything
        self._waiting = asyncio.PriorityQueue[tuple[float, int, bytes, asyncio.Future[Any]]]()
        self._numbers, self._bytes = itertools.count(), 0
        self._feeding = asyncio.create_task(self._feed())

    async def run(
        self, job: Callable[..., object], *arguments: Any, urgent: bool = False, held: int = 0
    ) -> Any:
        """What a module's function returns. A job is `urgent` if a player waits for it. `held` is
        the bytes that the caller keeps meanwhile, such as a request's body."""
        room = 2 if urgent else 1
        if self._waiting.qsize() >= MOST_WAITING * room or self._bytes > MOST_WAITING_BYTES * room:
            message = "too many batches, hints and reviews are waiting: try again"
            raise Refusal(429, "busy", message, {"retry-after": "1"})
        call, answer = pickle.dumps((job, arguments)), asyncio.get_running_loop().create_future()
        due, size = time.monotonic() - _HEAD_START_SECONDS * urgent, max(len(call), held)
        self._waiting.put_nowait((due, next(self._numbers), call, answer))
        self._bytes += size
        try:
            return await answer
        finally:
            self._bytes -= size

    def close(self) -> None:
        self._feeding.cancel()
        self._pool.close()

    async def _feed(self) -> None:
        while True:
            *_, call, answer = await self._waiting.get()
            with contextlib.suppress(asyncio.InvalidStateError):  # its request was cancelled
                try:
                    answer.set_result(await asyncio.to_thread(self._call, call))
                except Exception as error:
                    answer.set_exception(error)

    def _call(self, call: bytes) -> Any:
        try:
            return self._pool.result(self._pool.submit(call))
        except WorkerDied:
            raise Refusal(503, "interrupted", "the work was interrupted: try again") from None
