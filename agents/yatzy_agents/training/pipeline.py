"""`train`: from a config, through training and export, to a run folder with a measured robot."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yatzy_agents import sigterm
from yatzy_agents.extras import require
from yatzy_agents.training import seeds
from yatzy_agents.training.comparing import Comparison, compare
from yatzy_agents.training.config import validated
from yatzy_agents.training.config_files import ConfigLike, Settings, read_config
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.plans import Plan, Training
from yatzy_agents.training.progress_bars import BarsOfMany, TrainingBars, watched
from yatzy_agents.training.resuming import resumed_config
from yatzy_agents.training.runs import Run
from yatzy_agents.training.side_by_side import count_workers, side_by_side
from yatzy_env.errors import YatzyError, argument


@sigterm.exiting()
def train(
    config: ConfigLike = None,
    out: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    export: bool = True,
    listener: Listener | None = None,
    workers: int | None = None,
) -> Training | Comparison:
    """Train, evaluate and, with `export`, write `out/robot.onnx`. Returns what was measured.

    `config` is a file, a stock name or a dict, and `changes` are settings that override it. A
    learner, network, reward or opponent may be an object, a class or a name. A `resume` with a
    config begins the run if there is none.

    If the setting `seed` is a list, each seed gets a run in `out`, and the result compares them.
    Of those, or of a tournament's entrants, `workers` train at once.
    """
    require("train")
    file = read_config(config, changes or {})
    run = Run(out) if out else Run.latest() if resume else None
    if (asked := seeds.asked_for(file, run, resume)) is not None:
        with watched(listener, BarsOfMany) as told:
            return _train_seeds(file, run, asked, resume, export, workers, told)
    with watched(listener, TrainingBars) as told:
        if run and resume and (run.is_begun or not file.is_named):
            return _resume(file, run, export, workers, told)
        return _begin(file, run, export, workers, told)


def _resume(
    file: Settings, run: Run, export: bool, workers: int | None, listener: Listener
) -> Training:
    with run.locked(), Plan(resumed_config(run, file), run, workers, export) as plan:
        return plan.complete(run, listener, file if file.is_named else None)


def _begin(
    file: Settings, run: Run | None, export: bool, workers: int | None, listener: Listener
) -> Training:
    with Plan(validated(file.merged), None, workers, export) as plan:
        run = run or Run.fresh(file.name or Path(plan.config.learner).stem)
        if seeds.begun_in(run):
            raise run.taken_by("runs of several seeds")
        run.check_free(plan.config)
        with run.locked():
            run.check_free(plan.config)  # another process may have come and gone meanwhile
            try:
                return plan.complete(run, listener, file)
            except YatzyError:  # once a user's code is mended, the same command should work
                if plan.loop and plan.loop.config.users_code and not plan.loop.has_advanced:
                    run.discard()
                raise


def _train_seeds(
    file: Settings,
    parent: Run | None,
    asked: list[Any],
    resume: bool,
    export: bool,
    workers: int | None,
    listener: Listener,
) -> Comparison:
    """Each run is reserved before any trains, so that a resume knows of them all."""
    if parent and parent.exists:
        raise YatzyError(
            f"{parent.folder} holds one run: give several seeds another {argument('out')}"
        )
    if parent and (begun := seeds.begun_in(parent)) and not resume:
        raise parent.taken_by("runs of several seeds")
    configs = seeds.configs_of(file, parent, asked)
    workers = count_workers(workers, configs)
    if not (parent and begun):
        with Plan(configs[0], None, export=export) as plan:  # what fails at once makes no folder
            plan.loop.try_update()
        parent = parent or Run.fresh(file.name or Path(configs[0].learner).stem)
        parent.check_free()
    jobs = []
    for config in configs:
        if not (run := seeds.run_of(parent, config.seed)).is_begun:
            run.reserve(config)
        own = seeds.with_seed(file, config.seed)
        jobs.append(functools.partial(_resume, own, Run(run.folder), export, None))
    listener.stage(parent, f"seeds {', '.join(str(each.seed) for each in configs)}")
    side_by_side(jobs, workers, listener, lambda place, result: None)
    return compare(parent.folder)
