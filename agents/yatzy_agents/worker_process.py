"""What runs in a worker. It imports little, so that it ends with its parent from the start."""

import contextlib
import multiprocessing
import os
import pickle
import signal
import threading
from multiprocessing import util
from multiprocessing.connection import Connection
from typing import Any

_loaded: dict[bytes, Any] = {}  # the last work, so that its agents are built and started once
_own_work = b""
_link: Any = None
#: Set once the parent has asked for the task in hand to end early.
stopping = threading.Event()


def start(link: Connection, work: bytes) -> None:
    """For a worker of a `Pool`, which has one kind of work all its life."""
    global _own_work, _link
    _own_work, _link = work, link
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # both are the parent's to handle
    signal.signal(signal.SIGTERM, lambda *_: None)
    threading.Thread(target=_listen, daemon=True).start()
    multiprocessing.set_start_method(None, force=True)  # under loky's, a kill would leak locks
    os.dup2(2, 1)  # what a user's code prints stays out of --json
    util.Finalize(None, _loaded.clear, exitpriority=0)  # its bots get their time to exit


def _listen() -> None:
    """The link closes however the parent ends."""
    with contextlib.suppress(EOFError, OSError):
        while _link.recv():
            stopping.set()
    os._exit(1)


def tell(message: object) -> None:
    """For the `on_message` of a pool of one."""
    with contextlib.suppress(OSError):
        _link.send(message)


def run(task: bytes, work: bytes | None = None) -> Any:
    """A Ray worker gets its `work` with each task."""
    from yatzy_env.errors import YatzyError

    try:
        if (work := work or _own_work) not in _loaded:
            _loaded.clear()
            _loaded[work] = pickle.loads(work)
        return _loaded[work](pickle.loads(task))
    except YatzyError as error:
        return error  # as it is, without a pool's traceback around it
