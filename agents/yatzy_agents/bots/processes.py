"""A bot's process: started, asked line by line, and ended together with all that it started."""

import contextlib
import math
import os
import select
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import psutil

from yatzy_agents.bots import reaper
from yatzy_agents.bots.limits import Limits, Misbehaviour, Watchdog
from yatzy_env.engine.threads import available_cores

EXIT_SECONDS = 5  # that a bot has to exit, once its input is closed
_AWAKE_SECONDS = 0.002
_MAY_STAY_AWAKE = os.name == "posix" and available_cores() > 1
_MOST_REPLY_BYTES = 2**24
_CANNOT_START = reaper.CANNOT_START.encode()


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
    """Answers each message with one line. What it prints besides goes to standard error, or to
    its `log`.

    `close` closes its input and lets it exit, so that it can finish its own files.
    """

    def __init__(
        self, command: Sequence[str], limits: Limits, folder: Path, may_idle: bool, log: Path | None
    ) -> None:
        errors = str(log) if log and log.parent.is_dir() else ""  # another node may lack the folder
        self._reaper: Any = subprocess.Popen(
            [sys.executable, "-P", reaper.__file__, str(os.getpid()), errors, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder if folder.is_dir() else None,
            start_new_session=True,
        )
        root = psutil.Process(self._reaper.pid)
        self._watchdog = Watchdog(root, limits, may_idle)
        self.close = weakref.finalize(self, _end, self._reaper, root, self._watchdog)
        self._watchdog.start()

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """The time for all that is sent and asked in the block."""
        self._watchdog.allow(seconds)
        self._watchdog.is_busy.set()
        try:
            yield
        finally:
            self._watchdog.allow(math.inf)

    def send(self, message: bytes) -> None:
        """Asking with an empty message then gives the reply to this one, or the failure."""
        with contextlib.suppress(OSError):
            self._reaper.stdin.write(message)
            self._reaper.stdin.flush()

    def ask(self, message: bytes) -> bytes:
        watchdog, line = self._watchdog, b""
        watchdog.asked_at = time.monotonic()
        self.send(message)
        with contextlib.suppress(OSError):
            await_briefly(self._reaper.stdout)
            line = self._reaper.stdout.readline(_MOST_REPLY_BYTES)
        if watchdog.verdict:
            raise watchdog.verdict
        if not line.endswith(b"\n"):
            raise Misbehaviour(self._ending())
        watchdog.asked_at = math.inf
        if line.startswith(_CANNOT_START):
            reason = line.removeprefix(_CANNOT_START).decode(errors="replace").strip()
            raise Misbehaviour(f"could not be started ({reason})")
        return line

    def _ending(self) -> str:
        try:
            code = self._reaper.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output, or wrote a line without end"
        if code < 0:
            return f"crashed ({signal.strsignal(-code)})"
        return f"exited with code {code}"


def _end(process: Any, root: psutil.Process, watchdog: Watchdog) -> None:
    """A bot that still owes an answer, as after Ctrl-C, is not waited for."""
    watchdog.stopped.set()
    watchdog.is_busy.set()
    try:
        if watchdog.asked_at == math.inf:
            with contextlib.suppress(OSError):
                process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(EXIT_SECONDS)
    finally:
        while process.poll() is None:  # it may not have started the bot yet
            reaper.kill_descendants(root)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        for pipe in (process.stdin, process.stdout):
            with contextlib.suppress(OSError):
                pipe.close()
