"""The winning robot's chance after each outcome of a turn, from its file's tables and weights.

It computes what `graphs.win.WinPolicy` defines, and skips what a fixed graph cannot: the filled
boxes, the network in the last rounds, and the late tables before them.
"""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from yatzy_agents.exact import lookahead
from yatzy_agents.exact import win_constants as constants
from yatzy_agents.exact.dense import names_of
from yatzy_agents.exact.late_tables import LATE_BOXES, SURE, WIDTH, LateTables
from yatzy_agents.exact.packing import entries
from yatzy_agents.exact.solver import Solution
from yatzy_agents.exact.states import NOWHERE, Space, count_open, unpack
from yatzy_agents.players.curves import CurveNetwork, marked_steps
from yatzy_env.compiled import kernel
from yatzy_env.engine.simd import stack
from yatzy_env.rules.tables import Floats, Integers

_TABLES = (
    *("start", "rank", "mean", "spread", "skew", "bonus", "last_row", "last_chances"),
    *(f"late.{name}" for name in LateTables._fields),
)


@kernel
def _late_wins(
    tables: LateTables, own: Integers, other: Integers, leads: Integers, out: Floats
) -> None:
    """One entry an outcome, in which those of a turn follow each other."""
    chances, known = stack(np.float64, 1, WIDTH)[0], -1
    for i in range(len(out)):
        roots = tables.to_come[tables.come_start[other[i]] : tables.come_start[other[i] + 1]]
        if other[i] != known:
            known, total = other[i], 0.0
            for points in range(len(roots)):
                chances[points] = np.float64(roots[points]) ** 2
                total += chances[points]
            for points in range(len(roots)):
                chances[points] /= total * SURE
        curve = tables.wins[tables.win_start[own[i]] : tables.win_start[own[i] + 1]]
        place, win = leads[i] - tables.win_low[own[i]], 0.0
        for points in range(min(len(roots), place)):
            win += chances[points] * curve[min(place - points, len(curve) - 1)]
        out[i] = win


class WinChances:
    """`weights` go by their names in the policy, and `facts` are from `WinPolicy.metadata`."""

    def __init__(
        self, space: Space, weights: Mapping[str, np.ndarray], facts: dict[str, Any]
    ) -> None:
        self.space, self.rules, self._facts = space, space.rules, facts
        self._tables = {name: weights[name].ravel() for name in _TABLES}
        self._late = LateTables(*(self._tables[f"late.{name}"] for name in LateTables._fields))
        self._rank = weights["rank"].reshape(-1, space.n_uppers)
        self._curves = CurveNetwork(space, weights, facts["layers"])

    @staticmethod
    def needs(facts: dict[str, Any]) -> set[str]:
        """The names of the weights that it reads."""
        return {*_TABLES, "from_waiter.weight", *names_of(facts["layers"])}

    def entries(self, states: np.ndarray) -> np.ndarray:
        return entries(self.space, self._tables["start"], self._rank, states % self.space.n_states)

    @functools.cached_property
    def cards(self) -> Solution:
        """The points to come from every state."""
        by_block = self._rank[np.arange(self.space.n_blocks) & self.rules.upper_boxes]
        places = (self._tables["start"][:, None] + by_block).ravel()
        return Solution(self._tables["mean"].take(places, mode="clip").astype(float), self.rules)

    def points(self, states: np.ndarray) -> np.ndarray:
        """float64 [n, outcomes]: the points to come, or minus infinity where illegal."""
        return self._points(*self.space.steps(states))

    def _points(self, gains: np.ndarray, nexts: np.ndarray) -> np.ndarray:
        out, is_legal = np.full(gains.shape, -np.inf), nexts != NOWHERE
        out[is_legal] = gains[is_legal] + self._tables["mean"][self.entries(nexts[is_legal])]
        return out

    def outcomes(self, own: np.ndarray, other: np.ndarray, lead: np.ndarray) -> np.ndarray:
        """float64 [n, 2, outcomes] for n turns: their `points`, and the chances of winning."""
        gains, nexts = marked_steps(self.space, own)
        out = np.full((len(own), 2, len(self.space.outcomes)), -np.inf)
        out[:, 0] = self._points(gains, nexts)
        turn, outcome = np.nonzero(is_legal := nexts != NOWHERE)
        gains, nexts, to_play = gains[is_legal], nexts[is_legal], count_open(self.rules, own)[turn]
        for judge, chosen in (
            (functools.partial(self._curves.wins, self._figures), to_play > LATE_BOXES),
            (self._by_late_tables, (to_play <= LATE_BOXES) & (to_play > 1)),
            (self._in_last_round, to_play == 1),
        ):
            if len(turns := turn[chosen]):
                leads = lead[turns] + gains[chosen]
                out[turns, 1, outcome[chosen]] = judge(nexts[chosen], other, turns, leads)
        return out

    def _by_late_tables(self, nexts: Any, other: Any, turns: Any, leads: Any) -> np.ndarray:
        out = np.empty(len(nexts))
        _late_wins(self._late, self.entries(nexts), self.entries(other)[turns], leads, out)
        return out

    def _in_last_round(self, nexts: Any, other: Any, turns: Any, leads: Any) -> np.ndarray:
        rules, rows, n_leads = self.rules, self._tables["last_row"], self._facts["n_leads"]
        filled, upper, armed = unpack(rules, other[turns])
        box = np.bitwise_count((rules.all_boxes - filled - 1).clip(min=0)).astype(np.int64)
        entry = (box * 2 + armed) * self.space.n_uppers + upper
        row = rows[np.where(filled == rules.all_boxes, -1, entry)]
        column = (-leads - self._facts["lowest_lead"]).clip(0, n_leads - 1)
        return 1 - self._tables["last_chances"][row * n_leads + column].astype(np.float64)

    def _figures(self, states: np.ndarray) -> tuple[Any, Any, Any, Any]:
        tables, entry = self._tables, self.entries(states)
        return (
            tables["mean"][entry],
            tables["spread"][entry] * np.float32(self._facts["spread_step"]),
            tables["skew"][entry] * constants.SKEW_STEP,
            tables["bonus"][entry] * constants.CHANCE_STEP,
        )

    def of_actions(self, outcomes: Any, turn: Any, roll: Any, rolls_left: Any) -> np.ndarray:
        """As `lookahead.action_values`, which is fastest with equal rolls left side by side."""
        order, out = np.argsort(rolls_left), np.empty((len(turn), self.rules.n_actions))
        out[order] = lookahead.action_values(
            outcomes[turn[order]], roll[order], rolls_left[order], rules=self.rules
        )
        return out
