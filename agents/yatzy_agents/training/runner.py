"""`train`: from a config to a run folder with a measured robot in it."""

import contextlib
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.tournaments import tournament
from yatzy_agents.extras import require
from yatzy_agents.learners.settings import Config, LearnerConfig, TournamentConfig
from yatzy_agents.players.loading import is_users
from yatzy_agents.players.robots import Robot
from yatzy_agents.training.config import validated
from yatzy_agents.training.config_files import read_config
from yatzy_agents.training.exporting import best_of_run, export
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.resuming import began_with, check_changes, resumed_config
from yatzy_agents.training.runs import Run
from yatzy_agents.training.side_by_side import count_workers, side_by_side
from yatzy_agents.training.sources import learns_with_users_code
from yatzy_env.errors import YatzyError

if TYPE_CHECKING:  # it needs torch
    from yatzy_agents.training.trainer import Trainer


@dataclass
class _Plan:
    """What is left to do for one config. All of it is checked before anything is written."""

    config: Config
    changed: list[str] = field(default_factory=list)  # the keys that a resume changes
    is_finished: bool = False
    trainer: "Trainer | None" = None
    workers: int = 1  # for a tournament's entrants

    @property
    def voids_result(self) -> bool:
        """Whether a change makes any earlier result out of date."""
        return any(key.endswith(("steps", "final_games")) for key in self.changed)


