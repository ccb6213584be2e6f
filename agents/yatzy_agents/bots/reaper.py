"""Runs a bot, and ends every process that the bot starts, however the bot or the command ends.

It is a script: `reaper.py PARENT_PID LOG PROGRAM ARGUMENT...`. The bot takes over its standard
input and output, and with an empty LOG its standard error too. It exits as the bot did. On Linux it
adopts the bot's orphans, so it also finds one that has left the bot's session and environment.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

#: It begins the reaper's one line of output, if the program could not be started.
CANNOT_START = "\0cannot start: "
_SET_CHILD_SUBREAPER = 36  # an option of Linux's prctl
_LOOK_SECONDS = 0.4
_EXIT_SECONDS = 1  # for a bot whose command was killed, and for the children of one that exited
_HELD_BYTES, _LOG_BYTES = 2**15, 2**20  # kept at each end: of what is not yet written, and of a log
_GAP = b"\n[... the middle is left out ...]\n"
_QUIET_SECONDS, _DISK_SECONDS = 0.1, 3


def _ends(text: bytes, size: int) -> bytes:
    return text[:size] + _GAP + text[-size:] if len(text) > 2 * size + len(_GAP) else text


def _append(path: Path, text: bytes) -> None:
    """Other processes of the same bot write here too. What the disk does not take is dropped."""
    from filelock import lock_descriptor

    with contextlib.suppress(OSError), path.open("a+b") as log:
        with contextlib.suppress(OSError):  # some disks have no locks
            lock_descriptor(log.fileno())
        if log.seek(0, os.SEEK_END) + len(text) > 2 * _LOG_BYTES:
            log.seek(0)
            text = _ends(log.read() + text, _LOG_BYTES)[_LOG_BYTES:]
            log.truncate(_LOG_BYTES)
        log.write(text)


class _Log(threading.Thread):
    """Writes what comes through a pipe. Another thread reads it, so the bot never waits for a disk.

    Once it has written much, it writes only when the bot pauses or ends. A process that prints
    without end thus cannot push out the last words of another that shares the file.
    """

    def __init__(self, pipe: int, path: Path) -> None:
        super().__init__(daemon=True)
        self._pipe, self._path, self._held, self._holding = pipe, path, b"", threading.Lock()
        self.start()

    def _read(self) -> None:
        while text := os.read(self._pipe, 2 * _HELD_BYTES):
            with self._holding:
                self._held = _ends(self._held + text, _HELD_BYTES)

    def run(self) -> None:
        (reader := threading.Thread(target=self._read, daemon=True)).start()
        written = 0
        while reader.is_alive() or self._held:
            before = self._held
            reader.join(_QUIET_SECONDS)
            if self._held and (self._held is before or written < _HELD_BYTES):
                with self._holding:
                    text, self._held = self._held, b""
                _append(self._path, text)
                written += len(text)


def descendants(process: psutil.Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return process.children(recursive=True)
    return []


def kill_descendants(process: psutil.Process) -> None:
    for each in descendants(process):
        with contextlib.suppress(psutil.Error):
            each.kill()


def _end_with_parent(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_LOOK_SECONDS)
    time.sleep(_EXIT_SECONDS)  # the bot's input has closed, so it may exit by itself
    kill_descendants(psutil.Process())


def _exit_code(bot: subprocess.Popen[bytes]) -> int:
    """Waits for the bot, and meanwhile collects the orphans that end."""
    if sys.platform != "linux":
        return bot.wait()
    while True:
        pid, status = os.wait()
        if pid == bot.pid:
            return os.waitstatus_to_exitcode(status)


def _end_orphans(bot: subprocess.Popen[bytes], seconds: float) -> None:
    reaper = psutil.Process()
    psutil.wait_procs(reaper.children(), seconds)
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(bot.pid, signal.SIGKILL)
    while orphans := reaper.children():
        kill_descendants(reaper)
        ended, _ = psutil.wait_procs(orphans, _EXIT_SECONDS)
        if not ended:  # they belong to another user
            return


def _exit_as(code: int) -> None:
    """A negative code is the signal that ended the bot."""
    if code < 0 and sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-code, signal.SIG_DFL)
        signal.raise_signal(-code)
    sys.exit(code)


def main(parent: str, path: str, *command: str) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        bot = subprocess.Popen(
            command,
            stdin=sys.stdin,
            stdout=sys.stdout,
            stderr=subprocess.PIPE if path else None,
            start_new_session=True,
        )
    except OSError as error:
        print(f"{CANNOT_START}{error.strerror}")
        return
    log = _Log(bot.stderr.fileno(), Path(path)) if bot.stderr else None
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):  # so that they close when the bot closes them
        os.dup2(nothing, stream)
    threading.Thread(target=_end_with_parent, args=(int(parent),), daemon=True).start()
    code = _exit_code(bot)
    _end_orphans(bot, _EXIT_SECONDS if code == 0 else 0)
    if log:
        log.join(_DISK_SECONDS)
    _exit_as(code)


if __name__ == "__main__":
    main(*sys.argv[1:])
