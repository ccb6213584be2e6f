"""`sweep`: from a config with a search in it to the best settings and their robot."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from yatzy_agents import sigterm
from yatzy_agents.cluster.session import ray_session
from yatzy_agents.extras import require
from yatzy_agents.progress import counting
from yatzy_agents.reports.run_tables import settings_of
from yatzy_agents.results import DictResult
from yatzy_agents.sweeps.config import SweepConfig
from yatzy_agents.sweeps.grids import run_grid
from yatzy_agents.sweeps.journal import Journal, Trial, trial_run
from yatzy_agents.training import exporting
from yatzy_agents.training.comparing import compare
from yatzy_agents.training.config import to_yaml
from yatzy_agents.training.config_files import ConfigLike, Settings, merged, read_config
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.progress_bars import BarsOfMany, watched
from yatzy_agents.training.runs import Run, release
from yatzy_env.errors import YatzyError, argument
from yatzy_env.files import write_text


class Sweep(DictResult):
    """A sweep's trials, best first, as `yatzy sweep --json` prints them."""

    kind = "sweep"

    def __repr__(self) -> str:
        best, count = self["trials"][0], len(self["trials"])
        return (
            f"<Sweep: the best of {count:,} trials is {settings_of(best)}, with {best['mean']:.4g}>"
        )


@sigterm.exiting()
def sweep(
    config: ConfigLike,
    out: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    workers: int | None = None,
    address: str | None = None,
    on_trial: Callable[[Trial], object] = lambda trial: None,
    export: bool = True,
    listener: Listener | None = None,
) -> Sweep:
    """Run the trials, and write the best as `out/best.yaml` and, with `export`, `out/robot.onnx`.

    A `space` is searched on Ray. A `grid` needs Ray only with an `address`. Without one, it trains
    `workers` runs at once, by default as many as fill the cores, and `listener` follows them.
    The config and `resume` are as in `train`.
    """
    file = read_config(config, changes or {})
    begins = not resume or (config and out and not Path(out, "sweep.json").exists())
    run, journal = _begun(file, out) if begins else _resumed(file, out)
    folder, settings = journal.folder, journal.config
    from yatzy_agents.training.best_checkpoint import gain_of

    with run.locked(), watched(listener, BarsOfMany) as told:
        journal.save()
        told.stage(run, f"{settings.search.trials:,} trials")
        done = sum(map(journal.is_complete, journal.trials))
        with counting("trials", settings.search.trials - done) as count:

            def ended(trial: Trial) -> None:
                outcome = trial["failure"] or f"{settings_of(trial)}, score {trial['mean']:.4g}"
                told.stage(run, f"trial {trial['name']} {trial['status']}: {outcome}")
                count(1)
                on_trial(trial)

            if settings.is_grid and address is None:
                run_grid(journal, workers, ended, told)
            else:
                _search_on_ray(journal, workers, address, ended)
        best = journal.ranked()[0]
        if best["status"] != "complete":
            died = f"its workers died; go on with {argument('resume', True)}"
            raise YatzyError(f"no trial finished: {best['failure'] or died}")
        seeds = settings.search.seeds
        runs = {str(trial_run(folder, best["point"], seed).folder): seed for seed in seeds}
        result: dict[str, Any] = {
            "robot": None,
            "winner": list(runs)[best["scores"].index(max(best["scores"]))],
        }
        if export:
            games = settings.base["final_games"]
            result = exporting.export(list(map(Path, runs)), folder / "robot.onnx", games)
        result |= gain_of(Run(result["winner"]))
        write_text(
            folder / "best.yaml", to_yaml(settings.at(best["point"], runs[result["winner"]]))
        )
    if settings.is_grid:
        result["comparison"] = compare([folder])
    return Sweep(result, config=str(folder / "best.yaml"), trials=journal.ranked())


def _search_on_ray(
    journal: Journal, workers: int | None, address: str | None, on_trial: Callable[[Trial], object]
) -> None:
    settings, threads = journal.config, journal.config.base["threads"]
    if sum(t["status"] != "running" for t in journal.trials.values()) >= settings.search.trials:
        return
    with ray_session(workers and workers * threads, address) as ray:
        cores = int(ray.cluster_resources().get("CPU", 1))
        if address is None and cores < threads:
            raise YatzyError(f"threads is {threads}, but there are {cores} cores: lower it")
        from yatzy_agents.cluster.search import search

        search(journal, workers or max(cores // threads, 1), on_trial)


def _begun(file: Settings, out: str | Path | None) -> tuple[Run, Journal]:
    if not file.is_named:
        raise YatzyError("name the config to search, such as the stock `sweep` or `ablation`")
    config = SweepConfig.read(file)
    if not config.is_grid:
        require("cluster", "or give the sweep a `grid`, which needs no Ray")
    require("train")
    from yatzy_agents.training.loop import TrainingLoop

    for sample in config.samples():  # what would fail in every trial makes no folder
        with TrainingLoop(sample) as trial:
            trial.check_export()
            trial.try_update()
    run = Run(out) if out else Run.fresh(file.name or "sweep")
    if (run.folder / "sweep.json").exists():
        raise run.taken_by("a sweep")
    run.check_free()
    return run, Journal(run.folder, config, {})


def _resumed(file: Settings, out: str | Path | None) -> tuple[Run, Journal]:
    if out is None:
        raise YatzyError(f"name the sweep to resume with {argument('out')}")
    require("train")
    journal = Journal.load(Path(out), file.given)
    stored = journal.config.to_dict()
    if file.is_named and file.of_file and journal.release == release():
        asked = SweepConfig.read(file)
    else:  # the stock configs were others then, and in version 1 so was the meaning of `ppo`
        own = file.own if journal.version > 1 else {}
        asked = SweepConfig.of(merged(stored | own, file.changes))
    if asked.to_dict() != stored:
        raise YatzyError(
            f"{out} began with another config: "
            f"choose a new folder, or resume with {argument('out')} alone"
        )
    return Run(out), journal
