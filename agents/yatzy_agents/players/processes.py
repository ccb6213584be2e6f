"""A bot's process: started, asked within limits of time and memory, and ended with all its own."""

import contextlib
import functools
import math
import os
import queue
import secrets
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from yatzy_agents.players import keeper
from yatzy_env.errors import YatzyError, shown

_LOOK_SECONDS = 0.05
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


class BotProcess:
    """Answers each message with one line. What it prints besides goes to standard error."""

    def __init__(self, command: Sequence[str], limits: Limits, folder: Path) -> None:
        self._limits, mark = limits, secrets.token_hex(8)
        apart: dict[str, Any] = {"stdin": subprocess.PIPE, "start_new_session": True}
        script = [sys.executable, "-P", keeper.__file__, mark]
        children = [subprocess.Popen(script, stdout=subprocess.DEVNULL, **apart)]
        self._asked: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._done: queue.SimpleQueue[None] = queue.SimpleQueue()
        self.close = weakref.finalize(self, _end, children, mark, self._asked)
        variables = os.environ | {keeper.MARK: mark}
        self._process = subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            env=variables,
            cwd=folder if folder.is_dir() else None,
            **apart,
        )
        children.append(self._process)
        self._watched, self._looked_at = psutil.Process(self._process.pid), 0.0
        talking = functools.partial(_talk, self._process, self._asked, self._done)
        threading.Thread(target=talking, daemon=True).start()

    def ask(self, messages: Sequence[bytes], seconds: float) -> list[bytes]:
        """The replies to messages that are sent one by one. Any failure ends the process."""
        replies: list[bytes] = []
        self._asked.put((messages, replies))
        try:
            self._wait(time.monotonic() + seconds + _SLACK_SECONDS)
            if len(replies) < len(messages):
                raise Misbehaviour(self._ending())
        except BaseException as error:
            if isinstance(error, Misbehaviour):
                error.answered = len(replies)
            self.close()
            raise
        return replies

    def _wait(self, deadline: float) -> None:
        has_ended = False
        while True:
            with contextlib.suppress(queue.Empty):
                self._done.get(timeout=min(max(deadline - time.monotonic(), 0), _LOOK_SECONDS))
                return self._check_memory()
            self._check_memory()
            if has_ended:  # and a child of its own holds its output open
                raise Misbehaviour(self._ending())
            has_ended = self._process.poll() is not None
            if time.monotonic() >= deadline and not has_ended:
                late = f"passed the time limit of {self._limits.seconds:g} s a move"
                raise Misbehaviour(late, is_late=True)

    def _check_memory(self) -> None:
        limit, used = self._limits.megabytes, 0
        if limit is None or time.monotonic() - self._looked_at < _LOOK_SECONDS / 2:
            return
        for process in keeper.family(self._watched):
            with contextlib.suppress(psutil.Error):
                used += process.memory_info().rss
        self._looked_at = time.monotonic()
        if used > limit * 1e6:
            raise Misbehaviour(f"passed the memory limit of {limit:g} MB")

    def _ending(self) -> str:
        try:
            code = self._process.wait(2)
        except subprocess.TimeoutExpired:
            return "closed its output, or wrote a line without end"
        if code < 0:
            return f"crashed ({signal.strsignal(-code)})"
        return f"exited with code {code}"


def _talk(process: Any, asked: queue.SimpleQueue[Any], done: queue.SimpleQueue[None]) -> None:
    """On a thread of its own, since a bot that neither reads nor writes would block for good."""
    for messages, replies in iter(asked.get, None):
        with contextlib.suppress(OSError):
            for message in messages:
                process.stdin.write(message)
                process.stdin.flush()
                if not (line := process.stdout.readline(_MOST_REPLY_BYTES)).endswith(b"\n"):
                    break
                replies.append(line)
        done.put(None)
    for pipe in (process.stdin, process.stdout):
        with contextlib.suppress(OSError):
            pipe.close()


def _end(children: list[Any], mark: str, asked: queue.SimpleQueue[Any]) -> None:
    """The first child is the keeper, which has nothing left to do."""
    keeper.end_all(mark)
    for child in children:
        child.kill()
        child.wait()
    children[0].stdin.close()
    asked.put(None)
