"""Trains one run of a sweep's trial, in a grid or on Ray."""

from collections.abc import Iterable

from yatzy_agents.learners.settings import Config
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run


def train_trial(run: Run, config: Config, varied: Iterable[str], listener: Listener) -> None:
    """Begin it or go on with it. A lost worker may hold its lock a little longer."""
    from yatzy_agents.training.loop import TrainingLoop

    with run.locked(wait=True), TrainingLoop(config, run) as loop:
        if not run.exists:
            run.create(config, chosen=sorted(set(varied)))
        loop.fit(run, listener)
