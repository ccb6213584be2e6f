"""Runs a sweep's trials on Ray Tune, with Optuna to draw them."""

import contextlib
import io
import os
from collections.abc import Callable
from typing import Any
from unittest import mock

import optuna
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search.optuna import OptunaSearch

from yatzy_agents.cluster.trials import run_trial
from yatzy_agents.sweeps.journal import Journal, Trial
from yatzy_env.files import scratch_in

_RETRIES = 3  # of a trial whose worker died
_TUNE_VARIABLES = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # each run has its own TensorBoard log
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "RAY_CHDIR_TO_TRIAL_DIR": "0",
}


class _Noter(tune.Callback):
    def __init__(self, journal: Journal, on_trial: Callable[[Trial], object]) -> None:
        self._journal, self._on_trial = journal, on_trial

    def __getstate__(self) -> dict[str, Any]:
        return {}  # Tune pickles its callbacks for a restore that is never made

    def on_trial_start(self, iteration: int, trials: Any, trial: Any, **_: Any) -> None:
        self._journal.note(trial.config, {}, ended=False)

    def on_trial_result(
        self, iteration: int, trials: Any, trial: Any, result: Any, **_: Any
    ) -> None:
        self._journal.note(trial.config, result, ended=False)

    def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **_: Any) -> None:
        self._on_trial(self._journal.note(trial.config, trial.last_result, ended=True))


def search(journal: Journal, workers: int, on_trial: Callable[[Trial], object]) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    config, trials = journal.config, list(journal.trials.values())
    ended = [trial for trial in trials if trial["status"] != "running"]
    waiting = [trial["point"] for trial in trials if trial["status"] == "running"]
    if config.is_grid:
        waiting = [each for each in config.points() if each not in [t["point"] for t in ended]]
    searcher = OptunaSearch(
        config.distributions(),
        metric="score",
        mode="max",
        seed=config.base["seed"] + len(trials),  # so that a resume does not draw the same again
        points_to_evaluate=waiting,
    )
    for trial in ended:
        searcher.add_evaluated_point(trial["point"], trial["mean"])
    stopper = ASHAScheduler(
        "evaluation", "score", "max", config.base["evaluations"], reduction_factor=2
    )
    resources = {
        "cpu": config.base["threads"],
        "gpu": int(config.base["device"].startswith("cuda")),
    }
    folder = journal.folder.resolve()
    with (
        contextlib.redirect_stdout(io.StringIO()),  # Tune's banner names a folder that is scratch
        scratch_in(folder) as scratch,
        mock.patch.dict(os.environ, _TUNE_VARIABLES),
    ):
        tune.Tuner(
            tune.with_resources(lambda point: run_trial(point, config, folder), resources),
            tune_config=tune.TuneConfig(
                search_alg=searcher,
                scheduler=None if config.is_grid else stopper,
                num_samples=config.search.trials - len(ended),
                max_concurrent_trials=workers,
                reuse_actors=True,
            ),
            run_config=tune.RunConfig(
                storage_path=str(scratch),
                failure_config=tune.FailureConfig(max_failures=_RETRIES),
                callbacks=[_Noter(journal, on_trial)],
                verbose=0,
            ),
        ).fit()
