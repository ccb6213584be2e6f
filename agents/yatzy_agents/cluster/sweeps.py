"""`sweep`: from a config with a search in it to the best settings and their robot."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from yatzy_agents.cluster.session import ray_session
from yatzy_agents.training import runner
from yatzy_agents.training.config_files import to_yaml
from yatzy_agents.training.exporting import export
from yatzy_agents.training.journal import Journal, Trial, trial_run
from yatzy_agents.training.runs import Run
from yatzy_agents.training.sweep_config import SweepConfig
from yatzy_env.errors import YatzyError
from yatzy_env.files import write_text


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
                from yatzy_agents.cluster.search import search

                search(journal, workers or max(cores // threads, 1), on_trial)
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
