"""Ends every process of one bot. As a script, it waits to do so until its standard input closes,
which it does however the tournament ends.

A bot's processes inherit a mark in their environment, so even one that detaches itself is found.
"""

import contextlib
import os
import signal
import sys

import psutil

MARK = "YATZY_BOT"


def family(process: psutil.Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def end_all(mark: str) -> None:
    while marked := [each for each in psutil.process_iter() if _bears(each, mark)]:
        for process in {member for each in marked for member in family(each)}:
            with contextlib.suppress(psutil.Error, OSError):
                if hasattr(os, "killpg") and os.getpgid(process.pid) == process.pid:
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()


def _bears(process: psutil.Process, mark: str) -> bool:
    try:
        return process.environ().get(MARK) == mark
    except (psutil.Error, OSError):
        return False


if __name__ == "__main__":
    sys.stdin.buffer.read()
    end_all(sys.argv[1])
