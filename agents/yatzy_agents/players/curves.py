"""The network of `graphs.curves`, run from a robot's weights on the legal outcomes alone.

It sees whether a card is `armed` even under rules that give nothing for it, whose states leave
that out. There, an armed card's state is *marked* by adding `n_states`, which `unpack` reads right.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from yatzy_agents.exact import win_constants as constants
from yatzy_agents.exact.dense import Layer, Perceptron, silu
from yatzy_agents.exact.states import (
    NOWHERE,
    DuelTurns,
    Space,
    count_open,
    read_duel_turns,
    unpack,
    with_dice_rolled,
)
from yatzy_env.compiled import kernel
from yatzy_env.rules import transition
from yatzy_env.rules.rows import read_turns
from yatzy_env.rules.tables import Floats, Integers

#: For marked states: the mean and spread of the points to come, and two figures of their shape.
Figures = Callable[[np.ndarray], tuple[Any, Any, Any, Any]]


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


def marked_turns(space: Space, rows: np.ndarray) -> DuelTurns:
    """As `read_duel_turns`, with marked states."""
    turns = read_duel_turns(rows, space.rules)
    if not space.rules.yatzy_bonus:
        for states, is_other in ((turns.own, False), (turns.other, True)):
            states += (
                read_turns(with_dice_rolled(rows), space.rules, opponent=is_other).armed
                * space.n_states
            )
    return turns


def marked_steps(space: Space, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `Space.steps`, from marked states to marked ones."""
    rules, (gains, nexts) = space.rules, space.steps(states)
    if not rules.yatzy_bonus:
        face, bit = space.outcomes["face"], 1 << space.outcomes["box"].astype(np.int64)
        armed = transition.after(rules, *unpack(rules, states[:, None]), face, bit, 0)[2]
        nexts += armed * space.n_states * (nexts != NOWHERE)
    return gains, nexts


class CurveNetwork:
    """`layers` names those with a bias, of which the first is `from_mover`."""

    def __init__(
        self, space: Space, weights: Mapping[str, np.ndarray], layers: Sequence[str]
    ) -> None:
        self.rules = space.rules
        filled = np.arange(space.n_filled)[:, None] >> np.arange(self.rules.n_boxes) & 1
        self._open_boxes = (1 - 2 * filled).astype(np.int8)
        self._from_waiter = Layer(weights["from_waiter.weight"].T)
        self._from_mover, self._body = (
            Perceptron(weights, layers[:1]),
            Perceptron(weights, layers[1:]),
        )

    def _described(self, figures: Figures, states: np.ndarray) -> tuple[Any, Any, Any]:
        rules, (mean, spread, skew, bonus) = self.rules, figures(states)
        filled, upper, armed = unpack(rules, states)
        inputs = np.empty((len(states), self._from_waiter.inputs), np.float32)
        inputs[:, : rules.n_boxes] = self._open_boxes[filled]
        inputs[:, rules.n_boxes : -2].T[:] = (
            mean / 64 - 2,
            spread / 16 - 2,
            np.log(spread + 2) * 2 - 6,
            skew - 1,
            bonus * 4 - 2,
            upper / rules.upper_goal * 2 - 1,
            upper >= rules.upper_goal,
            armed * 2,
        )
        return inputs, mean, spread

    def wins(self, figures: Figures, nexts: Any, other: Any, turns: Any, leads: Any) -> np.ndarray:
        """The chance of winning after some outcomes, from their next states, their ascending
        `turns` and their leads. `other` [turn] holds the opponent's states."""
        firsts, pair_of = np.empty((2, len(nexts)), np.int64)
        firsts = firsts[: _number_pairs(turns, nexts, firsts, pair_of)]
        turn, waiter = turns[firsts], nexts[firsts]
        movers, mover_mean, mover_spread = self._described(figures, other)
        inputs, mean, own_spread = self._described(figures, waiter)
        mover_mean, mover_spread = mover_mean[turn], mover_spread[turn]
        spread = np.sqrt(mover_spread**2 + own_spread**2 + 4)
        inputs[:, -2] = count_open(self.rules, other[turn]) > count_open(self.rules, waiter)
        inputs[:, -1] = (mover_spread - own_spread) / spread * 3
        hidden = self._from_waiter(inputs)
        hidden += self._from_mover(movers[:, :-2])[turn]
        weight, slope, middle = np.split(self._body(silu(hidden)), 3, 1)
        weight, out = np.exp(weight.clip(-20, 20)), np.empty(len(nexts))
        steps = (
            weight / weight.sum(1, keepdims=True),
            np.exp(slope.clip(max=6)) * constants.LOGISTIC_SLOPE / spread[:, None],
            middle * spread[:, None] + (mean - mover_mean)[:, None],
        )
        _curves_at(np.array(steps), pair_of, -leads, out)
        return 1 - ((out - constants.DECIDED) / (1 - 2 * constants.DECIDED)).clip(0, 1)
