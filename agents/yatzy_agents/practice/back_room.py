"""A second process, of low priority, for all that takes longer than a move.

In a thread, batches, hints and reviews would hold the interpreter's lock against the table. The
process is a plain child rather than one of `multiprocessing`, which would run a user's main script
again.
"""

import asyncio
import contextlib
import heapq
import itertools
import os
import pickle
import queue
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from yatzy_agents.players.loading import win_estimator
from yatzy_agents.players.robots import Robot
from yatzy_agents.practice.logs import JobError, bare_traceback
from yatzy_agents.practice.replies import Refusal

MOST_WAITING, MOST_WAITING_BYTES = 512, 32 * 2**20
_HEAD_START_SECONDS = 10  # of a job for which a player waits
_NICENESS = 10
Result = TypeVar("Result")


class Robots(NamedTuple):
    served: Robot

    @property
    def at_table(self) -> Robot:
        return self.served


class BackRoom:
    """Runs one job at a time. A job is a module's function, whose first argument is `Robots`."""

    def __init__(self, robot: Robot, threads: int) -> None:
        self._robot, self._threads = None if robot is win_estimator() else robot, threads
        self._process: subprocess.Popen[bytes] | None = None
        self._thread = ThreadPoolExecutor(1, "back room")
        self._waiting: list[tuple[float, int, bytes, asyncio.Future[Any]]] = []
        self._numbers, self._is_busy = itertools.count(), False

    def run(
        self, job: Callable[..., Result], *arguments: Any, urgent: bool = False
    ) -> asyncio.Future[Result]:
        held = sum(len(entry[2]) for entry in self._waiting)
        if len(self._waiting) >= MOST_WAITING * (1 + urgent) or held > MOST_WAITING_BYTES * (
            1 + urgent
        ):
            message = "too many batches, hints and reviews are waiting: try again"
            raise Refusal(429, "busy", message, {"retry-after": "1"})
        answer = asyncio.get_running_loop().create_future()
        due = time.monotonic() - _HEAD_START_SECONDS * urgent
        heapq.heappush(
            self._waiting, (due, next(self._numbers), pickle.dumps((job, arguments)), answer)
        )
        self._start_next()
        return answer

    def close(self) -> None:
        self._waiting.clear()
        if self._process:
            self._process.kill()
        self._thread.shutdown()
        self._end_process()

    def _start_next(self) -> None:
        while self._waiting and not self._is_busy:
            *_, message, answer = heapq.heappop(self._waiting)
            if not answer.done():
                self._is_busy = True
                work = answer.get_loop().run_in_executor(self._thread, self._exchange, message)
                work.add_done_callback(lambda work, answer=answer: self._finish(work, answer))  # type: ignore[misc]

    def _finish(self, work: asyncio.Future[Any], answer: asyncio.Future[Any]) -> None:
        self._is_busy = False
        self._start_next()
        if not answer.done():
            result = work.exception() or work.result()
            (answer.set_exception if isinstance(result, Exception) else answer.set_result)(result)

    def _exchange(self, message: bytes) -> Any:
        messages = [message]
        if self._process is None or self._process.poll() is not None:
            self._end_process()
            self._process = self._started()
            messages.insert(0, pickle.dumps(self._robot))
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.writelines(map(pickle.dumps, messages))
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._end_process()
            return Refusal(503, "interrupted", "the work was interrupted: try again")

    def _started(self) -> subprocess.Popen[bytes]:
        threads = dict.fromkeys(("YATZY_THREADS", "OPENBLAS_NUM_THREADS"), str(self._threads))
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "yatzy_agents.practice.back_room_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | threads | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            process_group=0,
        )

    def _end_process(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with contextlib.suppress(OSError, ValueError):
                process.communicate()


def serve_jobs(received: queue.SimpleQueue[bytes]) -> None:
    """Runs in the second process. It receives the robot, and then the jobs."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with contextlib.suppress(BrokenPipeError):
        robots, is_first = Robots(pickle.loads(received.get()) or win_estimator()), True
        while True:
            job, arguments = pickle.loads(received.get())
            try:
                result = job(robots, *arguments)
            except Refusal as refusal:
                result = refusal
            except Exception as error:
                result = JobError(bare_traceback(error))
            if is_first and hasattr(os, "nice"):  # only now, so that a busy machine can start it
                os.nice(_NICENESS)
            is_first = False
            pickle.dump(result, answers)
            answers.flush()
    os._exit(0)
