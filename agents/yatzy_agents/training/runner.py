"""`train`: from a config to a run folder with a measured robot in it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.tournaments import tournament
from yatzy_agents.extras import require
from yatzy_agents.learners.settings import AnyLearner
from yatzy_agents.players import load
from yatzy_agents.training.config import Config, TournamentConfig
from yatzy_agents.training.config_files import load_config, validated, with_changes
from yatzy_agents.training.exporting import best_of_run, export
from yatzy_agents.training.listener import Listener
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
        settings = run.config()
        _check_same(run, settings, config, changes or {})
    else:
        settings = load_config(config or "default", changes)
    check(settings)
    if not resume:
        run = Run(out) if out else Run.fresh(Path(config or "default").stem)
        run.check_free()
    return complete(run, settings, listener or Listener())


def _check_same(
    run: Run, began: Config, name: str | Path | None, changes: Mapping[str, Any]
) -> None:
    """A resume may repeat the first command, or leave parts of it out, but may change nothing."""
    settings = began.model_dump()
    if name and (learner := load_config(name).learner) != began.learner:
        raise YatzyError(
            f"{run.folder} trains {began.learner}, not {learner}: resume with --out alone"
        )
    asked = validated(with_changes(settings, changes)).model_dump()
    if different := [key for key in asked if asked[key] != settings.get(key)]:
        raise YatzyError(
            f"{run.folder} began with another '{different[0]}': resume with --out alone"
        )


def check(config: Config) -> None:
    """Refuse what would fail later, before a folder is made."""
    require("train")
    from yatzy_agents.training.fitting import check_device

    check_device(config.device)
    for learner in config.entrants.values() if isinstance(config, TournamentConfig) else [config]:
        if opponent := getattr(learner, "opponent", None):
            load(opponent, rules=learner.rules)


def complete(run: Run, config: Config, listener: Listener) -> dict[str, Any]:
    """Begin a run or go on with it, to its robot."""
    from yatzy_agents.training.torch_setup import tuned_torch

    with run.locked(), tuned_torch(config.threads):
        if run.exists:
            listener.stage(run, "resuming with the settings in its own config.yaml")
        else:
            run.create(config)
        listener.stage(run, f"{config.learner}, seed {config.seed}")
        if run.read()["result"] is None or not run.robot.exists():
            if isinstance(config, TournamentConfig):
                result = _hold_tournament(run, config, listener)
            else:
                result = _train_one(run, config, listener)
            run.update(result=result)
        return run.read()["result"] | {"run": str(run.folder), "robot": str(run.robot)}


def _train_one(run: Run, config: AnyLearner, listener: Listener) -> dict[str, Any]:
    from yatzy_agents.exact.moments import MEAN, exact_figures
    from yatzy_agents.exact.states import START
    from yatzy_agents.graphs.value import ValuePolicy
    from yatzy_agents.training.fitting import Fitting

    Fitting(run, config).fit(listener)
    listener.stage(run, "calibrating the levels, exporting and measuring")
    best = best_of_run(run)
    if isinstance(best.agent, ValuePolicy):
        best.facts["exact_mean"] = float(
            exact_figures(best.agent.table(), rules=config.rules)[START, MEAN]
        )
    measured = export(best, run.robot, config.final_games, config.seed)
    facts = {key: value for key, value in best.facts.items() if key not in ("config", "seed")}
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
    standings = tournament(players, config.games, config.seed, first_game=deals.SELECTION).to_dict()
    winner = standings["ratings"][0]["agent"]
    measured = export(entrants[winner].robot, run.robot, config.final_games, config.seed)
    kept = {key: value for key, value in measured.items() if key not in ("robot", "selection")}
    return kept | {"winner": winner, "given": results[winner]["given"], "tournament": standings}
