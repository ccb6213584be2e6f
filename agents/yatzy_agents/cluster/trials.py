"""One trial of a sweep, as a Ray worker runs it: one point of the space, on every seed."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.sweeps.config import SweepConfig
from yatzy_agents.sweeps.journal import FAILED, trial_run
from yatzy_agents.sweeps.trials import train_trial
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run
from yatzy_env.errors import YatzyError


class _Paused(Exception):
    pass


class _PauseAtEvaluation(Listener):
    def evaluated(self, run: Run, point: dict[str, Any]) -> None:
        raise _Paused


def _curve_point(run: Run, config: LearnerConfig, varied: list[str], index: int) -> dict[str, Any]:
    """A point of a run's learning curve, after as much training as that takes.

    The point of `init`'s weights, at step 0, is not counted.
    """
    while True:
        curve = [point for point in run.read()["curve"] if point["steps"]] if run.exists else []
        if len(curve) > index or (curve and curve[-1]["steps"] >= config.steps):
            return curve[: index + 1][-1]
        with contextlib.suppress(_Paused):
            train_trial(run, config, varied, _PauseAtEvaluation())


def run_trial(point: dict[str, Any], sweep: SweepConfig, folder: Path) -> None:
    """The seeds advance together, so that a trial is judged on their mean at every evaluation."""
    from ray import tune

    from yatzy_agents.training.torch_setup import keep_freed_memory

    keep_freed_memory()
    os.environ["YATZY_THREADS"] = str(sweep.base["threads"])
    for index in range(sweep.base["evaluations"]):
        try:
            runs = ((trial_run(folder, point, x), sweep.at(point, x)) for x in sweep.search.seeds)
            scores = [_curve_point(*run, list(point), index)["score"] for run in runs]
        except YatzyError as error:  # such as a NaN, which no retry would cure
            tune.report({"evaluation": index + 1, "score": FAILED, "failure": str(error)})
            return
        mean = sum(scores) / len(scores)
        tune.report({"evaluation": index + 1, "score": mean, "scores": json.dumps(scores)})
