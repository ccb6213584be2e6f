"""How a caller follows a run."""

import functools
from collections.abc import Callable
from typing import Any

from yatzy_agents.training.runs import Run


class Listener:
    """Follows a run's progress. Pass one to `train`.

    Override what you want to hear. An exception stops the run, which can be resumed.
    """

    def stage(self, run: Run, text: str) -> None:
        """The run has begun a part of its work."""

    def stepped(self, run: Run, steps: int, total: int) -> None:
        """Called several times a second."""

    def logged(self, run: Run, steps: int, figures: dict[str, float]) -> None:
        """TensorBoard has got these figures, such as `train/loss` and `eval/score`."""

    def evaluated(self, run: Run, point: dict[str, Any]) -> None:
        """A point has joined the learning curve, and a checkpoint holds it."""


class Relay(Listener):
    """Hands each call to one function, with the method's name first."""

    def __init__(self, send: Callable[..., object]) -> None:
        for name in ("stage", "stepped", "logged", "evaluated"):
            setattr(self, name, functools.partial(send, name))
