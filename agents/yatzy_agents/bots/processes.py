"""A bot's process: started, asked line by line, and ended together with all that it started."""

import codecs
import contextlib
import math
import os
import select
import shutil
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
from yatzy_env.errors import shown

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


def _script_fault(program: Path | str) -> str:
    """What keeps a script from starting, with the cure. The system's own errors mislead."""
    try:
        with Path(shutil.which(program) or program).open("rb") as file:
            line = file.readline(256)
    except OSError:
        return ""
    if line.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it begins with a byte order mark: save it as UTF-8 without one"
    if b"\0" in line:  # it is no script
        return ""
    if not line.startswith(b"#!") or not (words := os.fsdecode(line[2:]).split()):
        return 'it has no #! line: add one, or name its interpreter, as in "cmd:node bot.js"'
    if b"\r" in line:
        return "it has Windows line ends: save it with Unix ones (LF)"
    for name in words[:2] if words[0].endswith("/env") else words[:1]:
        if not (shutil.which(name) or name.startswith("-") or "=" in name):
            return f"its #! line names {shown(name)}, which is missing: install it, or name another"
    return ""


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
        self._program = folder / command[0] if os.sep in command[0] else command[0]
        self._has_answered = False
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
        if line.endswith(b"\n") and not line.startswith(_CANNOT_START):
            watchdog.asked_at, self._has_answered = math.inf, True
            return line
        reason = "" if self._has_answered or os.name == "nt" else _script_fault(self._program)
        if not reason and line.startswith(_CANNOT_START):
            reason = line.removeprefix(_CANNOT_START).decode(errors="replace").strip()
        raise Misbehaviour(f"could not be started ({reason})" if reason else self._ending())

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
