"""Gives a policy its ladder, measures it, and writes it as a robot."""

import copy
import json
from pathlib import Path
from typing import Any

import onnx

from yatzy_agents.evaluation.calibration import Judge, measure_ladder
from yatzy_agents.evaluation.duels import duel
from yatzy_agents.evaluation.scores import evaluate
from yatzy_agents.exact.solver import Solution, solution
from yatzy_agents.exporting.onnx_file import to_onnx
from yatzy_agents.graphs.ladder import LadderGraph
from yatzy_agents.graphs.policy import Policy
from yatzy_agents.graphs.solved import OptimalPolicy
from yatzy_agents.graphs.value import ValuePolicy
from yatzy_agents.graphs.win import WinPolicy
from yatzy_agents.players import robot_file
from yatzy_agents.players.baselines import Optimal
from yatzy_agents.players.robots import Robot
from yatzy_agents.players.strengths import LEVELS, targets
from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic, scratch_beside

_GAMES_PER_DUEL_GAME = 5  # a duel's game takes about that much longer
_GAMES_PER_RUNG_GAME, _MOST_RUNG_GAMES = 10, 2000  # a rung's mean is then within about a point


def duel_games(games: int) -> int:
    """How many games of a duel take about as long as so many solo ones."""
    return max(games // _GAMES_PER_DUEL_GAME, 10)


def exportable(name: str, agent: Any) -> tuple[Policy | Robot, dict[str, Any]]:
    """An agent as `write_robot` takes it, and the facts for its metadata."""
    if isinstance(agent, Optimal):
        return OptimalPolicy(agent.rules), {"given": "the solver"}
    if isinstance(agent, Robot) and agent.level != LEVELS[-1]:
        raise YatzyError(f"{name} is a level inside its robot's file: export that robot instead")
    if not isinstance(agent, Policy | Robot):
        raise YatzyError(
            f"{name} has no graph, so it cannot be exported: export a run, a robot file, "
            "`optimal`, or your own model through yatzy_agents.from_torch or from_sb3"
        )
    return agent, {}


def write_robot(
    agent: Policy | Robot,
    facts: dict[str, Any],
    out: Path,
    games: int,
    seed: int,
    start_card: object,
    replace: bool,
) -> dict[str, Any]:
    """Returns the strength that it measured of the file itself, and stored in it."""
    if isinstance(agent, Robot):
        model, metadata = onnx.load_from_string(agent.data), dict(agent.metadata)
        if not metadata.get("checksum"):  # it was edited, so only its graph says how it plays
            metadata.pop("quick", None)
    else:
        rung_games = min(games // _GAMES_PER_RUNG_GAME, _MOST_RUNG_GAMES)
        model, metadata = _converted(agent, facts, rung_games)
    with scratch_beside(out) as draft:
        draft.write_bytes(robot_file.to_bytes(model, metadata))
        strength = strength_of(Robot(draft), games, seed, start_card)
    with atomic(out, replace) as file:
        file.write(robot_file.to_bytes(model, metadata | {"strength": json.dumps(strength)}))
    return strength


def judge_of(policy: Policy) -> Judge:
    """For our own policies, kernels do the same faster. A subclass may judge otherwise."""
    if type(policy) in (OptimalPolicy, WinPolicy):
        return solution(policy.rules).action_values
    if type(policy) is ValuePolicy and policy.knows_odds:
        return Solution(policy.table(), policy.rules).action_values
    return lambda rows: policy.in_batches(lambda x: policy.judge_solo(policy.reader(x)), rows)


def _converted(
    policy: Policy, own_facts: dict[str, Any], rung_games: int
) -> tuple[onnx.ModelProto, dict[str, str]]:
    policy = copy.deepcopy(policy).cpu().eval()
    ladder = measure_ladder(judge_of(policy), policy.rules, rung_games)
    means = targets(policy.rules)
    facts = {"config": None, "seed": None, "given": "not stated"} | policy.metadata() | own_facts
    facts |= {
        "format": robot_file.FORMAT,
        "version": robot_file.VERSION,
        "rules": robot_file.rules_as_metadata(policy.rules),
        "preferences_unit": policy.unit,
        "plays_to_win": policy.plays_to_win,
        "levels": [{"name": name, "solo_target": means.get(name)} for name in LEVELS],
        "ladder": ladder.to_dict(),
    }
    metadata = {
        key: value if isinstance(value, str) else json.dumps(value) for key, value in facts.items()
    }
    return to_onnx(LadderGraph(policy, ladder)), metadata


def strength_of(robot: Any, games: int, seed: int, start_card: object) -> dict[str, Any]:
    """Of a robot or a policy."""
    strength = evaluate(robot, games, seed, start_card=start_card).headline()
    if robot.plays_to_win:
        estimator = robot if robot.estimates_wins else None
        against = duel(
            robot, "optimal", duel_games(games), seed, estimator=estimator, start_card=start_card
        ).headline()
        strength["against_optimal"] = {key: against[key] for key in ("games", "win_share", "ci95")}
    return strength
