"""Searches settings with Ray Tune and Optuna.

All that a resume needs is in `sweep.json` and the trials' own run folders. Tune's pickled state
is never read back, since it does not outlive a Ray release.
"""

import json
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

from yatzy_agents.evaluation.ray_session import ray_session
from yatzy_agents.files import check_version, read_json, write_json, write_text
from yatzy_agents.training import runner
from yatzy_agents.training.comparing import across_seeds
from yatzy_agents.training.config_files import to_yaml
from yatzy_agents.training.exporting import export
from yatzy_agents.training.runs import MAX_INDEX_BYTES, Run
from yatzy_agents.training.sweep_config import SweepConfig
from yatzy_agents.training.trials import FAILED, run_trial, trial_name, trial_run
from yatzy_env.errors import YatzyError

FORMAT, VERSION = "yatzy-sweep", 1
_RETRIES = 3  # of a trial whose worker died
_TUNE_VARIABLES = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # each run has its own TensorBoard log
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "RAY_CHDIR_TO_TRIAL_DIR": "0",
}
Trial = dict[str, Any]


class Journal:
    """The trials so far, as `sweep.json` holds them."""

    def __init__(self, folder: Path, config: SweepConfig, trials: dict[str, Trial]) -> None:
        self.folder, self.config, self.trials = folder, config, trials

    @classmethod
    def load(cls, folder: Path) -> "Journal":
        data = read_json(folder / "sweep.json", "sweep journal", MAX_INDEX_BYTES)
        check_version(data, FORMAT, VERSION, folder / "sweep.json")
        return cls(folder, SweepConfig.of(data["config"]), data["trials"])

    def save(self) -> None:
        data = {"format": FORMAT, "version": VERSION, "config": self.config.to_dict()}
        write_json(self.folder / "sweep.json", data | {"trials": self.trials})

    def note(self, point: dict[str, Any], result: Mapping[str, Any], ended: bool) -> Trial:
        name = trial_name(point)
        if self.trials.get(name, {}).get("status") == "complete":
            return self.trials[name]  # the search drew this point again
        reached, scores = result.get("evaluation", 0), json.loads(result.get("scores", "[]"))
        status = (
            "complete"
            if reached == self.config.base["evaluations"]
            else "stopped"
            if ended
            else "running"
        )
        mean, ci95 = across_seeds(scores) if scores else (FAILED, None)
        self.trials[name] = {
            "name": name,
            "point": point,
            "settings": self.config.settings(point),
            "status": "failed" if "failure" in result else status,
            "failure": result.get("failure"),
            "evaluations": reached,
            "scores": scores,
            "mean": mean,
            "ci95": ci95,
        }
        self.save()
        return self.trials[name]

    def ranked(self) -> list[Trial]:
        return sorted(
            self.trials.values(),
            key=lambda t: (t["status"] != "complete", -t["evaluations"], -t["mean"]),
        )


def _search(journal: Journal, workers: int | None, on_trial: Callable[[Trial], object]) -> None:
    import optuna
    from ray import tune
    from ray.tune.schedulers import ASHAScheduler
    from ray.tune.search.optuna import OptunaSearch

    class Noter(tune.Callback):
        def on_trial_start(self, iteration: int, trials: Any, trial: Any, **_: Any) -> None:
            journal.note(trial.config, {}, ended=False)

        def on_trial_result(
            self, iteration: int, trials: Any, trial: Any, result: Any, **_: Any
        ) -> None:
            journal.note(trial.config, result, ended=False)

        def on_trial_complete(self, iteration: int, trials: Any, trial: Any, **_: Any) -> None:
            on_trial(journal.note(trial.config, trial.last_result, ended=True))

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    config, trials = journal.config, list(journal.trials.values())
    ended = [trial for trial in trials if trial["status"] != "running"]
    searcher = OptunaSearch(
        config.distributions(),
        metric="score",
        mode="max",
        seed=config.base["seed"] + len(trials),  # so that a resume does not draw the same again
        points_to_evaluate=[trial["point"] for trial in trials if trial["status"] == "running"],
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
        tempfile.TemporaryDirectory(
            prefix=".tune-", dir=folder, ignore_cleanup_errors=True
        ) as scratch,
        mock.patch.dict(os.environ, _TUNE_VARIABLES),
    ):
        tune.Tuner(
            tune.with_resources(lambda point: run_trial(point, config, folder), resources),
            tune_config=tune.TuneConfig(
                search_alg=searcher,
                scheduler=stopper,
                num_samples=config.search.trials - len(ended),
                max_concurrent_trials=workers,
                reuse_actors=True,
            ),
            run_config=tune.RunConfig(
                storage_path=scratch,
                failure_config=tune.FailureConfig(max_failures=_RETRIES),
                callbacks=[Noter()],
                verbose=0,
            ),
        ).fit()


def sweep(
    config: str | Path | None,
    out: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    workers: int | None = None,
    address: str | None = None,
    on_trial: Callable[[Trial], object] = lambda trial: None,
) -> dict[str, Any]:
    """Search, and write the best trial as `out/best.yaml` and `out/robot.onnx`."""
    journal = _resumed(config, out, changes) if resume else _begun(config, out, changes)
    folder, settings = journal.folder, journal.config
    with Run(folder).locked():
        journal.save()
        if (
            sum(trial["status"] != "running" for trial in journal.trials.values())
            < settings.search.trials
        ):
            threads = settings.base["threads"]
            with ray_session(workers and workers * threads, address) as ray:
                cores = int(ray.cluster_resources().get("CPU", 1))
                if address is None and cores < threads:
                    raise YatzyError(f"threads is {threads}, but there are {cores} cores: lower it")
                _search(journal, workers or max(cores // threads, 1), on_trial)
        best = journal.ranked()[0]
        if best["status"] != "complete":
            raise YatzyError(
                f"no trial finished: {best['failure'] or 'its workers died; go on with --resume'}"
            )
        runs = {
            str(trial_run(folder, best["point"], seed).folder): seed
            for seed in settings.search.seeds
        }
        measured = export(
            list(map(Path, runs)), folder / "robot.onnx", settings.base["final_games"]
        )
        write_text(
            folder / "best.yaml", to_yaml(settings.at(best["point"], runs[measured["winner"]]))
        )
    return measured | {"config": str(folder / "best.yaml"), "trials": journal.ranked()}


def _begun(
    name: str | Path | None, out: str | Path | None, changes: Mapping[str, Any] | None
) -> Journal:
    if name is None:
        raise YatzyError("name the config to search, such as `yatzy sweep sweep`")
    config = SweepConfig.load(name, changes or {})
    runner.check(config.at({}, 0))
    run = Run(out) if out else Run.fresh(Path(name).stem)
    if (run.folder / "sweep.json").exists():
        raise YatzyError(
            f"{run.folder} already holds a sweep: add --resume, or choose another --out"
        )
    run.check_free()
    return Journal(run.folder, config, {})


def _resumed(
    name: str | Path | None, out: str | Path | None, changes: Mapping[str, Any] | None
) -> Journal:
    if out is None:
        raise YatzyError("name the sweep to resume with --out")
    journal = Journal.load(Path(out))
    if (name or changes) and not (name and SweepConfig.load(name, changes or {}) == journal.config):
        raise YatzyError(f"{out} began with another config: resume with --out alone")
    return journal
