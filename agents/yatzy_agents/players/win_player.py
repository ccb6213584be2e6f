"""Plays a winning robot from the weights in its file, several times as fast as its graph.

The graph looks ahead anew for each of a turn's decisions. This values a turn's outcomes once, and
keeps them. A row's answer never depends on the other rows of its batch.
"""

import threading
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

import numpy as np

from yatzy_agents.exact.states import space_of, state_of, with_dice_rolled
from yatzy_agents.exact.win_constants import POINTS_PER_WIN, POINTS_TIE, WIN_TIE
from yatzy_agents.players.card_values import best_actions
from yatzy_agents.players.curves import marked_turns
from yatzy_agents.players.habits import Habits
from yatzy_agents.players.robot_file import POLICY
from yatzy_agents.players.selfplay_chances import SelfPlayChances
from yatzy_agents.players.strengths import Ladder, chances_on_rungs
from yatzy_agents.players.win_chances import WinChances
from yatzy_env import Rules, action_masks
from yatzy_env.compiled import kernel
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.rows import read_turns
from yatzy_env.rules.tables import Floats, Integers

_AT_ONCE = 64  # turns, whose hidden layers then stay in the processor's cache
_POINTS_AT_ONCE = 256  # turns, where only their points are valued
_MOST_KEPT = 8192  # turns, of 3 to 5 KB each
_POINTS, _WINS = 0, 1  # the parts of a judge's `outcomes`
#: By the `version` in a file's `quick`.
JUDGES: dict[Any, type[WinChances | SelfPlayChances]] = {
    1: WinChances,
    "selfplay-1": SelfPlayChances,
}


@kernel
def _choose(points: Floats, wins: Floats, masks: Any, out: Integers) -> None:
    """Each row's first best action by `graphs.curves.for_the_win`. `points` are overwritten."""
    for i in range(len(out)):
        worth, mask, most_wins, most = points[i], masks[i], -np.inf, -np.inf
        for action in range(len(mask)):
            if mask[action]:
                most_wins = max(most_wins, wins[i, action])
        for action in range(len(mask)):
            if mask[action]:
                gap = most_wins - wins[i, action]
                worth[action] -= POINTS_PER_WIN * gap * (gap > WIN_TIE)
                most = max(most, worth[action])
        for action in range(len(mask) - 1, -1, -1):
            if mask[action] and worth[action] >= most - POINTS_TIE:
                out[i] = action


class WinPlayer:
    """Gives what the graph's outputs `action`, `ladder` and `win_chance` give."""

    def __init__(
        self, weights: Mapping[str, np.ndarray], facts: dict[str, Any], ladder: Ladder, rules: Rules
    ) -> None:
        judge = JUDGES[facts["version"]]
        own = {name: weights[POLICY + name] for name in judge.needs(facts)}
        self.rules, self._judge = rules, judge(space_of(rules), own, facts)
        self._habits = Habits(weights["rungs.lures"], weights["rungs.prized"], rules)
        self._widths, self._odds = np.array(ladder.widths)[:, None], np.array(ladder.odds)
        self._kept: OrderedDict[tuple[int, ...], np.ndarray] = OrderedDict()
        self._lock = threading.Lock()

    @staticmethod
    def can_play(weights: Mapping[str, np.ndarray], facts: dict[str, Any]) -> bool:
        """Whether the file names all that it would read. Earlier exports merged equal tables."""
        own = (POLICY + name for name in JUDGES[facts["version"]].needs(facts))
        return {"rungs.lures", "rungs.prized", *own} <= weights.keys()

    def action(self, rows: np.ndarray) -> np.ndarray:
        out, is_solo = np.zeros(len(rows), np.int64), rows[:, -1] == OPEN
        if is_solo.any():
            out[is_solo] = best_actions(self._solo_values(rows[is_solo]))
        if len(duels := rows[~is_solo]):
            chosen = np.zeros(len(duels), np.int64)
            points, wins = self._looked_ahead(duels, _POINTS, _WINS)
            _choose(points, wins.clip(0, 1), action_masks(duels, self.rules), chosen)
            out[~is_solo] = chosen
        return out

    def _solo_values(self, rows: np.ndarray) -> np.ndarray:
        if isinstance(self._judge, WinChances):  # on the true odds, the solver's way is faster
            return self._judge.cards.action_values(rows)
        return self._points(rows)

    def _points(self, rows: np.ndarray) -> np.ndarray:
        """[n, actions]: the points to come."""
        now = read_turns(rows, self.rules)
        states, turn = np.unique(state_of(self.rules, now), return_inverse=True)
        parts = np.split(states, range(_POINTS_AT_ONCE, len(states), _POINTS_AT_ONCE))
        found = np.concatenate([self._judge.points(part) for part in parts])
        return self._judge.of_actions(found, turn, now.roll, now.rolls_left)

    def win_chance(self, rows: np.ndarray) -> np.ndarray:
        (wins,) = self._looked_ahead(rows, _WINS)
        is_shown = action_masks(with_dice_rolled(rows), self.rules) & (rows[:, -1:] != OPEN)
        return (wins.clip(0, 1) * is_shown).astype(np.float32)

    def ladder(self, rows: np.ndarray) -> np.ndarray:
        points = self._points(rows).clip(min=-POINTS_PER_WIN)  # finite, also on a finished card
        best = points.max(1, keepdims=True)
        solo = np.where(best - points > POINTS_TIE, points, best)
        return chances_on_rungs(*self._habits.choices(rows, solo), self._widths, self._odds)

    def _looked_ahead(self, rows: np.ndarray, *parts: int) -> list[np.ndarray]:
        """Each action's points to come, or its chance of winning: [n, actions] each."""
        roll, rolls_left, *cards = marked_turns(self._judge.space, rows)
        keys, is_solo = np.column_stack(cards), rows[:, -1] == OPEN
        keys[is_solo, 1], keys[is_solo, 2] = keys[is_solo, 0], 0
        places: dict[tuple[int, ...], int] = {}
        turn = np.array([places.setdefault(key, len(places)) for key in map(tuple, keys.tolist())])
        found = np.concatenate(self._outcomes(list(places)))
        return [self._judge.of_actions(found, 2 * turn + part, roll, rolls_left) for part in parts]

    def _outcomes(self, keys: list[tuple[int, ...]]) -> list[Any]:
        """For each turn, the judge's `outcomes`. The oldest are forgotten."""
        with self._lock:
            found: dict[Any, Any] = {key: self._kept.get(key) for key in keys}
        new = [key for key, each in found.items() if each is None]
        for first in range(0, len(new), _AT_ONCE):
            own, other, lead = np.array(part := new[first : first + _AT_ONCE]).T.copy()
            found.update(zip(part, self._judge.outcomes(own, other, lead), strict=True))
        with self._lock:
            self._kept.update((key, found[key]) for key in new)
            while len(self._kept) > _MOST_KEPT:
                self._kept.popitem(last=False)
        return list(found.values())
