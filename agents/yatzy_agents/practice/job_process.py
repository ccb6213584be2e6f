"""What runs in the pool's process around the jobs."""

import functools
import os
import pickle
from typing import TYPE_CHECKING, Any

from yatzy_agents.practice.logs import JobError, bare_traceback
from yatzy_agents.practice.refusals import Refusal

if TYPE_CHECKING:
    from yatzy_agents.languages import Language
    from yatzy_agents.players.levelled import LevelledRobot

_NICENESS = 10
_pickled = b""


@functools.cache
def _served() -> "tuple[LevelledRobot | None, dict[str, Language]]":
    return pickle.loads(_pickled)


def served_robot() -> "LevelledRobot":
    """For the jobs that need it."""
    from yatzy_agents.players.loading import win_estimator

    return _served()[0] or win_estimator()


def served_languages() -> "dict[str, Language]":
    return _served()[1]


def run(served: bytes, call: bytes) -> Any:
    global _pickled
    _pickled = served
    try:
        job, arguments = pickle.loads(call)
        return job(*arguments)
    except Refusal:
        raise
    except Exception as error:
        raise JobError(bare_traceback(error)) from None
    finally:
        _lower_priority()  # only after the first job, so that a busy machine can start this process


@functools.cache
def _lower_priority() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
