"""The network for the chance of winning, and the policy that looks ahead on it.

From the two cards' solo states the network gives a curve: the mover's chance of winning as a
function of the lead, which is a mixture of logistic steps. So the chance always rises with the
lead, and one pass serves every outcome that leads to the same state. The last round is exact.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.exact.last_turn import last_turn_table
from yatzy_agents.graphs.policy import Judgement, perceptron
from yatzy_agents.graphs.reading import Cards, Reading, columns, take
from yatzy_agents.graphs.solved import WithMoments
from yatzy_agents.graphs.turn import ILLEGAL, State, shortfall, with_ties
from yatzy_env.rules import RulesLike
from yatzy_env.rules.transition import outcome

#: The rarest win in the last round, 1 in 7776, still outweighs a whole box.
POINTS_PER_WIN = 1e6
_WIN_TIE = 2e-6
#: The network's estimates this close to 0 or 1 count as decided, so that points decide instead.
_DECIDED = 5e-4
_CARD_FIGURES = 8  # beside its open boxes
_LOGISTIC_SLOPE = 1.7  # makes a logistic curve close to the normal one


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


class WinPolicy(WithMoments):
    unit = "expected final total, less 1,000,000 times the chance of winning given up"
    plays_to_win = True

    def __init__(self, layers: Sequence[int], steps: int, rules: RulesLike = None) -> None:
        super().__init__(rules)
        card_inputs = self.rules.n_boxes + _CARD_FIGURES
        self.from_mover = nn.Linear(card_inputs, layers[0])
        self.from_waiter = nn.Linear(card_inputs + 2, layers[0], bias=False)
        self.body = perceptron(layers[0], layers[1:]).insert(0, nn.SiLU(inplace=True))
        self.head = nn.Linear(layers[-1], 3 * steps)
        with torch.no_grad():
            self.head.weight *= 0.1
            self.head.bias.copy_(torch.cat([torch.zeros(2 * steps), torch.linspace(-1, 1, steps)]))
            self.head.bias[steps : 2 * steps] = 0.3
        row, chances, self.lowest_lead = last_turn_table(self.rules)
        self.n_leads = chances.shape[1]
        game_over = (outcome(self.lowest_lead + np.arange(self.n_leads)) + 1) / 2
        self.add_tables(
            last_row=np.append(row.ravel(), len(chances)),
            last_chances=np.vstack([chances, game_over]).ravel(),
            box_numbers=np.arange(self.rules.n_boxes, dtype=np.float32),
        )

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
        slope = shape[:, steps : 2 * steps].clamp(max=6).exp() * _LOGISTIC_SLOPE / spread[:, None]
        middle = shape[:, 2 * steps :] * spread[:, None] + (waiter_mean - mover_mean)[:, None]
        return Curves(weight / weight.sum(1, keepdim=True), slope, middle)

    def _last_turn(self, mover: Cards, lead: Tensor) -> Tensor:
        """The exact chance of a mover who has one box left, or none."""
        box = (mover.open * self.box_numbers).sum(1).long()
        entry = (box * 2 + mover.armed) * (self.rules.upper_goal + 1) + mover.upper
        row = take(
            self.last_row,
            torch.where(mover.round == self.rules.n_boxes - 1, entry, len(self.last_row) - 1),
        )
        column = (lead - self.lowest_lead).clamp(0, self.n_leads - 1).long()
        return take(self.last_chances, row[:, None, None] * self.n_leads + column)

    def outcome_wins(
        self, reading: Reading, gains: Tensor, after: State, lead: Tensor, decided: float = 0
    ) -> Tensor:
        """[n, leads, outcomes]: the chance of winning after each outcome, from leads [n, leads]."""
        behind = -(lead[:, :, None] + gains[:, None])
        curves = Curves(*map(self.outcomes.spread, self.curves(one_each(reading.other), after)))
        estimate = ((curves.at(behind) - decided) / (1 - 2 * decided)).clamp(0, 1)
        last_round = (reading.own.round == self.rules.n_boxes - 1)[:, None, None]
        return 1 - torch.where(last_round, self._last_turn(reading.other, behind), estimate)

    def judge(self, reading: Reading) -> Judgement:
        legal, gains = self.outcomes(reading.own, self.reader)
        after = self.outcomes.successors(reading.own)
        totals = self.totals(reading, legal, gains, after)
        lead = (reading.own.total - reading.other.total).float()[:, None]
        outcomes = self.outcome_wins(reading, gains, after, lead, _DECIDED)[:, 0]
        wins = self.look_ahead(torch.where(legal, outcomes, ILLEGAL), reading).clamp(0, 1)
        wins = wins * ~reading.solo[:, None]
        _, given_up = shortfall(wins, reading.mask, _WIN_TIE)
        preferences = with_ties(totals - POINTS_PER_WIN * given_up, reading.mask)
        return Judgement(preferences, with_ties(totals, reading.mask), wins)

    def win_chances(self, rows: np.ndarray) -> np.ndarray:
        return self.in_batches(lambda batch: self.judge(self.reader(batch)).win_chance, rows)