def train(
    config: str | Path | None = None,
    out: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    listener: Listener | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """Train, evaluate and write `out/robot.onnx`. Returns what was measured.

    `config` is a file or a stock name, and `changes` are settings that override it. A tournament
    trains `workers` entrants at once, by default as many as fill the cores.
    """
    changes, listener = changes or {}, listener or Listener()
    if resume:
        run = Run(out) if out else Run.latest()
        file = None if config is None else read_config(config, changes)
        resolved = resumed_config(run, file, changes)
        with run.locked(), contextlib.ExitStack() as trainers:
            plan = _plan(resolved, run, trainers, workers)
            return _complete(plan, run, listener, file and file.of_file)
    file = read_config(config or "default", changes)
    with contextlib.ExitStack() as trainers:
        plan = _plan(validated(file.merged), None, trainers, workers)
        run = Run(out) if out else Run.fresh(Path(config or "default").stem, plan.config)
        run.check_free(plan.config)
        with run.locked():
            run.check_free(plan.config)  # another process may have come and gone meanwhile
            try:
                return _complete(plan, run, listener, file.of_file)
            except YatzyError:  # once a user's code is mended, the same command should work
                trainer = plan.trainer
                if trainer and learns_with_users_code(trainer.config) and not trainer.has_advanced:
                    run.discard()
                raise


def _plan(
    config: Config, run: Run | None, trainers: contextlib.ExitStack, workers: int | None = None
) -> _Plan:
    require("train")
    from yatzy_agents.training.trainer import Trainer

    plan = _Plan(config)
    if isinstance(config, TournamentConfig):
        plan.workers = count_workers(workers, config.entrants.values())
    elif workers not in (None, 1):
        raise YatzyError(
            "workers are for a tournament's entrants: leave them out, or give one run more cores "
            "with --set threads=N"
        )
    if run and run.exists:
        plan.changed = check_changes(run, began_with(run), config)
        plan.is_finished = (
            bool(run.read()["result"]) and not plan.voids_result and _plays(run.robot)
        )
    if plan.is_finished:
        return plan
    if isinstance(config, TournamentConfig):
        for name, entrant in config.entrants.items():
            _check_entrant(entrant, run and Run(run.folder / name))
        return plan
    plan.trainer = trainer = trainers.enter_context(Trainer.of(config, run))
    if run is None:
        trainer.check_export()
    return plan


def _check_entrant(config: LearnerConfig, run: Run | None) -> None:
    """Its learner is built anew in its turn, perhaps in another process."""
    with contextlib.ExitStack() as trainers:
        trainer = _plan(config, run, trainers).trainer
        has_bots = any(map(is_users, getattr(config, "opponents", ())))
        if trainer and (has_bots or learns_with_users_code(config)):
            trainer.try_update()


def _complete(
    plan: _Plan, run: Run, listener: Listener, source: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Begin a locked run or go on with it, to its robot. `source` is as in `Run.create`."""
    from yatzy_agents.training.torch_setup import release_memory, tuned_torch

    config = plan.config
    if run.exists:
        _go_on(plan, run, listener, source)
    else:
        run.create(config, source)
    listener.stage(run, f"{Path(config.learner).name}, seed {config.seed}")
    if not plan.is_finished:
        with tuned_torch(config.threads):
            if isinstance(config, TournamentConfig):
                run.update(result=_hold_tournament(run, config, plan.workers, listener))
            else:
                run.update(result=_train_one(run, plan, listener))
        release_memory()
    return run.read()["result"] | {"run": str(run.folder), "robot": str(run.robot)}


def _go_on(plan: _Plan, run: Run, listener: Listener, source: dict[str, Any] | None) -> None:
    """Take up any safe changes, whether the command makes them or an edit of config.yaml does."""
    told = f", and new {', '.join(plan.changed)}" if plan.changed else ""
    listener.stage(run, f"resuming with the settings in its own config.yaml{told}")
    if plan.voids_result:
        run.update(result=None)
    run.set_config(plan.config, source)
    for key in run.note_code(plan.config):
        listener.stage(run, f"the file of its {key} was edited, and the steps to come use the edit")


def _plays(robot: Path) -> bool:
    try:
        Robot(robot)
    except YatzyError:
        return False
    return True


def _train_one(run: Run, plan: _Plan, listener: Listener) -> dict[str, Any]:
    from yatzy_agents.training.best_checkpoint import gain_of
    from yatzy_agents.training.torch_setup import release_memory

    assert plan.trainer
    with plan.trainer as trainer:
        trainer.fit(run, listener)
    config = trainer.config
    del trainer.learner
    release_memory()
    listener.stage(run, "calibrating the levels, exporting and measuring")
    best = best_of_run(run)
    measured = export(best, run.robot, config.final_games, config.seed)
    facts = {key: value for key, value in best.facts.items() if key not in ("config", "seed")}
    facts |= gain_of(run)
    return facts | {
        key: value for key, value in measured.items() if key not in ("robot", "winner", "selection")
    }


def _train_entrant(settings: dict[str, Any], run: Run, listener: Listener) -> dict[str, Any]:
    """It takes plain settings, since a user's own kind of config would not reach a worker."""
    with run.locked(), contextlib.ExitStack() as trainers:
        return _complete(_plan(validated(settings), run, trainers), run, listener)


def _hold_tournament(
    run: Run, config: TournamentConfig, workers: int, listener: Listener
) -> dict[str, Any]:
    entrants, results = {name: Run(run.folder / name) for name in config.entrants}, dict[str, Any]()
    jobs = [
        functools.partial(_train_entrant, config.entrants[name].model_dump(), entrant)
        for name, entrant in entrants.items()
    ]
    names = list(entrants)
    side_by_side(jobs, workers, listener, lambda i, result: results.update({names[i]: result}))
    listener.stage(run, "playing the tournament, and measuring its winner")
    players = [(name, entrant.robot) for name, entrant in entrants.items()]
    standings = tournament(
        players, config.games, config.seed, first_game=deals.SELECTION, start_card=config.start_card
    ).to_dict()
    winner = standings["ratings"][0]["agent"]
    measured = export(
        entrants[winner].robot,
        run.robot,
        config.final_games,
        config.seed,
        start_card=config.start_card,
    )
    kept = {key: value for key, value in measured.items() if key not in ("robot", "selection")}
    kept |= {key: results[winner][key] for key in ("start", "gained") if key in results[winner]}
    return kept | {"winner": winner, "given": results[winner]["given"], "tournament": standings}
