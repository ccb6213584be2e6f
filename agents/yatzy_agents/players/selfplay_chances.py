"""What `graphs.selfplay.SelfPlayPolicy` defines, from the weights in its robot's file.

A turn's figures are its *worths*, as in `graphs.turn.LookAhead`, on the odds that it has counted.
"""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from yatzy_agents.exact.dense import Layer, Perceptron, names_of
from yatzy_agents.exact.lookahead import outcome_values
from yatzy_agents.exact.states import NOWHERE, Space, count_open, unpack
from yatzy_agents.players import card_values
from yatzy_agents.players.curves import CurveNetwork, marked_steps
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.dice import N_ROLLS
from yatzy_env.rules.transition import outcome

_LOOK_AHEAD = ("chances", "roll_outcomes", "within_fours", "roll_fours", "entry")
_SPREAD_OF_A_BOX = 12.0  # in points, roughly; the network corrects it


def pace_of(open_boxes: Any, par: Any, lacking: Any) -> Any:
    """An input of the network `shape`. Like `shape_of`, it takes NumPy arrays or torch tensors."""
    return ((open_boxes * par).sum(-1) - lacking).clip(-24, 24) / 12


def shape_of(out: Any, open_boxes: Any, exp: Any) -> tuple[Any, Any, Any]:
    """The spread of the points to come and two more figures, from that network's outputs."""
    spread = _SPREAD_OF_A_BOX * open_boxes.sum(-1) ** 0.5 * exp(out[..., 0].clip(-3, 2))
    return spread, out[..., 1] + 1, out[..., 2] / 4 + 0.5


class SelfPlayChances:
    """It serves a `WinPlayer` as `WinChances` does. `facts` are from `SelfPlayPolicy.metadata`."""

    def __init__(
        self, space: Space, weights: Mapping[str, np.ndarray], facts: dict[str, Any]
    ) -> None:
        self.space, self.rules, self._weights, self._facts = space, space.rules, weights, facts
        self._tables = {name: weights[f"solo.look_ahead.{name}"] for name in _LOOK_AHEAD}
        self._average = Layer(self._tables["chances"].T)
        self._shape = Perceptron(weights, facts["shape_layers"])
        self._curves = CurveNetwork(space, weights, facts["layers"])

    @staticmethod
    def needs(facts: dict[str, Any]) -> set[str]:
        """The names of the weights that it reads."""
        solo = ["par", "lacking", *names_of(facts["solo_layers"])]
        solo += [f"look_ahead.{name}" for name in _LOOK_AHEAD]
        own = ["from_waiter.weight", *names_of(facts["layers"] + facts["shape_layers"])]
        return {*own, *(f"solo.{name}" for name in solo)}

    @functools.cached_property
    def _to_come(self) -> np.ndarray:
        layers = self._facts["solo_layers"]
        return card_values.of_network(self._weights, layers, self.rules, "solo.").values

    def _figures(self, states: np.ndarray) -> tuple[Any, Any, Any, Any]:
        filled, upper, armed = unpack(self.rules, states)
        open_boxes = (~filled[:, None] >> np.arange(self.rules.n_boxes) & 1).astype(np.float32)
        lacking = self.rules.upper_goal - upper
        pace = pace_of(open_boxes, self._weights["solo.par"], lacking)
        out = self._shape(np.column_stack([open_boxes, pace, lacking <= 0, armed]))
        mean = self._to_come[states % self.space.n_states].astype(np.float32)
        return mean, *shape_of(out, open_boxes, np.exp)

    def _worths(self, outcomes: np.ndarray) -> np.ndarray:
        """From [n, outcomes]. Within, the turns are the inner axis, so that gathers copy rows."""
        tables, parts = self._tables, [outcomes.astype(np.float32)]
        scored = parts[0].T.take(tables["roll_outcomes"], 0).max(0)
        scored[scored == -np.inf] = 0  # on a finished card, so that no product is NaN
        parts.append(self._average(scored.T))
        fours = parts[1].T.take(tables["within_fours"], 0).max(0)
        rolls = np.maximum(scored, fours.take(tables["roll_fours"], 0).max(0))
        return np.hstack([*parts, self._average(rolls.T)])

    def points(self, states: np.ndarray) -> np.ndarray:
        """[n, worths]: the points to come."""
        return self._worths(outcome_values(self._to_come, states, self.rules))

    def outcomes(self, own: np.ndarray, other: np.ndarray, lead: np.ndarray) -> np.ndarray:
        """[n, 2, worths] for n turns: their `points`, and the chances of winning."""
        gains, nexts = marked_steps(self.space, own)
        leads, is_legal = lead[:, None] + gains, nexts != NOWHERE
        wins = np.where(is_legal, (outcome(leads) + 1) / 2, -np.inf)  # if the game then ends
        goes_on = is_legal & (count_open(self.rules, other) > 0)[:, None]
        if len(turns := goes_on.nonzero()[0]):
            wins[goes_on] = self._curves.wins(
                self._figures, nexts[goes_on], other, turns, leads[goes_on]
            )
        return np.stack([self.points(own), self._worths(wins)], 1)

    def of_actions(self, worths: Any, turn: Any, roll: Any, rolls_left: Any) -> np.ndarray:
        """float64 [n, actions], with minus infinity where illegal."""
        out = worths[turn[:, None], self._tables["entry"][rolls_left * N_ROLLS + roll]]
        out[rolls_left == 0, :FIRST_SCORE] = -np.inf
        return out.astype(np.float64)
