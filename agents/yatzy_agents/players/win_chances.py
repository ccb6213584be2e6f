"""The winning robot's chance after each outcome of a turn, from its file's tables and weights.

It computes what `graphs.win.WinPolicy` defines, and skips what a fixed graph cannot: the filled
boxes, the network in the last rounds, and the late tables before them.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from yatzy_agents.exact import win_constants as constants
from yatzy_agents.exact.dense import Layer
from yatzy_agents.exact.late_tables import LATE_BOXES, SURE, WIDTH, LateTables
from yatzy_agents.exact.packing import entries
from yatzy_agents.exact.states import NOWHERE, Space, count_open, unpack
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


@kernel
def _curves_at(steps: Floats, pairs: Integers, leads: Integers, out: Floats) -> None:
    """`steps` [3, pair, step] holds the weights, slopes and middles of logistic steps."""
    for i in range(len(out)):
        pair, chance = pairs[i], np.float32(0)
        for step in range(steps.shape[2]):
            rise = (np.float32(leads[i]) - steps[2, pair, step]) * steps[1, pair, step]
            chance += steps[0, pair, step] / (np.float32(1) + math.exp(-rise))
        out[i] = chance


@kernel
def _number_pairs(turns: Integers, nexts: Integers, firsts: Integers, pair_of: Integers) -> int:
    """Number the distinct pairs of ascending `turns` and `nexts`. Returns how many there are."""
    count = 0
    for i in range(len(turns)):
        pair = count - 1
        while pair >= 0 and turns[firsts[pair]] == turns[i] and nexts[firsts[pair]] != nexts[i]:
            pair -= 1
        if pair < 0 or turns[firsts[pair]] != turns[i]:
            pair, firsts[count] = count, i
            count += 1
        pair_of[i] = pair
    return count


def _silu(x: np.ndarray) -> np.ndarray:
    """In place, as x/2 (1 + tanh(x/2))."""
    x *= 0.5
    gate = np.tanh(x)
    gate += 1
    x *= gate
    return x


class WinChances:
    """`weights` go by their names in the policy, and `facts` are from `WinPolicy.metadata`."""

    def __init__(
        self, space: Space, weights: Mapping[str, np.ndarray], facts: dict[str, Any]
    ) -> None:
        self.space, self.rules, self._facts = space, space.rules, facts
        self._tables = {name: weights[name].ravel() for name in _TABLES}
        self._late = LateTables(*(self._tables[f"late.{name}"] for name in LateTables._fields))
        self._rank = weights["rank"].reshape(-1, space.n_uppers)
        filled = np.arange(space.n_filled)[:, None] >> np.arange(self.rules.n_boxes) & 1
        self._open_boxes = (1 - 2 * filled).astype(np.int8)
        self._from_waiter = Layer(weights["from_waiter.weight"].T)
        self._from_mover, *self._layers = (
            Layer(weights[f"{name}.weight"].T, weights[f"{name}.bias"]) for name in facts["layers"]
        )

    @staticmethod
    def needs(facts: dict[str, Any]) -> set[str]:
        """The names of the weights that it reads."""
        layers = (f"{name}.{part}" for name in facts["layers"] for part in ("weight", "bias"))
        return {*_TABLES, "from_waiter.weight", *layers}

    def entries(self, states: np.ndarray) -> np.ndarray:
        return entries(self.space, self._tables["start"], self._rank, states)

    def means(self) -> np.ndarray:
        """float64 [state]: the points to come."""
        by_block = self._rank[np.arange(self.space.n_blocks) & self.rules.upper_boxes]
        places = (self._tables["start"][:, None] + by_block).ravel()
        return self._tables["mean"].take(places, mode="clip").astype(np.float64)

    def points(self, states: np.ndarray) -> np.ndarray:
        """float64 [n, outcomes]: the points to come, or minus infinity where illegal."""
        return self._points(*self.space.steps(states))

    def _points(self, gains: np.ndarray, nexts: np.ndarray) -> np.ndarray:
        out, is_legal = np.full(gains.shape, -np.inf), nexts != NOWHERE
        out[is_legal] = gains[is_legal] + self._tables["mean"][self.entries(nexts[is_legal])]
        return out

    def outcomes(self, own: np.ndarray, other: np.ndarray, lead: np.ndarray) -> np.ndarray:
        """float64 [n, 2, outcomes] for n turns: their `points`, and the chances of winning."""
        gains, nexts = self.space.steps(own)
        out = np.full((len(own), 2, len(self.space.outcomes)), -np.inf)
        out[:, 0] = self._points(gains, nexts)
        turn, outcome = np.nonzero(is_legal := nexts != NOWHERE)
        gains, nexts, to_play = gains[is_legal], nexts[is_legal], count_open(self.rules, own)[turn]
        for judge, chosen in (
            (self._by_network, to_play > LATE_BOXES),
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

    def _described(self, states: np.ndarray) -> tuple[Any, Any, Any]:
        rules, tables, entry = self.rules, self._tables, self.entries(states)
        filled, upper, armed = unpack(rules, states)
        mean = tables["mean"][entry]
        spread = tables["spread"][entry] * np.float32(self._facts["spread_step"])
        inputs = np.empty((len(states), self._from_waiter.inputs), np.float32)
        inputs[:, : rules.n_boxes] = self._open_boxes[filled]
        inputs[:, rules.n_boxes : -2].T[:] = (
            mean / 64 - 2,
            spread / 16 - 2,
            np.log(spread + 2) * 2 - 6,
            tables["skew"][entry] * constants.SKEW_STEP - 1,
            tables["bonus"][entry] * constants.CHANCE_STEP * 4 - 2,
            upper / rules.upper_goal * 2 - 1,
            upper >= rules.upper_goal,
            armed * 2,
        )
        return inputs, mean, spread

    def _by_network(self, nexts: Any, other: Any, turns: Any, leads: Any) -> np.ndarray:
        firsts, pair_of = np.empty((2, len(nexts)), np.int64)
        firsts = firsts[: _number_pairs(turns, nexts, firsts, pair_of)]
        turn, waiter = turns[firsts], nexts[firsts]
        movers, mover_mean, mover_spread = self._described(other)
        inputs, mean, own_spread = self._described(waiter)
        mover_mean, mover_spread = mover_mean[turn], mover_spread[turn]
        spread = np.sqrt(mover_spread**2 + own_spread**2 + 4)
        inputs[:, -2] = count_open(self.rules, other[turn]) > count_open(self.rules, waiter)
        inputs[:, -1] = (mover_spread - own_spread) / spread * 3
        hidden = self._from_waiter(inputs)
        hidden += self._from_mover(movers[:, :-2])[turn]
        for layer in self._layers:
            hidden = layer(_silu(hidden))
        weight, slope, middle = np.split(hidden, 3, 1)
        weight, out = np.exp(weight.clip(-20, 20)), np.empty(len(nexts))
        steps = (
            weight / weight.sum(1, keepdims=True),
            np.exp(slope.clip(max=6)) * constants.LOGISTIC_SLOPE / spread[:, None],
            middle * spread[:, None] + (mean - mover_mean)[:, None],
        )
        _curves_at(np.array(steps), pair_of, -leads, out)
        return 1 - ((out - constants.DECIDED) / (1 - 2 * constants.DECIDED)).clip(0, 1)
