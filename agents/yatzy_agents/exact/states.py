"""Solo states between turns, and the outcomes that lead from one to the next.

A state is `(armed * 2**boxes + filled) * (upper_goal + 1) + upper`, where only rules with an
extra-Yatzy bonus count `armed`. An outcome is a way to end a turn: a box, its points, and the face
if the dice are five alike. Under the default rules, all 252 rolls in 13 boxes make 187 of them.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from yatzy_env.compiled import inlined, kernel
from yatzy_env.rules import Rules, RulesLike, transition
from yatzy_env.rules.dice import ALIKE_FACE, N_DICE, N_ROLLS, REROLLS
from yatzy_env.rules.rows import BEFORE_ROLL, as_rows, read_turns
from yatzy_env.rules.rule_set import ROLLS_LEFT
from yatzy_env.rules.tables import Integers, RulesArray, RulesRecord

START = 0
NOWHERE = -1  # the state after an illegal outcome
MOST_OUTCOMES = 280  # with all 15 boxes, and the sum of the dice in each that may take it
_OUTCOME = np.dtype([(name, np.uint8) for name in ("face", "box", "upper")] + [("points", "2u1")])
OutcomeArray = NDArray[Any]


@inlined
def pack(rules: Any, filled: Any, upper: Any, armed: Any) -> Any:
    """The state of these parts. Like `unpack`, it also applies to arrays and tensors."""
    blocks = armed * ((rules.all_boxes + 1) * int(rules.yatzy_bonus > 0)) + filled
    return blocks * (rules.upper_goal + 1) + upper


@inlined
def unpack(rules: Any, state: Any) -> tuple[Any, Any, Any]:
    """A state's `filled`, `upper` and `armed`."""
    block = state // (rules.upper_goal + 1)
    return block & rules.all_boxes, state - block * (rules.upper_goal + 1), block >> rules.n_boxes


def state_of(rules: Rules, card: Any) -> Any:
    """The state of a `Card`, or the states of the cards that `read_turns` gives."""
    return pack(rules, card.filled, np.minimum(card.upper, rules.upper_goal), card.armed)


def count_open(rules: Rules, state: Any) -> Any:
    """How many boxes are open in a state, or in each of an array."""
    return rules.n_boxes - np.bitwise_count(unpack(rules, state)[0]).astype(np.int64)


class DuelTurns(NamedTuple):
    """What a two-player look-ahead needs of some rows. Every field is int64 [n]."""

    roll: np.ndarray
    rolls_left: np.ndarray  # or BEFORE_ROLL
    own: np.ndarray  # the mover's state
    other: np.ndarray  # the opponent's
    lead: np.ndarray


def with_dice_rolled(rows: np.ndarray) -> np.ndarray:
    """A copy in which a row from before the turn's first roll stands just after it."""
    rolled = rows.copy()
    rolled[rows[:, ROLLS_LEFT] == BEFORE_ROLL, ROLLS_LEFT] = REROLLS
    return rolled


def read_duel_turns(rows: Any, rules: Rules) -> DuelTurns:
    rolled = with_dice_rolled(rows := as_rows(rows, rules))
    own, other = read_turns(rolled, rules), read_turns(rolled, rules, opponent=True)
    states = state_of(rules, own), state_of(rules, other)
    return DuelTurns(own.roll, rows[:, ROLLS_LEFT], *states, own.total - other.total)


@inlined
def follow(rules: RulesRecord, card: tuple[Any, Any, Any], outcome: Any) -> tuple[int, int]:
    """An outcome's gain for an unpacked state, and the state that it leads to, or NOWHERE."""
    filled, upper, armed = card
    face, bit = outcome.face, 1 << outcome.box
    legal_boxes, joker = transition.placing(rules, face, filled)
    if legal_boxes & bit == 0:
        return 0, NOWHERE
    points = outcome.points[np.uint8(joker)]
    gain = transition.gain(rules, upper, armed, face, points, outcome.upper)
    return gain, pack(rules, *transition.after(rules, *card, face, bit, outcome.upper))


@kernel
def _write_steps(
    rule_set: RulesArray, outcomes: OutcomeArray, states: Integers, gains: Integers, nexts: Integers
) -> None:
    for i in range(len(states)):
        card = unpack(rule_set[0], states[i])
        for k in range(len(outcomes)):
            gains[i, k], nexts[i, k] = follow(rule_set[0], card, outcomes[k])


