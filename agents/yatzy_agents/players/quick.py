"""Picks the moves of a winning robot's file several times as fast as the file itself.

The graph looks ahead anew for each of a turn's decisions. This values a turn's outcomes once, and
keeps them. Where rounding could pick another move than the graph's, it leaves the row to that.
"""

import functools
import threading
from collections import OrderedDict
from typing import Any

import numpy as np

from yatzy_agents.exact import lookahead
from yatzy_agents.exact import win_design as design
from yatzy_agents.exact.states import pack, space_of
from yatzy_agents.players.graph_parts import graph_parts
from yatzy_agents.players.habits import CODES, HABITS, lure_table, prized_table
from yatzy_agents.players.quick_wins import QuickWins
from yatzy_agents.players.strengths import (
    CHAMPION,
    Ladder,
    chances_on_rungs,
    digest_of_habits,
    mixed,
)
from yatzy_env import Rules, action_masks
from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine.sampling import draw_actions
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.dice import ALIKE_FACE, N_ROLLS, REROLLS
from yatzy_env.rules.rows import BEFORE_ROLL, read_turns
from yatzy_env.rules.rule_set import ROLLS_LEFT
from yatzy_env.rules.tables import Floats, Integers

UNSURE = -1  # in place of an action
_AT_ONCE = 64  # turns, whose hidden layers then stay in the processor's cache
_MOST_KEPT = 8192  # turns, of 3 KB each
#: More than the graph's float32 differs from this.
_WIN_ROUNDING, _POINTS_ROUNDING, _DRAW_ROUNDING = 1.5e-6, 2e-4, 5e-4


@inlined
def _choice(points: Floats, wins: Floats, mask: Any, lean: int) -> int:
    """The graph's choice, if rounding moved every gap as far as it can one way."""
    most_wins = most = -np.inf
    for action in range(len(mask)):
        if mask[action]:
            most_wins = max(most_wins, wins[action])
    for choosing in (False, True):
        for action in range(len(mask)):
            gap = most_wins - wins[action]
            gap += lean * _WIN_ROUNDING * (gap > 1e-12)
            worth = points[action] - design.POINTS_PER_WIN * gap * (gap > design.WIN_TIE)
            if mask[action] and not choosing:
                most = max(most, worth)
            elif mask[action] and most - worth <= design.POINTS_TIE - lean * _POINTS_ROUNDING:
                return action
    return UNSURE


@kernel
def _choose(points: Floats, wins: Floats, masks: Any, out: Integers) -> None:
    for i in range(len(out)):
        one_way = _choice(points[i], wins[i], masks[i], 1)
        out[i] = one_way if one_way == _choice(points[i], wins[i], masks[i], -1) else UNSURE


