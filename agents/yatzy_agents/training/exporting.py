"""Picks the best of some runs, robots or policies, for `exporting.writing` to write."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from yatzy_agents.bots.user_code import Code, running
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duels import duel
from yatzy_agents.evaluation.entries import entered
from yatzy_agents.evaluation.scores import evaluate
from yatzy_agents.extras import require
from yatzy_agents.learners.finding import learner_class
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.players.loading import NAMES
from yatzy_agents.players.robots import Robot
from yatzy_agents.progress import counting
from yatzy_agents.results import DictResult
from yatzy_agents.stats.intervals import with_interval
from yatzy_agents.training import seeds
from yatzy_agents.training.runs import Run
from yatzy_agents.training.sources import without_folders
from yatzy_env.errors import YatzyError, argument
from yatzy_env.files import check_writable
from yatzy_env.rules import RulesLike


@dataclass
class Candidate:
    name: str
    agent: Any  # a Policy, or a Robot
    facts: dict[str, Any] = field(default_factory=dict)  # for the metadata
    code: Sequence[Code] = ()  # the user's, in its policy

    @property
    def start_card(self) -> dict[str, int] | None:
        """That of the games on which it trained."""
        stored = self.agent.metadata.get("config") if isinstance(self.agent, Robot) else None
        config = json.loads(stored) if stored else self.facts.get("config")
        return (config or {}).get("start_card")


def best_of_run(run: Run) -> Candidate:
    """The policy of a run's best checkpoint."""
    from yatzy_agents.training import checkpoints
    from yatzy_agents.training.torch_setup import OwnGenerators

    config = run.config()
    if not isinstance(config, LearnerConfig):
        raise YatzyError(
            f"{run.folder} has no winner yet: finish it with {argument('resume', True)}"
        )
    learner, checkpoint = learner_class(config.learner), checkpoints.load(run.best, "policy")
    code = [each for key, each in config.users_code.items() if key in ("learner", "network")]
    with OwnGenerators(), running(code):
        policy = learner.make_policy(config).eval()
        with checkpoints.must_fit(run.best):
            policy.load_state_dict(checkpoint["policy"])
        own_facts = learner.facts(policy, config)
    training = {key: checkpoint[key] for key in ("steps", "seconds")}
    training["curve"] = run.read()["curve"]
    facts: dict[str, Any] = {"config": without_folders(config.model_dump()), "seed": config.seed}
    # A user's reward, or other weights, may bring in knowledge that the learner itself lacks.
    more = [f"{key} {each}" for key in ("init", "reward") if (each := facts["config"].get(key))]
    given = own_facts.get("given", learner.given)
    given = f"{given}, with {' and '.join(more)}" if more else given
    facts |= {"given": given, "training": training}
    return Candidate(str(run.folder), policy, own_facts | facts, code)


def _as_candidate(source: Any) -> Candidate | None:
    """None for anything but a candidate, or a run whose robot is missing or takes no strength."""
    is_path = isinstance(source, str | os.PathLike) and source not in NAMES
    if is_path and (run := Run(Path(source))).exists:
        is_playable = run.robot.exists() and (Robot(run.robot).ladder or not run.best.exists())
        return None if is_playable else best_of_run(run)
    return source if isinstance(source, Candidate) else None


def _seeds_of(source: Any) -> list[Any]:
    """A folder of seeds stands for its runs."""
    is_path = isinstance(source, str | os.PathLike) and source not in NAMES
    begun = seeds.begun_in(Run(source)) if is_path and os.path.isdir(source) else []  # noqa: PTH112
    return [seeds.run_of(Run(source), seed).folder for seed in begun] or [source]


def _candidates(sources: Sequence[Any], rules: RulesLike) -> list[Candidate]:
    from yatzy_agents.exporting.writing import exportable

    made = [_as_candidate(source) for source in sources]
    agents = [(x.name, x.agent) if x else source for x, source in zip(made, sources, strict=True)]
    with entered(agents, 0, rules, isolate=False) as lineup:  # an export needs the module itself
        return [
            each or Candidate(name, *exportable(name, agent))
            for each, (name, agent) in zip(made, lineup.players, strict=True)
        ]


def _selection_scores(
    candidates: list[Candidate], games: int, seed: int, start_card: object
) -> dict[str, Any]:
    """Solo play cannot tell apart agents that play to win, so those meet `optimal` instead."""
    from yatzy_agents.exporting.writing import duel_games

    players = [(candidate.name, candidate.agent) for candidate in candidates]
    dealt: dict[str, Any] = {"first_game": deals.SELECTION, "start_card": start_card}
    if any(candidate.agent.plays_to_win for candidate in candidates):
        measure = "win share against optimal"
        means = [duel(p, "optimal", duel_games(games), seed, **dealt).adjusted for p in players]
    else:
        measure = "solo mean"
        means = [evaluate(p, games, seed, **dealt).adjusted for p in players]
    scores = [
        {"agent": name, "score": mean.mean, "ci95": list(mean.ci95)}
        for (name, _), mean in zip(players, means, strict=True)
    ]
    return {"measure": f"luck-adjusted {measure}", "scores": scores}


def measure(candidate: Candidate, games: int, seed: int) -> dict[str, Any]:
    """What an export would store, but of the policy itself."""
    from yatzy_agents.exporting.writing import strength_of

    with running(candidate.code):
        strength = strength_of(candidate.agent, games, seed, candidate.start_card)
    return {"rules": candidate.agent.rules.stored()} | strength


class Export(DictResult):
    """What was chosen and measured, as `yatzy export --json` prints it."""

    kind = "export"

    def __repr__(self) -> str:
        mean = with_interval(self["adjusted_mean"], self["adjusted_ci95"])
        return f"<Export of {self['winner']} to {self['robot']}: luck-adjusted mean {mean}>"


def export(
    sources: Any,
    out: Path | str,
    games: int = 10_000,
    seed: int = 0,
    rules: RulesLike = None,
    start_card: object = None,
    *,
    replace: bool = True,
) -> Export:
    """Write the best of one or more runs, robots or policies to `out`, and say what was measured.

    The strength in the file is that of the file itself, on games that played no part in the choice.
    They begin from `start_card`, which is by default the one on which all the sources trained.
    Unless `replace`, an `out` that exists is refused.
    """
    require("train")
    from yatzy_agents.exporting.writing import write_robot
    from yatzy_agents.training.torch_setup import tuned_torch

    out = Path(out)
    deals.check_games(games, 10)
    check_writable(out, replace)
    listed: Sequence[Any] = sources if isinstance(sources, list | tuple) else [sources]
    candidates = _candidates([each for source in listed for each in _seeds_of(source)], rules)
    if not candidates:
        raise YatzyError("name at least one agent or run to export")
    winner, selection = candidates[0], None
    if start_card is None and all(each.start_card == winner.start_card for each in candidates):
        start_card = winner.start_card
    codes = (code for each in candidates for code in each.code)
    with counting("exporting"), tuned_torch(1), running(codes):
        if len(candidates) > 1:
            selection = _selection_scores(candidates, games, seed, start_card)
            scores = [entry["score"] for entry in selection["scores"]]
            winner = candidates[scores.index(max(scores))]
        strength = write_robot(winner.agent, winner.facts, out, games, seed, start_card, replace)
    chosen = {"robot": str(out), "winner": winner.name, "selection": selection}
    return Export(chosen, rules=winner.agent.rules.stored(), **strength)
