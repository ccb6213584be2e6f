"""Runs jobs, which are all that takes longer than a move, in a process pool.

In a thread, batches, hints and reviews would hold the interpreter's lock against the moves. The
pool is loky's, which unlike the standard one does not run a user's main script again.
"""

import asyncio
import contextlib
import itertools
import multiprocessing
import pickle
import time
from collections.abc import Callable
from typing import Any

import loky

from yatzy_agents.players.robots import Robot
from yatzy_agents.practice import job_process
from yatzy_agents.practice.refusals import Refusal

MOST_WAITING, MOST_WAITING_BYTES = 512, 32 * 2**20  # and twice as much for an urgent job
_HEAD_START_SECONDS = 10  # of an urgent job


class Jobs:
    """One job at a time, in one process. It starts with the first job, and again if it has died.

    `robot` is None for the shipped one, which that process has anyway.
    """

    def __init__(self, robot: Robot | None, threads: int) -> None:
        self._robot, self._threads = robot, threads
        self._pool: loky.ProcessPoolExecutor | None = None
        self._lifeline = multiprocessing.Pipe(duplex=False)  # the process ends when it closes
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
        self._end_pool()
        for end in self._lifeline:
            end.close()

    async def _feed(self) -> None:
        while True:
            *_, call, answer = await self._waiting.get()
            with contextlib.suppress(asyncio.InvalidStateError):  # its request was cancelled
                try:
                    answer.set_result(await asyncio.to_thread(self._call, call))
                except Exception as error:
                    answer.set_exception(error)

    def _call(self, call: bytes) -> Any:
        """No job changes anything, so one whose process has died is tried once more."""
        for _ in range(2):
            self._pool = self._pool or self._new_pool()
            try:
                return self._pool.submit(job_process.run, call).result()
            except (loky.BrokenProcessPool, BrokenPipeError):
                self._end_pool()
        raise Refusal(503, "interrupted", "the work was interrupted: try again")

    def _new_pool(self) -> loky.ProcessPoolExecutor:
        threads = dict.fromkeys(("YATZY_THREADS", "OPENBLAS_NUM_THREADS"), str(self._threads))
        return loky.ProcessPoolExecutor(
            max_workers=1,
            initializer=job_process.start,
            initargs=(self._lifeline[0], pickle.dumps(self._robot)),
            env=threads | {"PYTHONSAFEPATH": "1"},
        )

    def _end_pool(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)