class QuickRobot:
    def __init__(
        self, data: bytes, facts: dict[str, Any], ladder: Ladder | None, rules: Rules
    ) -> None:
        self.rules, self._ladder = rules, ladder
        self._judge = QuickWins(space_of(rules), graph_parts(data), facts)
        self._kept: OrderedDict[tuple[int, ...], np.ndarray] = OrderedDict()
        self._lock = threading.Lock()

    def win_chances(self, rows: np.ndarray) -> np.ndarray:
        plain = rows.copy()
        plain[rows[:, ROLLS_LEFT] == BEFORE_ROLL, ROLLS_LEFT] = REROLLS
        (wins,) = self._looked_ahead(plain, rows[:, ROLLS_LEFT], (1,))
        is_shown = action_masks(plain, self.rules) & (rows[:, -1:] != OPEN)
        return (wins.clip(0, 1) * is_shown).astype(np.float32)

    def _best_actions(self, rows: np.ndarray) -> np.ndarray:
        """The champion's, or UNSURE."""
        points, wins = self._looked_ahead(rows, rows[:, ROLLS_LEFT], (0, 1))
        wins = wins.clip(0, 1) * (rows[:, -1:] != OPEN)
        _choose(points, wins, action_masks(rows, self.rules), out := np.empty(len(rows), np.int64))
        return out

    def actions(self, rows: np.ndarray, places: np.ndarray, seeds: Any) -> np.ndarray:
        """Those at each row's place on the ladder, or UNSURE."""
        if (is_champion := places == CHAMPION).all():
            return self._best_actions(rows)
        out, weaker = np.full(len(rows), UNSURE), ~is_champion
        if is_champion.any():
            out[is_champion] = self._best_actions(rows[is_champion])
        if self._rungs:
            own = seeds[weaker] if np.ndim(seeds) else seeds
            out[weaker] = self._weaker_actions(rows[weaker], places[weaker], own)
        return out

    @functools.cached_property
    def _rungs(self) -> tuple[np.ndarray, ...]:
        """The ladder's widths and odds, if its habits are the ones known here."""
        if self._ladder is None or self._ladder.habits != digest_of_habits(self.rules):
            return ()
        return np.array(self._ladder.widths)[:, None], np.array(self._ladder.odds)

    def _weaker_actions(self, rows: np.ndarray, places: np.ndarray, seeds: Any) -> np.ndarray:
        """As `graphs.ladder.Rungs`, to which it leaves five alike and the prized boxes."""
        rules, now, masks = self.rules, read_turns(rows, self.rules), action_masks(rows, self.rules)
        states, turn = np.unique(pack(rules, now.filled, now.upper, now.armed), return_inverse=True)
        (outcomes,) = self._judge.outcomes(states, states, states, wins=False)
        points = _in_turns(outcomes, now.roll, now.rolls_left, turn, rules)
        _choose(points, np.zeros_like(points), masks, best := np.empty(len(rows), np.int64))
        loss = np.where(masks, points.max(1, keepdims=True) - points, 0)
        boxes, one_hot = masks[:, FIRST_SCORE:], np.eye(rules.n_actions + 1, rules.n_actions)
        lures = lure_table(rules)[now.rolls_left.astype(int) * N_ROLLS + now.roll]
        moves = (lures.reshape(len(rows), len(HABITS), -1) * boxes[:, None]).max(2) % CODES - 1
        on_rungs = chances_on_rungs(one_hot[moves], one_hot[best.clip(0)], loss, *self._rungs)
        chances = mixed(on_rungs, places)
        margin = np.full((len(rows), 1), _DRAW_ROUNDING)
        early = draw_actions(np.hstack([chances, margin]), rows, seeds, rules)
        late = draw_actions(np.hstack([margin, chances]), rows, seeds, rules) - 1
        is_bound = (prized_table(rules)[now.roll] & boxes).any(1) | (ALIKE_FACE[now.roll] > 0)
        return np.where((early == late) & (best != UNSURE) & ~is_bound, early, UNSURE)

    def _looked_ahead(self, rows: np.ndarray, rolls_left: Any, which: tuple[int, ...]) -> list[Any]:
        """Each action's points to come (0) or chance of winning (1): [n, actions] each."""
        rules = self.rules
        own, other = read_turns(rows, rules), read_turns(rows, rules, opponent=True)
        states = (pack(rules, card.filled, card.upper, card.armed) for card in (own, other))
        is_solo = rows[:, -1] == OPEN
        keys = np.column_stack([*states, own.total - other.total])
        keys[is_solo, 1], keys[is_solo, 2] = keys[is_solo, 0], 0
        places: dict[tuple[int, ...], int] = {}
        turn = np.array([places.setdefault(key, len(places)) for key in map(tuple, keys.tolist())])
        found = np.concatenate(self._outcomes(list(places)))
        return [_in_turns(found, own.roll, rolls_left, 2 * turn + part, rules) for part in which]

    def _outcomes(self, keys: list[tuple[int, ...]]) -> list[Any]:
        """For each turn, `QuickWins.outcomes` [2, outcomes]. The oldest are forgotten."""
        with self._lock:
            found: dict[Any, Any] = {key: self._kept.get(key) for key in keys}
        new = [key for key, each in found.items() if each is None]
        for first in range(0, len(new), _AT_ONCE):
            own, other, lead = np.array(part := new[first : first + _AT_ONCE]).T.copy()
            outcomes = self._judge.outcomes(own, other, lead, wins=True)
            found.update(zip(part, outcomes.swapaxes(0, 1).copy(), strict=True))
        with self._lock:
            self._kept.update((key, found[key]) for key in new)
            while len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return list(found.values())


def _in_turns(outcomes: Any, roll: Any, rolls_left: Any, turn: Any, rules: Rules) -> np.ndarray:
    """As `lookahead.action_values`, which is fastest with those of equal rolls left together."""
    order = np.argsort(rolls_left)
    out = np.empty((len(turn), rules.n_actions))
    out[order] = lookahead.action_values(
        outcomes[turn[order]], roll[order], rolls_left[order], rules=rules
    )
    return out
