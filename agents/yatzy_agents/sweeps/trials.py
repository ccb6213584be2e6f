"""Trains one run of a sweep's trial, in a grid or on Ray."""

from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run


def train_trial(run: Run, config: LearnerConfig, listener: Listener) -> None:
    """Begin it or go on with it. A lost worker may hold its lock a little longer."""
    from yatzy_agents.training.trainer import Trainer

    with run.locked(wait=True), Trainer.of(config, run) as trainer:
        if not run.exists:
            run.create(config)
        run.note_code(config)
        trainer.fit(run, listener)
