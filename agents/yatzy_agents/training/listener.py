"""How a caller follows a run."""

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

    def evaluated(self, run: Run, point: dict[str, Any]) -> None:
        """A point has joined the learning curve, and a checkpoint holds it."""
