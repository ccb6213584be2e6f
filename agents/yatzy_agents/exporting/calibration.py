"""Measures one policy on each rung, so that its robot can play at any strength."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.scores import evaluate
from yatzy_agents.exact.solver import Solution, solution
from yatzy_agents.graphs.policy import Policy
from yatzy_agents.graphs.solved import OptimalPolicy
from yatzy_agents.graphs.value import ValuePolicy
from yatzy_agents.graphs.win import WinPolicy
from yatzy_agents.players.habits import Habits, lure_table, prized_table
from yatzy_agents.players.strengths import (
    RUNGS,
    Ladder,
    chances_on_rungs,
    digest_of_habits,
    lowest_strength,
)
from yatzy_env import Games, Rules
from yatzy_env.engine.sampling import draw_actions

LEAST_GAMES = 500  # for each rung; its mean then has a standard error of about a point
_LEAST_STEP = 2.0  # points between two rungs
_SAMPLED_GAMES = 32
#: From rows to a policy's solo preferences [n, actions].
Judge = Callable[[np.ndarray], np.ndarray]


class _OnRung:
    """A policy on one rung, as a solo agent."""

    def __init__(self, judge: Judge, rules: Rules, width: float, odds: Sequence[float]) -> None:
        self.judge, self.rules, self.seed = judge, rules, 0
        self.habits = Habits(lure_table(rules), prized_table(rules), rules)
        self._rung = np.array([[width]], np.float32), np.array([odds], np.float32)

    def act(self, rows: np.ndarray) -> np.ndarray:
        return self.act_with(rows, self.seed)

    def act_with(self, rows: np.ndarray, seeds: Any) -> np.ndarray:
        chances = chances_on_rungs(*self.habits.choices(rows, self.judge(rows)), *self._rung)
        return draw_actions(chances[:, 0], rows, seeds, self.rules)


def _judge_of(policy: Policy) -> Judge:
    """Where a policy looks ahead on the states' values, the solver's kernels do the same ten times
    as fast. A subclass may judge otherwise."""
    if type(policy) in (OptimalPolicy, WinPolicy):
        return solution(policy.rules).action_values
    if type(policy) is ValuePolicy and policy.knows_odds:
        return Solution(policy.table(), policy.rules).action_values
    return lambda rows: policy.in_batches(lambda x: policy.judge_solo(policy.reader(x)), rows)


def measure_ladder(policy: Policy, games: int = LEAST_GAMES) -> Ladder:
    """It goes down from the policy's best play. A rung that plays no worse than the one above is
    left out, since a habit may be better than a weak policy's own move."""
    judge, rules = _judge_of(policy), policy.rules
    unit, lowest = _unit(judge, rules), lowest_strength(rules)
    found: list[tuple[float, float, list[float]]] = []
    for width, odds in reversed(RUNGS):
        agent = _OnRung(judge, rules, width * unit, odds)
        mean = evaluate(agent, max(games, LEAST_GAMES), first_game=deals.SELECTION).adjusted.mean
        if not found or mean < found[0][0] - _LEAST_STEP:
            found.insert(0, (round(mean, 2), width * unit, list(odds)))
        if mean < lowest:
            break
    means, widths, all_odds = map(list, zip(*found, strict=True))
    lowest = min(max(lowest, math.ceil(means[0])), math.floor(means[-1]))
    return Ladder(means, widths, all_odds, lowest, digest_of_habits(rules))


def _unit(judge: Judge, rules: Rules) -> float:
    """About how much of the policy's preferences one point is, among the moves that tempt it."""
    agent, seen = _OnRung(judge, rules, *RUNGS[-1]), []
    games = Games(_SAMPLED_GAMES, rules=rules)
    while len(live := np.flatnonzero(~games.done)):
        seen.append(games.rows(live))
        games.step(agent.act(seen[-1]), which=live)
    tempted, _, loss = agent.habits.choices(rows := np.vstack(seen), judge(rows))
    values = solution(rules).action_values(rows)
    costs = values.max(1, keepdims=True) - values
    counted = tempted.any(1) & (costs > 1) & (loss > 0)
    return float(np.median(loss[counted] / costs[counted])) if counted.any() else 1.0
