"""Finds in an agent what the JavaScript robot plays from: a value of each card, and the odds."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from yatzy_agents.bots.external import COMMAND
from yatzy_agents.evaluation.calibration import measure_ladder
from yatzy_agents.evaluation.optimal_robot import RUNG_GAMES, OptimalRobot
from yatzy_agents.exact.lookahead import outcome_values
from yatzy_agents.exact.solver import Solution, solution
from yatzy_agents.exact.states import space_of, state_of
from yatzy_agents.players import card_values, robot_file
from yatzy_agents.players.baselines import Optimal
from yatzy_agents.players.loading import is_users, named
from yatzy_agents.players.robots import Robot
from yatzy_agents.players.strengths import LEVELS, Ladder, digest_of_habits
from yatzy_env import Games, Rules, YatzyError, action_masks
from yatzy_env.rules import RulesLike
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.dice import FIRST_ROLL, ROLL_CHANCES
from yatzy_env.rules.rows import read_turns

TRUE_ODDS = ROLL_CHANCES[:FIRST_ROLL]
_CHECKED_GAMES, _TOLERANCE = 6, 0.005  # points


class NoCardValuesError(YatzyError):
    """The agent is sound, but plays in another way."""


@dataclass(frozen=True)
class Judgement:
    """How a robot plays for points."""

    cards: Solution | None = None  # None stands for the solver's values
    odds: np.ndarray | None = None  # [keep, roll], if it counted them itself


@dataclass(frozen=True)
class WebSource:
    name: str
    identity: str  # the SHA-256 of its file, or "optimal"
    rules: Rules
    judgement: Judgement
    ladder: Ladder
    plays_to_win: bool = False  # in Python


def web_source(source: Any, rules: RulesLike = None) -> WebSource:
    """From what `load` takes, or an agent. Any but a look-ahead on the card is refused."""
    if isinstance(source, str | os.PathLike) and (
        is_users(source) or str(source).startswith(COMMAND)
    ):
        raise _refusal(os.fspath(source))
    name, agent = named(source, rules=rules)
    if isinstance(agent, Optimal):
        agent = OptimalRobot(agent.rules)
    if isinstance(agent, OptimalRobot):
        return WebSource(name, agent.hash, agent.rules, Judgement(), agent.ladder)
    if not isinstance(agent, Robot):
        raise _refusal(name)
    if agent.level != LEVELS[-1]:
        raise YatzyError(f"{name} is a level of a robot: name that robot, which plays every level")
    judgement, own = judgement_of(agent), agent.rules
    if judgement is None:
        raise _refusal(name)
    ladder = agent.ladder
    if ladder is None or ladder.habits != digest_of_habits(own):
        ladder = measure_ladder((judgement.cards or solution(own)).action_values, own, RUNG_GAMES)
    return WebSource(name, agent.hash, own, judgement, ladder, agent.plays_to_win)


def judgement_of(robot: Robot) -> Judgement | None:
    """None if it does not look ahead on a value of the card."""
    graph = robot_file.parse(robot.data, robot.path)[0].graph
    candidates = _candidates(robot_file.named_weights(graph, robot.data), robot.rules)
    return next((each for each in candidates if _is_its(each, robot)), None)


def _refusal(name: str) -> YatzyError:
    return NoCardValuesError(
        f"{name} does not look ahead on a value of the card, so it cannot play from tables: use "
        "optimal, value, selfplay, robot, or a run of their learners. For another network, write "
        "an ONNX file with `yatzy export --out`, and play it with onnxruntime-web as "
        "examples/browser does"
    )


def _candidates(weights: dict[str, np.ndarray], rules: Rules) -> Iterator[Judgement]:
    """What the names of a robot's weights suggest. `selfplay` keeps its `value` under `solo`."""
    for owner in (robot_file.POLICY, f"{robot_file.POLICY}solo."):
        pattern = re.compile(re.escape(owner) + r"network\.(\d+)\.bias")
        numbers = sorted(int(found[1]) for name in weights if (found := pattern.fullmatch(name)))
        odds = weights.get(f"{owner}look_ahead.chances")
        if numbers and odds is not None and f"{owner}lacking" in weights:
            layers = [f"network.{number}" for number in numbers]
            try:
                cards = card_values.of_network(weights, layers, rules, owner)
            except (KeyError, ValueError):  # a user's network, with other layers
                continue
            yield Judgement(cards, None if np.allclose(odds, TRUE_ODDS) else odds.astype(float))
    yield Judgement()


def _is_its(judgement: Judgement, robot: Robot) -> bool:
    """Whether the robot's own graph prefers the same, in every position of a few solo games."""
    games, rules = Games(_CHECKED_GAMES, rules=robot.rules), robot.rules
    while len(live := np.flatnonzero(~games.done)):
        masks, own = action_masks(rows := games.rows(live), rules), robot.preferences(rows)
        if np.abs(own - action_values(judgement, rows, rules))[masks].max() > _TOLERANCE:
            return False
        games.step(own.argmax(1), which=live)
    return True


def action_values(judgement: Judgement, rows: np.ndarray, rules: Rules) -> np.ndarray:
    """[n, actions]: as `Solution.action_values`, with any odds."""
    cards = judgement.cards or solution(rules)
    if judgement.odds is None:
        return cards.action_values(rows)
    turns, each = read_turns(rows, rules), np.arange(len(rows))
    outcomes = outcome_values(cards.values, state_of(rules, turns), rules)
    scores = outcomes[:, space_of(rules).outcome_of]  # [n, roll, box]
    last = scores.max(2) @ judgement.odds.T
    first = np.maximum(scores.max(2), last[:, ACTION_KEEP].max(2)) @ judgement.odds.T
    keeps = np.stack([np.full_like(last, -np.inf), last, first])[turns.rolls_left, each]
    kept = np.take_along_axis(keeps, ACTION_KEEP[turns.roll, :FIRST_SCORE].astype(int), 1)
    return np.hstack([kept, scores[each, turns.roll]]) + turns.total[:, None]
