"""`train`: from a config to a run folder with a measured robot in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.tournaments import tournament
from yatzy_agents.extras import require
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.players.robots import Robot
from yatzy_agents.training.config import Config, TournamentConfig
from yatzy_agents.training.config_files import load_config
from yatzy_agents.training.exporting import best_of_run, export
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.resuming import began_with, check_changes, resumed_config, source_of
from yatzy_agents.training.runs import Run
from yatzy_env.errors import YatzyError


def train(
    config: str | Path | None = None,
    out: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    resume: bool = False,
    listener: Listener | None = None,
) -> dict[str, Any]:
    """Train, evaluate and write `out/robot.onnx`. Returns what was measured.

    `config` is a file or a stock name, and `changes` are settings that override it.
    """
    if resume:
        run = Run(out) if out else Run.latest()
        settings = resumed_config(run, config, changes or {})
    else:
        settings = load_config(config or "default", changes)
    warnings, listener = check(settings, is_new=not resume), listener or Listener()
    if not resume:
        run = Run(out) if out else Run.fresh(Path(config or "default").stem, settings)
        run.check_free(settings)
    for warning in warnings:
        listener.stage(run, f"warning: {warning}")
    return complete(run, settings, listener, source_of(config, resume))


def check(config: Config, is_new: bool = True) -> list[str]:
    """Refuse what would fail later, before a folder is made. Returns any warnings."""
    require("train")
    from yatzy_agents.training.fitting import check_device
    from yatzy_agents.training.trying import try_out

    check_device(config.device)
    learners = config.entrants.values() if isinstance(config, TournamentConfig) else [config]
    return [warning for each in (learners if is_new else ()) for warning in try_out(each)]


def complete(
    run: Run, config: Config, listener: Listener, source: Config | None = None
) -> dict[str, Any]:
    """Begin a run or go on with it, to its robot. `source` is as in `Run.create`."""
    from yatzy_agents.training.torch_setup import tuned_torch

    with run.locked(), tuned_torch(config.threads):
        if run.exists:
            _go_on(run, config, listener, source)
        else:
            run.create(config, source)
        listener.stage(run, f"{Path(config.learner).name}, seed {config.seed}")
        if run.read()["result"] is None or not _plays(run.robot):
            if isinstance(config, TournamentConfig):
                result = _hold_tournament(run, config, listener)
            else:
                result = _train_one(run, config, listener)
            run.update(result=result)
        return run.read()["result"] | {"run": str(run.folder), "robot": str(run.robot)}


def _go_on(run: Run, config: Config, listener: Listener, source: Config | None) -> None:
    """Take up any safe changes, whether the command makes them or an edit of config.yaml does."""
    changed = check_changes(run, began_with(run), config)
    if any(key.endswith("steps") for key in changed):
        _check_resumable(run, config)
    told = f", and new {', '.join(changed)}" if changed else ""
    listener.stage(run, f"resuming with the settings in its own config.yaml{told}")
    if any(key.endswith(("steps", "final_games")) for key in changed):
        run.update(result=None)
    run.set_config(config)
    run.update(config=config.model_dump(), **({"source": source.model_dump()} if source else {}))
    for key in run.note_code(config):
        listener.stage(run, f"the file of its {key} was edited, and the steps to come use the edit")


def _check_resumable(run: Run, config: Config) -> None:
    """Before more steps are stored, so that a refusal leaves a finished run finished."""
    from yatzy_agents.training import checkpoints, trying

    if isinstance(config, TournamentConfig):
        for name, entrant in config.entrants.items():
            _check_resumable(Run(run.folder / name), entrant)
    elif run.last.exists():
        trying.check_resumable(run, config, checkpoints.load(run.last, "learner"))


def _plays(robot: Path) -> bool:
    try:
        Robot(robot)
    except YatzyError:
        return False
    return True


def _train_one(run: Run, config: LearnerConfig, listener: Listener) -> dict[str, Any]:
    from yatzy_agents.training.fitting import Fitting
    from yatzy_agents.training.selection import gain_of

    Fitting(run, config).fit(listener)
    listener.stage(run, "calibrating the levels, exporting and measuring")
    best = best_of_run(run)
    measured = export(best, run.robot, config.final_games, config.seed)
    facts = {key: value for key, value in best.facts.items() if key not in ("config", "seed")}
    facts |= gain_of(run)
    return facts | {
        key: value for key, value in measured.items() if key not in ("robot", "winner", "selection")
    }


def _hold_tournament(run: Run, config: TournamentConfig, listener: Listener) -> dict[str, Any]:
    entrants = {name: Run(run.folder / name) for name in config.entrants}
    results = {
        name: complete(entrant, config.entrants[name], listener)
        for name, entrant in entrants.items()
    }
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
