"""The exact worth of every move in a turn, given the worth of each way to end it.

Two passes take a turn back by one roll. A keep is worth the mean of the six keeps with one more
die. The best keep within some dice is those dice, or the best within them less one die.

Outcome values are float64 [n, outcomes], with minus infinity where an outcome is illegal.
"""

from typing import Any

import numpy as np

from yatzy_agents.exact.lanes import LANES, maximum_of, mean_of, workspace
from yatzy_agents.exact.states import N_OUTCOMES, OUTCOME
from yatzy_env.actions import ACTION_KEEP, FIRST_SCORE, N_ACTIONS
from yatzy_env.compiled import kernel
from yatzy_env.dice import FIRST_ROLL, KEEP_INDEX, KEEPS, N_DICE, N_FACES, N_KEEPS, N_ROLLS, REROLLS
from yatzy_env.rows import BEFORE_ROLL
from yatzy_env.rules import N_BOXES

#: [keep of under five dice, face]
ONE_MORE = np.array(
    [
        [KEEP_INDEX[tuple(sorted((*keep, face + 1)))] for face in range(N_FACES)]
        for keep in KEEPS[:FIRST_ROLL]
    ]
)
#: [keep, slot], padded by repeats.
ONE_FEWER = np.array(
    [
        [
            KEEP_INDEX[keep[:slot] + keep[slot + 1 :]]
            for slot in np.arange(N_DICE) % max(len(keep), 1)
        ]
        for keep in KEEPS
    ]
)

# The workspace's rows. The outcomes come first. Then `_WORTH[r] + keep` is the worth of those
# dice, completed to five, with r rolls left; `_BEST + keep` is the best keep within them.
_WORTH = N_OUTCOMES + N_KEEPS * np.arange(REROLLS + 1)
_BEST = _WORTH[-1] + N_KEEPS
_NEVER = _BEST + FIRST_ROLL
_KEEPS, _ROLLS = np.arange(FIRST_ROLL), np.arange(FIRST_ROLL, N_KEEPS)
_TURN = _WORTH[REROLLS] + KEEP_INDEX[()]


def _lines(*columns: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.column_stack(columns), np.uint16)


_SCORE_LINES = _lines(_WORTH[0] + _ROLLS, OUTCOME)
_MEAN_LINES = np.array([_lines(worth + _KEEPS, worth + ONE_MORE)[::-1] for worth in _WORTH])
_WITHIN = np.where(np.arange(N_KEEPS)[:, None] > 0, _BEST + ONE_FEWER, _NEVER)
_BEST_LINES = np.array(
    [
        _lines(
            np.r_[_BEST + _KEEPS, _WORTH[r + 1] + _ROLLS],
            np.r_[_WORTH[r] + _KEEPS, _WORTH[0] + _ROLLS],
            _WITHIN,
        )
        for r in range(REROLLS)
    ]
)
#: [rolls left, roll, action]: the row that holds its worth.
_ACTION_ROW = np.full((BEFORE_ROLL + 1, N_ROLLS, N_ACTIONS), _NEVER, np.uint16)
_ACTION_ROW[:BEFORE_ROLL, :, FIRST_SCORE:] = OUTCOME
_ACTION_ROW[1:BEFORE_ROLL, :, :FIRST_SCORE] = _WORTH[:REROLLS, None, None] + ACTION_KEEP
_ACTION_ROW[BEFORE_ROLL, :, 0] = _TURN
_BEST_OF = N_DICE + 1


@kernel
def _look_ahead(work: np.ndarray, outcomes: np.ndarray, first: int, rolls: int) -> int:
    """Work back by so many rolls, for the turns from `first` on. Returns how many lanes it used."""
    lanes = min(LANES, len(outcomes) - first)
    for lane in range(lanes):
        for outcome in range(N_OUTCOMES):
            work[outcome, lane] = outcomes[first + lane, outcome]
    for r in range(rolls):
        if r == 0:
            for line in range(N_ROLLS):
                maximum_of(work, _SCORE_LINES, line, N_BOXES)
        else:
            for line in range(N_KEEPS):
                maximum_of(work, _BEST_LINES[r - 1], line, _BEST_OF)
        for line in range(FIRST_ROLL):
            mean_of(work, _MEAN_LINES[r], line, N_FACES)
    return lanes


