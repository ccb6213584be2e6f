"""The exact worth of every move in a turn, given the worth of each way to end it.

Outcome values are float64 [n, outcomes], with minus infinity where an outcome is illegal.
"""

import numpy as np

from yatzy_agents.exact.best_moves import follow_labels, label_best_moves, scratch
from yatzy_agents.exact.simd import LANES, workspace
from yatzy_agents.exact.states import NOWHERE, OutcomeArray, follow, space_of, unpack
from yatzy_agents.exact.turn import N_ROWS, WORTH, box_rows, roll_back
from yatzy_env.compiled import inlined, kernel
from yatzy_env.errors import YatzyError
from yatzy_env.rules import RulesLike
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.dice import FIRST_ROLL, N_ROLLS
from yatzy_env.rules.rows import BEFORE_ROLL
from yatzy_env.rules.tables import Floats, Integers, RulesArray


@inlined
def _load(work: Floats, kinds: OutcomeArray, outcomes: Floats, first: int) -> tuple[int, int]:
    """Put the turns from `first` on in the lanes. Returns how many, and the boxes open in any."""
    lanes, boxes = min(LANES, len(outcomes) - first), 0
    for lane in range(lanes):
        for k in range(len(kinds)):
            work[k, lane] = value = outcomes[first + lane, k]
            boxes |= (value != -np.inf) << kinds[k].box
    return lanes, boxes


@kernel
def _roll_values(
    work: Floats, rows: Integers, kinds: OutcomeArray, outcomes: Floats, out: Floats
) -> None:
    for first in range(0, len(outcomes), LANES):
        lanes, boxes = _load(work, kinds, outcomes, first)
        for left in range(BEFORE_ROLL):
            roll_back(work, rows, boxes, left + 1)
            for lane in range(lanes):
                for roll in range(N_ROLLS):
                    out[first + lane, left, roll] = work[WORTH + FIRST_ROLL + roll, lane]


@kernel
def _action_values(
    work: Floats,
    rows: Integers,
    kinds: OutcomeArray,
    outcomes: Floats,
    turn: Integers,
    roll: Integers,
    rolls_left: Integers,
    out: Floats,
) -> None:
    """`out` is minus infinity."""
    start = 0
    while start < len(turn):
        first, stop, most = turn[start], start, 0
        while stop < len(turn) and first <= turn[stop] < first + LANES:
            most = max(most, rolls_left[stop])
            stop += 1
        _, boxes = _load(work, kinds, outcomes, first)
        for left in range(most + 1):
            if left > 0:
                roll_back(work, rows, boxes, left)
            for i in range(start, stop):
                lane = turn[i] - first
                if rolls_left[i] == left == BEFORE_ROLL:
                    out[i, 0] = work[WORTH, lane]
                elif rolls_left[i] == left:
                    for action in range(FIRST_SCORE * (left > 0)):
                        out[i, action] = work[WORTH + ACTION_KEEP[roll[i], action], lane]
                    for box in range(out.shape[1] - FIRST_SCORE):
                        out[i, FIRST_SCORE + box] = work[rows[box, roll[i]] // LANES, lane]
        start = stop


@kernel
def _outcome_chances(
    work: Floats,
    rows: Integers,
    kinds: OutcomeArray,
    outcomes: Floats,
    labels: Floats,
    chances: Floats,
    out: Floats,
) -> None:
    for first in range(0, len(outcomes), LANES):
        lanes, boxes = _load(work, kinds, outcomes, first)
        label_best_moves(work, rows, boxes, labels)
        follow_labels(labels, chances)
        for lane in range(lanes):
            for k in range(len(kinds)):
                out[first + lane, k] = chances[k, lane]


@kernel
def _outcome_values(
    rule_set: RulesArray, outcomes: OutcomeArray, values: Floats, states: Integers, out: Floats
) -> None:
    for i in range(len(states)):
        card = unpack(rule_set[0], states[i])
        for k in range(len(outcomes)):
            gain, then = follow(rule_set[0], card, outcomes[k])
            out[i, k] = -np.inf if then == NOWHERE else gain + values[np.uint64(then)]


def outcome_values(values: np.ndarray, states: np.ndarray, rules: RulesLike = None) -> np.ndarray:
    """[n, outcomes]: each outcome's gain plus what `values` [state] expects after it."""
    space = space_of(rules)
    out = np.empty((len(states), len(space.outcomes)))
    _outcome_values(*space.tables, values, states, out)
    return out


def _prepared(outcomes: np.ndarray, rules: RulesLike) -> tuple[np.ndarray, ...]:
    """The arguments that the kernels begin with."""
    space, outcomes = space_of(rules), np.ascontiguousarray(outcomes, np.float64)
    if outcomes.shape[1:] != space.outcomes.shape:
        raise YatzyError(f"a turn has {len(space.outcomes)} outcomes under the rules {space.rules}")
    return workspace(N_ROWS), box_rows(space), space.outcomes, outcomes


def turn_values(outcomes: np.ndarray, rules: RulesLike = None) -> np.ndarray:
    """[n]: each turn's worth before its first roll, under best play."""
    any_roll, rolls_left = np.zeros(len(outcomes)), np.full(len(outcomes), BEFORE_ROLL)
    return action_values(outcomes, any_roll, rolls_left, rules=rules)[:, 0]


def roll_values(outcomes: np.ndarray, rules: RulesLike = None) -> np.ndarray:
    """[n, rolls left, roll]: each turn's worth after each roll, under best play."""
    out = np.empty((len(outcomes), BEFORE_ROLL, N_ROLLS))
    _roll_values(*_prepared(outcomes, rules), out)
    return out


def action_values(
    outcomes: np.ndarray,
    roll: np.ndarray,
    rolls_left: np.ndarray,
    turn: np.ndarray | None = None,
    rules: RulesLike = None,
) -> np.ndarray:
    """[n, actions], with minus infinity where illegal. Twins are equal, so the first best is in
    the mask. Position i belongs to turn i, or to `turn[i]`, which is fastest when it ascends."""
    prepared = _prepared(outcomes, rules)
    out = np.full((len(roll), space_of(rules).rules.n_actions), -np.inf)
    turn = np.arange(len(roll)) if turn is None else turn
    _action_values(*prepared, turn, roll.astype(np.int64), rolls_left.astype(np.int64), out)
    return out


def outcome_chances(outcomes: np.ndarray, rules: RulesLike = None) -> np.ndarray:
    """[n, outcomes]: how each turn ends, if every move is the first of the best."""
    out = np.empty(outcomes.shape)
    _outcome_chances(*_prepared(outcomes, rules), scratch(), workspace(N_ROWS), out)
    return out
