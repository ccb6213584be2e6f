"""Runs a bot, and ends every process that the bot starts, however the bot or the command ends.

It is a script: `reaper.py PARENT_PID PROGRAM ARGUMENT...`. The bot takes over its standard input
and output, and it exits as the bot did. On Linux it adopts the bot's orphans, so it also finds one
that has left the bot's session and environment.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time

import psutil

#: It begins the reaper's one line of output, if the program could not be started.
CANNOT_START = "\0cannot start: "
_SET_CHILD_SUBREAPER = 36  # an option of Linux's prctl
_LOOK_SECONDS = 0.4
_EXIT_SECONDS = 1  # for a bot whose command was killed, and for the children of one that exited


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


def main(parent: str, *command: str) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        bot = subprocess.Popen(command, stdin=sys.stdin, stdout=sys.stdout, start_new_session=True)
    except OSError as error:
        print(f"{CANNOT_START}{error.strerror}")
        return
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):  # so that they close when the bot closes them
        os.dup2(nothing, stream)
    threading.Thread(target=_end_with_parent, args=(int(parent),), daemon=True).start()
    code = _exit_code(bot)
    _end_orphans(bot, _EXIT_SECONDS if code == 0 else 0)
    _exit_as(code)


if __name__ == "__main__":
    main(*sys.argv[1:])
