"""Runs a sweep's grid on this machine, with no Ray: every combination, on every seed."""

import functools
import json
from collections.abc import Callable
from typing import Any

from yatzy_agents.sweeps.journal import FAILED, Journal, Trial, trial_name, trial_run
from yatzy_agents.sweeps.trials import train_trial
from yatzy_agents.training.config import validated
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run
from yatzy_agents.training.side_by_side import count_workers, side_by_side
from yatzy_env.errors import YatzyError


def _train(
    settings: dict[str, Any], run: Run, varied: list[str], listener: Listener
) -> float | str:
    """One run's last score, or why it failed."""
    try:
        train_trial(run, validated(settings), varied, listener)
    except YatzyError as error:
        return str(error)
    return run.read()["curve"][-1]["score"]


def run_grid(
    journal: Journal, workers: int | None, on_trial: Callable[[Trial], object], listener: Listener
) -> None:
    """A trial that failed before is tried again, from its checkpoints. Trials are noted in their
    own order, whichever ends first."""
    config, seeds = journal.config, journal.config.search.seeds
    points = [point for point in config.points() if not journal.is_complete(trial_name(point))]
    jobs = [
        functools.partial(
            _train,
            config.at(point, seed).with_objects(),
            trial_run(journal.folder, point, seed),
            list(point),
        )
        for point in points
        for seed in seeds
    ]
    ended: dict[int, float | str] = {}
    noted = 0

    def note(index: int, score: float | str) -> None:
        nonlocal noted
        ended[index] = score
        while ended.keys() >= set(own := range(noted * len(seeds), (noted + 1) * len(seeds))):
            scores = [ended.pop(each) for each in own]
            result = {"evaluation": config.base["evaluations"], "scores": json.dumps(scores)}
            if failures := [each for each in scores if isinstance(each, str)]:
                result = {"score": FAILED, "failure": failures[0]}
            on_trial(journal.note(points[noted], result, ended=True))
            noted += 1

    side_by_side(jobs, count_workers(workers, config.samples()), listener, note)
