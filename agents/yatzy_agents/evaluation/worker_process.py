"""What runs in a worker, on this machine or on Ray. It imports little, to start at once."""

import os
import pickle
from multiprocessing import util
from multiprocessing.connection import Connection
from typing import Any

from yatzy_agents.lifeline import end_with_parent

_loaded: dict[bytes, Any] = {}  # the last job, so that its agents are built and started once
_own_job = b""


def start(lifeline: Connection, job: bytes) -> None:
    """For a local worker, which has one job all its life."""
    global _own_job
    _own_job = job
    end_with_parent(lifeline)
    os.dup2(2, 1)  # what a user's code prints stays out of --json
    util.Finalize(None, _loaded.clear, exitpriority=0)  # its bots get their time to exit


def play(task: Any, job: bytes | None = None) -> Any:
    from yatzy_env.errors import YatzyError

    os.environ["YATZY_THREADS"], job = "1", job or _own_job
    try:
        if job not in _loaded:
            _loaded.clear()
            _loaded[job] = pickle.loads(job)[0]
        return _loaded[job](task)
    except YatzyError as error:
        return error  # as it is, without a pool's traceback around it