@kernel
def _turn_values(work: np.ndarray, outcomes: np.ndarray, out: np.ndarray) -> None:
    for first in range(0, len(outcomes), LANES):
        for lane in range(_look_ahead(work, outcomes, first, BEFORE_ROLL)):
            out[first + lane] = work[_TURN, lane]


@kernel
def _action_values(
    work: Any, outcomes: Any, turn: Any, roll: Any, rolls_left: Any, out: Any
) -> None:
    start = 0
    while start < len(turn):
        first, stop, rolls = turn[start], start, 0
        while stop < len(turn) and first <= turn[stop] < first + LANES:
            rolls = max(rolls, rolls_left[stop])
            stop += 1
        _look_ahead(work, outcomes, first, rolls)
        for i in range(start, stop):
            rows, lane = _ACTION_ROW[rolls_left[i], roll[i]], turn[i] - first
            for action in range(N_ACTIONS):
                out[i, action] = work[rows[action], lane]
        start = stop


@kernel
def _follow_best_moves(work: Any, lane: int, chances: Any) -> None:
    """Spread a chance of 1 through the turn. `chances` has the workspace's rows."""
    chances[_TURN] = 1
    for r in range(REROLLS, -1, -1):
        for keep in range(FIRST_ROLL):
            share = chances[_WORTH[r] + keep] / N_FACES
            for face in range(N_FACES):
                chances[_WORTH[r] + ONE_MORE[keep, face]] += share
        for roll in range(N_ROLLS):
            here, rows = _WORTH[r] + FIRST_ROLL + roll, _ACTION_ROW[r, roll]
            if chances[here] > 0:
                action = 0 if r else FIRST_SCORE
                while action < N_ACTIONS - 1 and work[rows[action], lane] != work[here, lane]:
                    action += 1
                chances[rows[action]] += chances[here]


@kernel
def _outcome_chances(work: Any, outcomes: Any, chances: Any, out: Any) -> None:
    for first in range(0, len(outcomes), LANES):
        for lane in range(_look_ahead(work, outcomes, first, BEFORE_ROLL)):
            for row in range(len(chances)):
                chances[row] = 0
            _follow_best_moves(work, lane, chances)
            for outcome in range(N_OUTCOMES):
                out[first + lane, outcome] = chances[outcome]


def _prepared(outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return workspace(_NEVER + 1), np.ascontiguousarray(outcomes, np.float64)


def turn_values(outcomes: np.ndarray) -> np.ndarray:
    """[n]: each turn's worth before its first roll, under best play."""
    out = np.empty(len(outcomes))
    _turn_values(*_prepared(outcomes), out)
    return out


def action_values(
    outcomes: np.ndarray, roll: np.ndarray, rolls_left: np.ndarray, turn: np.ndarray | None = None
) -> np.ndarray:
    """[n, 44], with minus infinity where illegal. Twins are equal, so the first best is masked in.

    Position i belongs to turn i, or to `turn[i]`, which is fastest when it ascends.
    """
    out = np.empty((len(roll), N_ACTIONS))
    turn = np.arange(len(roll)) if turn is None else turn
    _action_values(
        *_prepared(outcomes), turn, roll.astype(np.int64), rolls_left.astype(np.int64), out
    )
    return out


def outcome_chances(outcomes: np.ndarray) -> np.ndarray:
    """[n, outcomes]: how each turn ends, if every move is the first of the best."""
    out = np.empty(outcomes.shape)
    _outcome_chances(*_prepared(outcomes), np.empty(_NEVER + 1), out)
    return out
