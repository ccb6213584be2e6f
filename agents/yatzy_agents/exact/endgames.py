"""Solves two-player positions exactly, by backward induction over both cards and the lead.

Between turns, the mover's chance of winning is a curve over the lead, for each pair of solo states.
An endgame holds those curves for every pair that can follow one position.
"""

import functools
import threading
from typing import Any

import numpy as np

from yatzy_agents.exact import lookahead
from yatzy_agents.exact.states import NOWHERE, Space, count_open, read_duel_turns, space_of
from yatzy_agents.exact.win_by_lead import Curves, Turns, chance_at, one_turn_back, turns_from
from yatzy_env import Position
from yatzy_env.compiled import kernel
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.rows import as_rows, read_turns
from yatzy_env.rules.tables import Floats, Integers

MOST_PAIRS = 150_000  # of states; most positions with six boxes have fewer
BYTES_PER_PAIR = 4096  # about
QUICK_PAIRS = 1500  # for hints and reviews: a few tenths of a second at most
_MOST_QUICK_BOXES = 5  # with more, too few positions are small enough to be worth counting
_KEPT_BYTES = 128 * 2**20  # of solved endgames, beside the newest
_KEPT_ENDGAMES, _KEPT_TURNS = 64, 8192


@kernel
def _outcome_wins(
    gains: Integers, nexts: Integers, later: Curves, other: int, lead: int, out: Floats
) -> None:
    for k in range(len(out)):
        is_legal = nexts[k] != NOWHERE
        out[k] = 1 - chance_at(later, other, nexts[k], -lead - gains[k]) if is_legal else -np.inf


@functools.lru_cache(maxsize=2**15)
def _counts(space: Space, state: int) -> list[int]:
    """How many states a card can be in now, one turn on, and so on. It stops at very many."""
    states, counts = np.array([state]), [1]
    while len(counts) <= count_open(space.rules, state) and len(states) <= MOST_PAIRS // 30:
        counts.append(len(states := turns_from(space, states)[1]))
    return counts


def _pairs(space: Space, own: int, other: int) -> int:
    """How many pairs of states can follow. Past some millions it may be too few."""
    movers, waiters = _counts(space, own), _counts(space, other)
    return sum(a * b for side in (movers, movers[1:]) for a, b in zip(side, waiters, strict=False))


class Endgame:
    """Turn t is that of `states[t]`, while `states[t + 1]` waits, and leads to `states[t + 2]`."""

    def __init__(self, space: Space, own: int, other: int, most_pairs: int) -> None:
        if (pairs := _pairs(space, own, other)) > most_pairs:
            boxes = [count_open(space.rules, state) for state in (own, other)]
            raise YatzyError(
                f"with {boxes[0]} and {boxes[1]} boxes open, this position has at least {pairs:,} "
                f"pairs of states, and the limit is {most_pairs:,}: solve a later one, or use the "
                "estimates of `hint`"
            )
        self.space, self.states = space, [np.array([own]), np.array([other])]
        self.turns: list[Turns] = []
        for turn in range(sum(count_open(space.rules, state) for state in (own, other))):
            turns, later = turns_from(space, self.states[turn])
            self.turns.append(turns)
            self.states.append(later)
        self.curves = [Curves.at_the_end()]  # from the last turn back to the second
        for turns in self.turns[:0:-1]:
            self.curves.append(one_turn_back(space, turns, self.curves[-1]))
        self.size = sum(part.nbytes for each in (*self.curves, *self.turns) for part in each)

    def outcome_wins(self, own: int, other: int, lead: int) -> np.ndarray | None:
        """[outcomes], for a mover's and a waiting state. None if they are not of this endgame."""
        to_play = sum(count_open(self.space.rules, state) for state in (own, other))
        if (turn := len(self.turns) - to_play) < 0:
            return None
        places = [np.flatnonzero(self.states[turn + i] == x) for i, x in enumerate((own, other))]
        if not all(map(len, places)):
            return None
        (mover,), (waiter,) = places
        gains, nexts = (part[mover] for part in self.turns[turn])
        out = np.empty(len(gains))
        _outcome_wins(gains, nexts, self.curves[to_play - 1], waiter, lead, out)
        return out


_solved: list[Endgame] = []  # the newest first
_one_at_a_time = threading.Lock()


@functools.lru_cache(maxsize=_KEPT_TURNS)
def _turn(space: Space, own: int, other: int, lead: int, most_pairs: int) -> np.ndarray:
    with _one_at_a_time:
        for endgame in _solved:
            if (
                endgame.space is space
                and (wins := endgame.outcome_wins(own, other, lead)) is not None
            ):
                return wins
        while len(_solved) >= _KEPT_ENDGAMES or sum(each.size for each in _solved) > _KEPT_BYTES:
            _solved.pop()
        _solved.insert(0, Endgame(space, own, other, most_pairs))
        return _solved[0].outcome_wins(own, other, lead)  # type: ignore[return-value]


def forget() -> None:
    """Free the memory of all that was solved."""
    _turn.cache_clear()
    with _one_at_a_time:
        _solved.clear()


def is_within(rows: Any, boxes: int, rules: RulesLike = None) -> np.ndarray:
    """bool [n]: whether a row has an opponent, and its mover at most so many open boxes."""
    rules = Rules.named(rules)
    rows = as_rows(rows, rules)
    filled = np.bitwise_count(read_turns(rows, rules).filled)
    return (rows[:, -1] != OPEN) & (filled >= rules.n_boxes - boxes)


def pairs_to_come(rows: Any, rules: RulesLike = None) -> np.ndarray:
    """float [n]: the size of each two-player row's endgame, or infinity for an unreal card."""
    space = space_of(rules)
    _, _, own, other, _ = read_duel_turns(rows, space.rules)
    is_real = space.reachable[own] & space.reachable[other]
    both = zip(is_real, space.futures(own).tolist(), space.futures(other).tolist(), strict=True)
    return np.array([_pairs(space, *states) if real else np.inf for real, *states in both])


def is_quick(rows: Any, rules: RulesLike = None, pairs: int = QUICK_PAIRS) -> np.ndarray:
    """bool [n]: whether a row is a late one of two players, with at most so many pairs to come."""
    rules = Rules.named(rules)
    rows = as_rows(rows, rules)
    is_late = is_within(rows, _MOST_QUICK_BOXES, rules)
    is_late[is_late] = pairs_to_come(rows[is_late], rules) <= pairs
    return is_late


def exact_win_chances(
    rows: Any, rules: RulesLike = None, most_pairs: int = MOST_PAIRS
) -> np.ndarray:
    """float64 [n, actions]: the mover's chance of winning after each action, if both then play
    perfectly. A draw counts half, and an illegal action has minus infinity.

    A position with more than `most_pairs` pairs of states to come is refused.
    """
    space = space_of(rules)
    rules, rows = space.rules, as_rows(rows, space.rules)
    roll, rolls_left, own, other, lead = read_duel_turns(rows, rules)
    for index, row in enumerate(rows):
        try:
            if Position.from_row(row, rules).opponent is None:
                raise YatzyError("it is solo, and a chance of winning needs an opponent's card")
        except YatzyError as error:
            raise YatzyError(f"row {index}: {error}") from None
    turns = np.column_stack([space.futures(own), space.futures(other), lead])
    outcomes = np.empty((len(rows), len(space.outcomes)))
    for index, turn in enumerate(turns.tolist()):
        outcomes[index] = _turn(space, *turn, most_pairs)
    return lookahead.action_values(outcomes, roll, rolls_left, rules=rules)
