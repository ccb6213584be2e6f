"""A bot's process: started, asked within limits of time and memory, and ended with all its own."""

import contextlib
import itertools
import math
import os
import secrets
import select
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from yatzy_agents.players import keeper
from yatzy_env.engine.threads import available_cores
from yatzy_env.errors import YatzyError, shown

_LOOK_SECONDS, _LOOKS_PER_SEARCH = 0.05, 5  # at the limits; for new children, which takes longer
_AWAKE_SECONDS = 0.002
_MAY_STAY_AWAKE = os.name == "posix" and available_cores() > 1
_SLACK_SECONDS = 0.2  # for each call, so that a busy machine does not forfeit a quick bot
_MOST_REPLY_BYTES = 2**24
_LEAST_LOADING_SECONDS = 20


@dataclass(frozen=True)
class Limits:
    """`seconds` for one move, and `megabytes` of resident memory. None is no limit."""

    seconds: float | None = None
    megabytes: float | None = None

    def __post_init__(self) -> None:
        for name, value in (("time", self.seconds), ("memory", self.megabytes)):
            if value is not None and not (isinstance(value, int | float) and value > 0):
                raise YatzyError(f"the {name} limit must be a number above 0, not {shown(value)}")

    @property
    def is_timed(self) -> bool:
        return math.isfinite(self.for_moves(1))

    def for_moves(self, count: int) -> float:
        return max(count, 1) * (self.seconds or math.inf)

    @property
    def for_loading(self) -> float:
        return max(self.for_moves(_LEAST_LOADING_SECONDS), _LEAST_LOADING_SECONDS)


class Misbehaviour(Exception):
    """What a bot did, such as "exited with code 3", and how many lines it had answered."""

    def __init__(self, reason: str, is_late: bool = False) -> None:
        super().__init__(reason)
        self.is_late, self.answered = is_late, 0


class _Watch(threading.Thread):
    """Ends a bot that passes a limit, which also frees whoever is waiting for its answer."""

    def __init__(self, process: subprocess.Popen[bytes], limits: Limits, mark: str) -> None:
        super().__init__(daemon=True)
        self.deadline, self.stopped = math.inf, threading.Event()
        self.verdict: Misbehaviour | None = None
        self._process, self._limits, self._mark = process, limits, mark
        self._family = [psutil.Process(process.pid)]

    def run(self) -> None:
        for look in itertools.count():
            if self.stopped.wait(_LOOK_SECONDS):
                return
            if time.monotonic() > self.deadline:
                late = f"passed the time limit of {self._limits.seconds:g} s a move"
                self.verdict = Misbehaviour(late, is_late=True)
            elif (limit := self._limits.megabytes) and self._bytes_used(look) > limit * 1e6:
                self.verdict = Misbehaviour(f"passed the memory limit of {limit:g} MB")
            if self.verdict or self._process.poll() is not None:  # a child may hold its output open
                keeper.end_all(self._mark)
                self._process.kill()
                return

    def _bytes_used(self, look: int) -> int:
        if look % _LOOKS_PER_SEARCH == 0:
            self._family = keeper.family(self._family[0]) or self._family
        used = 0
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                used += process.memory_info().rss
        return used


def await_briefly(pipe: IO[bytes]) -> None:
    """Stay awake for an answer that may come at once. Waking takes longer than a quick bot does."""
    until = time.perf_counter() + _AWAKE_SECONDS
    with contextlib.suppress(ValueError):  # select takes only the first thousand open files
        while (
            _MAY_STAY_AWAKE
            and time.perf_counter() < until
            and not select.select([pipe], [], [], 0)[0]
        ):
            os.sched_yield()


class BotProcess:
    """Answers each message with one line. What it prints besides goes to standard error."""

    def __init__(self, command: Sequence[str], limits: Limits, folder: Path) -> None:
        mark = secrets.token_hex(8)
        apart: dict[str, Any] = {"stdin": subprocess.PIPE, "start_new_session": True}
        script = [sys.executable, "-P", keeper.__file__, mark]
        children = [subprocess.Popen(script, stdout=subprocess.DEVNULL, **apart)]
        watches: list[_Watch] = []
        self.close = weakref.finalize(self, _end, children, watches, mark)
        apart |= {
            "env": os.environ | {keeper.MARK: mark},
            "cwd": folder if folder.is_dir() else None,
        }
        self._process: Any = subprocess.Popen(command, stdout=subprocess.PIPE, **apart)
        children.append(self._process)
        self._watch = _Watch(self._process, limits, mark)
        watches.append(self._watch)
        self._watch.start()

    def send(self, message: bytes, seconds: float) -> None:
        """Send a message now. Asking with an empty one then gives its reply, or the failure."""
        self._watch.deadline = time.monotonic() + seconds + _SLACK_SECONDS
        with contextlib.suppress(OSError):
            self._process.stdin.write(message)
            self._process.stdin.flush()
        self._watch.deadline = math.inf

    def ask(self, messages: Sequence[bytes], seconds: float) -> list[bytes]:
        """The replies to messages that are sent one by one. Any failure ends the process."""
        replies: list[bytes] = []
        self._watch.deadline = time.monotonic() + seconds + _SLACK_SECONDS
        try:
            for message in messages:
                replies.append(self._reply_to(message))
        except BaseException as error:
            if isinstance(error, Misbehaviour):
                error.answered = len(replies)
            self.close()
            raise
        self._watch.deadline = math.inf
        return replies

    def _reply_to(self, message: bytes) -> bytes:
        process, line = self._process, b""
        with contextlib.suppress(OSError):
            process.stdin.write(message)
            process.stdin.flush()
            await_briefly(process.stdout)
            line = process.stdout.readline(_MOST_REPLY_BYTES)
        if self._watch.verdict or not line.endswith(b"\n"):
            raise self._watch.verdict or Misbehaviour(self._ending())
        return line

    def _ending(self) -> str:
        try:
            code = self._process.wait(2)
        except subprocess.TimeoutExpired:
            return "closed its output, or wrote a line without end"
        if code < 0:
            return f"crashed ({signal.strsignal(-code)})"
        return f"exited with code {code}"


def _end(children: list[Any], watches: list[_Watch], mark: str) -> None:
    """The first child is the keeper, which has nothing left to do."""
    for watch in watches:
        watch.stopped.set()
    keeper.end_all(mark)
    for child in children:
        child.kill()
        child.wait()
        for pipe in filter(None, (child.stdin, child.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()
