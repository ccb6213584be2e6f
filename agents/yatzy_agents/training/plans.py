"""Takes one run to its result: a learner's, or a tournament of learners."""

import contextlib
import functools
from pathlib import Path
from typing import Any

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.tournaments import tournament
from yatzy_agents.learners.settings import Config, TournamentConfig
from yatzy_agents.players.robots import Robot
from yatzy_agents.results import DictResult, PlottedResult
from yatzy_agents.stats.intervals import with_interval
from yatzy_agents.training import exporting
from yatzy_agents.training.config import validated
from yatzy_agents.training.config_files import Settings, as_change
from yatzy_agents.training.exporting import best_of_run
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.resuming import began_with, check_changes, check_objects, check_repeated
from yatzy_agents.training.runs import Run
from yatzy_agents.training.side_by_side import count_workers, side_by_side
from yatzy_env.errors import YatzyError, argument


class Training(PlottedResult, DictResult):
    """What a run measured, as `yatzy train --json` prints it."""

    kind = "training"

    def __repr__(self) -> str:
        mean = with_interval(self["adjusted_mean"], self["adjusted_ci95"])
        return f"<Training of {self['robot'] or self['run']}: luck-adjusted mean {mean}>"


class Plan(contextlib.ExitStack):
    """What is left to do for one config. Making it checks all of that, and writes nothing."""

    def __init__(
        self, config: Config, run: Run | None, workers: int | None = None, export: bool = True
    ) -> None:
        from yatzy_agents.training.loop import TrainingLoop

        super().__init__()
        self.config, self._changed = config, list[str]()  # the keys that a resume changes
        self.loop: Any = None
        self._export, without = export, argument("export", False)
        self._result: Any = None  # an earlier one, if it still holds
        if isinstance(config, TournamentConfig):
            if not export:
                raise YatzyError(f"a tournament is played by robots: leave out {without}")
            self._workers = count_workers(workers, config.entrants.values())
        elif workers not in (None, 1):
            raise YatzyError(
                "workers are for several seeds or a tournament's entrants: leave them out, or give "
                f"one run more cores with {as_change('threads', 2)}"
            )
        if run and run.exists:
            self._changed = check_changes(run, began_with(run), config)
            check_objects(run, config)
            measuring = "final_games" if export else "eval_games"
            if not any(key.endswith(("steps", measuring)) for key in self._changed):
                self._result = (not export or _plays(run.robot)) and run.read()["result"]
        if self._result:
            return
        if run and not export and run.robot.exists():
            raise YatzyError(f"{run.robot} would be left out of date: leave out {without}")
        if isinstance(config, TournamentConfig):
            for name, entrant in config.entrants.items():  # each is built anew in its turn
                with Plan(entrant, run and Run(run.folder / name)) as own:
                    if own.loop:
                        own.loop.try_update()
            return
        self.loop = self.enter_context(TrainingLoop(config, run))
        if run is None:
            self.loop.check_export()

    def complete(self, run: Run, listener: Listener, file: Settings | None = None) -> Training:
        """Begin a locked run or go on with it, to its result. `file` is the caller's config."""
        from yatzy_agents.training.torch_setup import release_memory, tuned_torch

        config, source = self.config, file.of_file if file else None
        if file and self._result and not self._changed:
            check_repeated(run, file)
        if run.exists:  # safe changes count, whether the command or config.yaml makes them
            told = f", and new {', '.join(self._changed)}" if self._changed else ""
            told += "; it is finished already" if self._result else ""
            listener.stage(run, f"resuming with the settings in its own config.yaml{told}")
            run.set_config(config, source, self._changed, result=self._result or None)
        else:
            run.create(config, source, file.chosen if file else None)
        listener.stage(run, f"{Path(config.learner).name}, seed {config.seed}")
        if not self._result:
            with tuned_torch(config.threads):
                if isinstance(config, TournamentConfig):
                    run.update(result=_hold_tournament(run, config, self._workers, listener))
                else:
                    run.update(result=self._train_one(run, listener))
            release_memory()
        robot = str(run.robot) if run.robot.exists() else None
        return Training(run.read()["result"], run=str(run.folder), robot=robot)

    def _train_one(self, run: Run, listener: Listener) -> dict[str, Any]:
        from yatzy_agents.training.best_checkpoint import gain_of
        from yatzy_agents.training.torch_setup import release_memory

        with self.loop:
            self.loop.fit(run, listener)
        del self.loop.learner, self.loop.user_state
        release_memory()
        config: Any = self.config
        listener.stage(run, "calibrating the levels, exporting and " * self._export + "measuring")
        best = best_of_run(run)
        if self._export:
            measured = exporting.export(best, run.robot, config.final_games, config.seed).to_dict()
        else:
            measured = exporting.measure(best, config.eval_games, config.seed)
        facts = _without(best.facts, "config", "seed") | gain_of(run)
        return facts | _without(measured, "robot", "winner", "selection")


def _without(facts: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in facts.items() if key not in keys}


def _plays(robot: Path) -> bool:
    with contextlib.suppress(YatzyError):
        return bool(Robot(robot))
    return False


def _train_entrant(settings: dict[str, Any], run: Run, listener: Listener) -> dict[str, Any]:
    """It takes settings, since a user's own kind of config would not reach a worker."""
    with run.locked(), Plan(validated(settings), run) as plan:
        return plan.complete(run, listener)


def _hold_tournament(
    run: Run, config: TournamentConfig, workers: int, listener: Listener
) -> dict[str, Any]:
    runs, results = {name: Run(run.folder / name) for name in config.entrants}, dict[int, Any]()
    jobs = [
        functools.partial(_train_entrant, config.entrants[name].with_objects(), own)
        for name, own in runs.items()
    ]
    side_by_side(jobs, workers, listener, results.__setitem__)
    listener.stage(run, "playing the tournament, and measuring its winner")
    robots, card = {name: own.robot for name, own in runs.items()}, config.start_card
    standings = tournament(
        robots, config.games, config.seed, first_game=deals.SELECTION, start_card=card
    ).to_dict()
    winner = standings["ratings"][0]["agent"]
    measured = exporting.export(
        robots[winner], run.robot, config.final_games, config.seed, start_card=card
    )
    own = results[list(runs).index(winner)]
    kept = {key: own[key] for key in ("start", "gained", "given") if key in own}
    return (
        _without(measured, "robot", "selection")
        | kept
        | {"winner": winner, "tournament": standings}
    )
