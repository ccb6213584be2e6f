"""Ties a worker process to its parent. It imports little, so that it holds from the start."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection


def end_with_parent(link: Connection, on_message: Callable[[bytes], object] = bool) -> None:
    """End this process as soon as the other end of `link` closes, however the parent ends.
    Ctrl-C is the parent's to handle."""

    def listen() -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                on_message(link.recv_bytes())
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=listen, daemon=True).start()


@contextlib.contextmanager
def holding_ctrl_c() -> Iterator[None]:
    """A process that starts within it does not hear Ctrl-C, even while it starts."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    from loky.backend import resource_tracker

    resource_tracker.ensure_running()  # its start would lift the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