class Space:
    """The states and outcomes of one rule set. `space_of` gives it."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.n_uppers, self.n_filled = rules, rules.upper_goal + 1, rules.all_boxes + 1
        self.n_blocks = self.n_filled * (1 + (rules.yatzy_bonus > 0))  # of all upper totals
        self.n_states = self.n_blocks * self.n_uppers
        rolls, boxes = np.divmod(np.arange(N_ROLLS * rules.n_boxes), rules.n_boxes)
        kinds = np.column_stack([ALIKE_FACE[rolls], boxes, rules.points[:, rolls, boxes].T])
        distinct, index = np.unique(kinds, axis=0, return_inverse=True)
        #: [roll, box]
        self.outcome_of = index.reshape(N_ROLLS, rules.n_boxes)
        #: [outcome]: its `face`, `box`, `points` [joker], and what it adds to the `upper` total.
        self.outcomes = np.zeros(len(distinct), _OUTCOME)
        self.outcomes["face"], self.outcomes["box"] = distinct[:, :2].T
        self.outcomes["points"] = distinct[:, 2:]
        self.outcomes["upper"] = distinct[:, 2] * (distinct[:, 1] < rules.n_upper)
        #: What every kernel over states begins its arguments with.
        self.tables = (rules.record, self.outcomes)

    def steps(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gain and next state of every outcome: two arrays [n, outcomes]."""
        gains, nexts = np.empty((2, len(states), len(self.outcomes)), np.int64)
        _write_steps(*self.tables, states, gains, nexts)
        return gains, nexts

    @functools.cached_property
    def reachable(self) -> np.ndarray:
        """bool [state]"""
        rules = self.rules
        filled, _, armed = unpack(rules, np.arange(self.n_blocks) * self.n_uppers)
        may_be = (armed == 0) | (filled & rules.yatzy_bit > 0)
        return (self._upper_totals[filled & rules.upper_boxes] & may_be[:, None]).ravel()

    @functools.cached_property
    def by_round(self) -> list[np.ndarray]:
        """The reachable states with no box filled, with one, and so on to all."""
        states = np.flatnonzero(self.reachable)
        to_play = count_open(self.rules, states)
        return [states[to_play == count] for count in range(self.rules.n_boxes, -1, -1)]

    def twins(self, states: np.ndarray) -> np.ndarray:
        """For each reachable state, the first that has the same points to come."""
        filled, upper, _ = unpack(self.rules, states)
        return states - upper + self.twin_uppers[filled & self.rules.upper_boxes, upper]

    def futures(self, states: np.ndarray) -> np.ndarray:
        """As `twins`, with one state for all finished cards."""
        is_finished = unpack(self.rules, states)[0] == self.rules.all_boxes
        return np.where(
            is_finished, pack(self.rules, self.rules.all_boxes, 0, 0), self.twins(states)
        )

    @functools.cached_property
    def _upper_sums(self) -> np.ndarray:
        """bool [set of upper boxes, sum]: what they can add up to."""
        faces = self.rules.upper_faces
        sums = np.zeros((1 << len(faces), max(N_DICE * sum(faces) + 1, self.n_uppers)), bool)
        sums[0, 0] = True
        for boxes in range(1, len(sums)):
            last = boxes.bit_length() - 1
            before = np.flatnonzero(sums[boxes ^ 1 << last])
            sums[boxes, before[:, None] + faces[last] * np.arange(N_DICE + 1)] = True
        return sums

    @functools.cached_property
    def _upper_totals(self) -> np.ndarray:
        """As `_upper_sums`, capped at the goal."""
        goal = self.rules.upper_goal
        return np.column_stack([self._upper_sums[:, :goal], self._upper_sums[:, goal:].any(1)])

    @functools.cached_property
    def twin_uppers(self) -> np.ndarray:
        """[filled upper boxes, upper total]: its twin's total, or NOWHERE if no game has it.

        Of a total, all that matters is the least sum with which the open boxes reach the goal.
        Where they cannot, it is as if they had.
        """
        rules, twins = self.rules, np.full(self._upper_totals.shape, NOWHERE)
        for filled, is_reachable in enumerate(self._upper_totals):
            sums = np.flatnonzero(self._upper_sums[rules.upper_boxes ^ filled])
            uppers = np.flatnonzero(is_reachable)
            needed = np.append(sums, 0)[np.searchsorted(sums, rules.upper_goal - uppers)]
            needed *= rules.upper_bonus > 0
            _, first, kind = np.unique(needed, return_index=True, return_inverse=True)
            twins[filled, uppers] = uppers[first][kind]
        return twins


def space_of(rules: RulesLike = None) -> Space:
    return _space(Rules.named(rules))


_space = functools.lru_cache(maxsize=8)(Space)
