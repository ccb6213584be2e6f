"""The network for the chance of winning.

From the two cards' solo states it gives a curve: the mover's chance of winning as a function of
the lead, which is a mixture of logistic steps. So the chance always rises with the lead, and one
pass serves every outcome that leads to the same state.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from yatzy_agents.exact.win_constants import LOGISTIC_SLOPE, POINTS_PER_WIN, WIN_TIE
from yatzy_agents.graphs.policy import Policy, perceptron
from yatzy_agents.graphs.reading import Cards, columns
from yatzy_agents.graphs.turn import State, shortfall, with_ties
from yatzy_agents.graphs.value import layers_of

_CARD_FIGURES = 8  # beside its open boxes


class Curves(NamedTuple):
    """Three tensors [n, steps, m], for m pairs of states in each row."""

    weight: Tensor
    slope: Tensor  # per point
    middle: Tensor  # in points of lead

    def at(self, lead: Tensor) -> Tensor:
        """[n, leads, m], for the mover's leads [n, leads, m]."""
        steps = torch.sigmoid((lead[:, :, None] - self.middle[:, None]) * self.slope[:, None])
        return (steps * self.weight[:, None]).sum(2)


def one_each(card: Cards) -> State:
    """The states of cards, as [n, 1]."""
    return State(card.open[:, None], card.filled[:, None], card.upper[:, None], card.armed[:, None])


def for_the_win(totals: Tensor, wins: Tensor, mask: Tensor) -> Tensor:
    """Preferences in which points decide only among moves with an equal chance of winning."""
    return with_ties(totals - POINTS_PER_WIN * shortfall(wins, mask, WIN_TIE)[1], mask)


class CurvePolicy(Policy):
    """A subclass calls `add_curve_layers`, and has `outcomes` and a method `figures(state)`: the
    mean and spread of the points to come, and two more figures of their shape."""

    unit = "expected final total, less 1,000,000 times the chance of winning given up"
    plays_to_win = True

    def add_curve_layers(self, layers: Sequence[int], steps: int) -> None:
        card_inputs = self.rules.n_boxes + _CARD_FIGURES
        self.from_mover = nn.Linear(card_inputs, layers[0])
        self.from_waiter = nn.Linear(card_inputs + 2, layers[0], bias=False)
        self.body = perceptron(layers[0], layers[1:]).insert(0, nn.SiLU(inplace=True))
        self.head = nn.Linear(layers[-1], 3 * steps)
        with torch.no_grad():
            self.head.weight *= 0.1
            self.head.bias.copy_(torch.cat([torch.zeros(2 * steps), torch.linspace(-1, 1, steps)]))
            self.head.bias[steps : 2 * steps] = 0.3

    def curve_layers(self) -> list[str]:
        """Their names, as `players.curves` takes them."""
        return ["from_mover", *layers_of(self.body, "body"), "head"]

    def _describe(self, state: State) -> tuple[Tensor, Tensor, Tensor]:
        mean, spread, skew, bonus = self.figures(state)
        figures = columns(
            mean / 64 - 2,
            spread / 16 - 2,
            torch.log(spread + 2) * 2 - 6,
            skew - 1,
            bonus * 4 - 2,
            state.upper.float() / self.rules.upper_goal * 2 - 1,
            state.upper >= self.rules.upper_goal,
            state.armed * 2,
        )
        return torch.cat([state.open * 2 - 1, figures], -1), mean, spread

    def curves(self, mover: State, waiter: State) -> Curves:
        """For a mover [n, 1] who is about to roll, against each waiting card [n, m]."""
        mover_inputs, mover_mean, mover_spread = self._describe(mover)
        waiter_inputs, waiter_mean, waiter_spread = self._describe(waiter)
        spread = torch.sqrt(mover_spread * mover_spread + waiter_spread * waiter_spread + 4)
        second_seat = mover.open.sum(-1) > waiter.open.sum(-1)
        both = columns(second_seat, (mover_spread - waiter_spread) / spread * 3)
        hidden = self.from_mover(mover_inputs) + self.from_waiter(
            torch.cat([waiter_inputs, both], -1)
        )
        shape = self.head(self.body(hidden)).transpose(1, 2)
        steps = self.head.out_features // 3
        weight = shape[:, :steps].clamp(-20, 20).exp()
        slope = shape[:, steps : 2 * steps].clamp(max=6).exp() * LOGISTIC_SLOPE / spread[:, None]
        middle = shape[:, 2 * steps :] * spread[:, None] + (waiter_mean - mover_mean)[:, None]
        return Curves(weight / weight.sum(1, keepdim=True), slope, middle)

    def replies(self, other: Cards, after: State, behind: Tensor, decided: float) -> Tensor:
        """[n, leads, outcomes]: the opponent's chance after each outcome, so far `behind`."""
        curves = Curves(*map(self.outcomes.spread, self.curves(one_each(other), after)))
        return ((curves.at(behind) - decided) / (1 - 2 * decided)).clamp(0, 1)
