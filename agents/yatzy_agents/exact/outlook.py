"""How a turn ends after each move, and what a card then still brings, under optimal solo play."""

import functools
from typing import NamedTuple

import numpy as np

from yatzy_agents.exact import lookahead, moments
from yatzy_agents.exact.solver import solution
from yatzy_agents.exact.states import NOWHERE, Space, count_open, space_of, state_of
from yatzy_env import Position
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.dice import FIRST_ROLL, N_ROLLS, ROLL_CHANCES, ROLL_INDEX

_EXACT_BOXES = 2  # with more open, a curve with the right moments stands in for the distribution
_WIDTH = 600  # points to come, unless the bonuses are large; more are counted as this many


class Outlook(NamedTuple):
    """By action. The entries of an illegal one mean nothing."""

    boxes: np.ndarray  # [actions, boxes]: the chance that the turn ends in each
    with_points: np.ndarray  # the same, where that gains anything
    points: np.ndarray  # what the turn is expected to gain, bonuses included
    upper_bonus: np.ndarray  # the chance of having it at the game's end


def outlook(position: Position) -> Outlook:
    rules, card, space = position.rules, position.card, space_of(position.rules)
    states = np.array([state_of(rules, card)])
    (gains,), (nexts,) = space.steps(states)
    bonus = moments.optimal_figures(rules)[nexts, moments.UPPER_BONUS]
    boxes = np.eye(rules.n_boxes)[space.outcomes["box"]]
    of_outcomes = np.column_stack([boxes, boxes * (gains > 0)[:, None], gains, bonus])
    worths = lookahead.outcome_values(solution(rules).values, states, rules)
    rolls, of_keeps = np.arange(N_ROLLS), np.zeros((FIRST_ROLL, of_outcomes.shape[1]))

    def of_actions(rolls: np.ndarray, actions: np.ndarray) -> np.ndarray:
        scored = of_outcomes[space.outcome_of[rolls, (actions - FIRST_SCORE).clip(0)]]
        kept = of_keeps[ACTION_KEEP[rolls, actions % FIRST_SCORE]]
        return np.where(actions[:, None] < FIRST_SCORE, kept, scored)

    for left in range(position.rolls_left):
        values = lookahead.action_values(worths, rolls, np.full(N_ROLLS, left), 0 * rolls, rules)
        of_keeps = np.einsum(
            "kr,rf->kf", ROLL_CHANCES[:FIRST_ROLL], of_actions(rolls, values.argmax(1))
        )
    actions = np.arange(rules.n_actions)
    found = of_actions(np.full(len(actions), ROLL_INDEX[position.dice]), actions)
    ends, with_points = np.hsplit(found[:, :-2], 2)
    return Outlook(ends, with_points, found[:, -2], found[:, -1].clip(0, 1))


@functools.lru_cache(maxsize=2048)
def points_to_come(space: Space, state: int) -> np.ndarray:
    """[points]: the chance of each. It is exact for the last boxes, and before them a lognormal
    curve with the exact mean, variance and skewness."""
    rules = space.rules
    ample = round(solution(rules).expected_score) + rules.upper_bonus + 3 * rules.yatzy_bonus
    out, open_boxes = np.zeros(width := max(_WIDTH, ample)), count_open(rules, state)
    if open_boxes > _EXACT_BOXES:
        return _lognormal(
            width, *moments.optimal_figures(rules)[state, : moments.THIRD + 1].tolist()
        )
    if not open_boxes:
        out[0] = 1
        return out
    states = np.array([state])
    worths = lookahead.outcome_values(solution(rules).values, states, rules)
    (chances,), ((gains,), (nexts,)) = lookahead.outcome_chances(worths, rules), space.steps(states)
    ends = np.flatnonzero((chances > 0) & (nexts != NOWHERE))
    for end, later in zip(ends, space.futures(nexts[ends]).tolist(), strict=True):
        out[gains[end] :] += chances[end] * points_to_come(space, later)[: width - gains[end]]
    out[-1] += 1 - out.sum()
    return out


def _lognormal(width: int, mean: float, variance: float, third: float) -> np.ndarray:
    skew = float(np.clip(third / variance**1.5, 0.05, 1.5))  # beyond that, rare bonuses make it
    ratio = 2 * np.sinh(np.arcsinh(skew / 2) / 3)  # of the spread to the mean above the floor
    above = np.arange(width) - mean + (scale := variance**0.5 / ratio)
    log_variance, above = np.log1p(ratio**2), above.clip(min=1e-9)
    density = (
        np.exp(-((np.log(above / scale) + log_variance / 2) ** 2) / (2 * log_variance)) / above
    )
    return density / density.sum()
