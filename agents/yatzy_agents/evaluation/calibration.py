"""Measures one policy on each rung, so that its robot can play at any strength."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from yatzy_agents.evaluation import deals
from yatzy_agents.exact.solver import solution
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
_GAMES_AT_ONCE = 250  # on each rung
_WIDTHS, _ODDS = (np.array(part, np.float32) for part in zip(*RUNGS, strict=True))
#: From rows to a policy's solo preferences [n, actions].
Judge = Callable[[np.ndarray], np.ndarray]


class _Play(NamedTuple):
    """One move in each of the games that are not over."""

    slots: np.ndarray
    choices: tuple[Any, Any, Any]  # as `Habits.choices` gives them
    chances: np.ndarray  # [n, actions]
    costs: np.ndarray  # [n, actions]: in points; 0 where illegal


def _play(judge: Judge, games: Games, widths: np.ndarray, odds: np.ndarray) -> Iterator[_Play]:
    """Play solo games to their end, each on a rung of its own."""
    rules, solved = games.rules, solution(games.rules)
    habits = Habits(lure_table(rules), prized_table(rules), rules)
    while len(live := np.flatnonzero(~games.done)):
        values = solved.action_values(rows := games.rows(live))
        choices = habits.choices(rows, values if judge == solved.action_values else judge(rows))
        chances = chances_on_rungs(*choices, widths[live, None, None], odds[live, None])[:, 0]
        costs = np.where(values > -np.inf, values.max(1, keepdims=True) - values, 0)
        yield _Play(live, choices, chances, costs)
        games.step(draw_actions(chances, rows, games.numbers[live], rules), which=live)


def rung_means(judge: Judge, rules: Rules, unit: float, numbers: range) -> np.ndarray:
    """[games, rungs]: estimates of the rungs' solo means, all on the same deals.

    Each is the optimum, less what each decision costs on average over the rung's choices. That
    takes out the luck of the dice, and some of the luck in whether the robot follows a habit.
    """
    rungs = np.tile(np.arange(len(RUNGS)), len(numbers))
    games, lost = Games(len(rungs), rules=rules), np.zeros(len(rungs))
    games.deal(np.repeat(numbers, len(RUNGS)))
    for play in _play(judge, games, _WIDTHS[rungs] * np.float32(unit), _ODDS[rungs]):
        lost[play.slots] += np.vecdot(play.chances, play.costs)
    return solution(rules).expected_score - lost.reshape(len(numbers), -1)


def measure_ladder(judge: Judge, rules: Rules, games: int = LEAST_GAMES) -> Ladder:
    """It goes down from the policy's best play. A rung that plays no worse than the one above is
    left out, since a habit may be better than a weak policy's own move."""
    unit, lowest, games = _unit(judge, rules), lowest_strength(rules), max(games, LEAST_GAMES)
    batches = deals.batches(games, deals.SELECTION, _GAMES_AT_ONCE)
    measured = sum(rung_means(judge, rules, unit, each).sum(0) for each in batches) / games
    found: list[tuple[float, float, list[float]]] = []
    for (width, odds), mean in zip(RUNGS[::-1], np.flip(measured).tolist(), strict=True):
        if not found or mean < found[0][0] - _LEAST_STEP:
            found.insert(0, (round(mean, 2), width * unit, list(odds)))
        if mean < lowest:
            break
    means, widths, all_odds = map(list, zip(*found, strict=True))
    lowest = min(max(lowest, math.ceil(means[0])), math.floor(means[-1]))
    return Ladder(means, widths, all_odds, lowest, digest_of_habits(rules))


def _unit(judge: Judge, rules: Rules) -> float:
    """About how much of the policy's preferences one point is, among the moves that tempt it."""
    best, ratios = np.full(_SAMPLED_GAMES, -1), []
    for play in _play(judge, Games(_SAMPLED_GAMES, rules=rules), _WIDTHS[best], _ODDS[best]):
        tempted, _, loss = play.choices
        counted = tempted.any(1) & (play.costs > 1) & (loss > 0)
        ratios += (loss[counted] / play.costs[counted]).tolist()
    return float(np.median(ratios)) if ratios else 1.0
