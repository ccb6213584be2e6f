"""What PPO learns of the positions between turns, before the dice are rolled.

Each learns from the ends of the turns that were played from it, as it values those itself.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.exact.states import unpack
from yatzy_agents.graphs.card_inputs import (
    LAYERS,
    MOST_POINTS,
    POINTS_PER_BOX,
    CardInputs,
    Described,
    LeadInputs,
    edge_and_spread,
)
from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.graphs.policy import perceptron, small_linear
from yatzy_agents.graphs.reading import Cards, Reader, Reading, take

_ROUND_SIZE = 256
_PER_POINT = 4e-5  # a point's worth in a duel, so that points decide once the game is decided
_LEAST_SCALE = 0.02  # of a duel's worths
_CLOSE = 0.7  # the spread of a close game's edge, as a share of that of its result


class Ends(NamedTuple):
    """How some turns ended: two arrays [n, repeats]."""

    gains: np.ndarray
    states: np.ndarray  # of the mover's card


class Valued(NamedTuple):
    worths: Tensor  # [n, repeats]: of each turn's end to its mover, less that of its beginning
    loss: Tensor


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and each key's place among them. Some come twice, so that there are few
    sizes: torch prepares a product of matrices anew for each."""
    distinct, places = np.unique(keys, return_inverse=True)
    return np.resize(distinct, len(distinct) + -len(distinct) % _ROUND_SIZE), places


def _distinct_cards(states: np.ndarray, reader: Reader) -> tuple[Cards, np.ndarray]:
    """A card for each distinct state, and each state's place among those."""
    distinct, places = _distinct(states)
    return reader.cards_of(*map(reader.bits.new_tensor, unpack(reader.rules, distinct))), places


class PointsToCome(nn.Module):
    """A solo card's worth, in points times `reward_scale`."""

    def __init__(self, policy: MovePolicy, reward_scale: float) -> None:
        super().__init__()
        self.card, self.reward_scale = CardInputs(policy.rules), reward_scale
        self.network = perceptron(self.card.width, LAYERS).append(small_linear(LAYERS[-1], 1))

    def worth(self, card: Cards) -> Tensor:
        """[n]. It is 0 for a finished card."""
        count, learned = card.open.sum(1), self.network(self.card(card))[:, 0]
        return (count + learned * count.sqrt()) * (POINTS_PER_BOX * self.reward_scale)

    def forward(self, reading: Reading, ends: Ends, reader: Reader) -> Valued:
        before = self.worth(reading.own)[:, None]
        with torch.no_grad():
            cards, places = _distinct_cards(ends.states, reader)
            after = take(self.worth(cards), reader.bits.new_tensor(places))
            after += before.new_tensor(ends.gains) * self.reward_scale
        return Valued(after - before.detach(), (after - before).mean(1).square().mean())


class WinChance(nn.Module):
    """A duel's worth to its mover, from -1 to 1.

    It also learns how far a turn moves that worth, and gives the worths in that unit. So a lopsided
    game teaches as much as a close one.
    """

    def __init__(self, policy: MovePolicy) -> None:
        super().__init__()
        self.lead = policy.inputs.lead if policy.kind == "lead" else LeadInputs(policy.rules)
        self.network = perceptron(self.lead.width, LAYERS).append(small_linear(LAYERS[-1], 2))

    def logit_and_scale(self, own: Described, other: Described, lead: Tensor) -> list[Tensor]:
        """The logit of the mover's chance, and the mean size of a turn's change in the worth."""
        edge, spread = edge_and_spread(own, other, lead)
        correction, log_scale = self.network(inputs := self.lead(own, other, lead)).unbind(1)
        # With few boxes left, the points to come are far from a bell curve.
        guess = torch.where(own.n_open <= 2, inputs[:, 0], (edge / spread).asinh())
        logit = 2 * guess + correction
        ten_points = (1 - (logit.detach() / 2).tanh().square()) * 10 / spread
        return [logit, ten_points * log_scale.exp() + _LEAST_SCALE]

    def forward(self, reading: Reading, ends: Ends, reader: Reader) -> Valued:
        own, lead = self.lead.describe(reading.own), reading.own.total - reading.other.total
        with torch.no_grad():
            other, known = self.lead.describe(reading.other), Described(*map(Tensor.detach, own))
            cards, places = _distinct_cards(ends.states, reader)
            following = self.lead.describe(cards)
            after = self._after(other, following, lead, ends.gains, places)
            mean, variance = (take(each, lead.new_tensor(places)) for each in following[:2])
            surprise = lead.new_tensor(ends.gains) + mean - known.mean[:, None]
            above = self._above(following, ends.gains, places)
        logit, scale = self.logit_and_scale(known, other, lead)
        worths = after - (logit.detach()[:, None] / 2).tanh() + _PER_POINT * surprise
        loss = (
            4 * nn.functional.binary_cross_entropy_with_logits(logit, (after.mean(1) + 1) / 2)
            + ((known.mean + surprise.mean(1) - own.mean) / 50).square().mean()
            # This one would raise for a NaN, which the others pass on to the learner's own check.
            + nn.functional.binary_cross_entropy(own.above[:, 1:].nan_to_num(), above) * 2
            + _size_loss(scale, worths.abs().mean(1) + _LEAST_SCALE)
            + _size_loss(own.variance + 1, (variance + surprise.square()).mean(1) + 1)
        )
        return Valued(worths / (4 * scale.detach()[:, None]), loss)

    def _above(self, cards: Described, gains: np.ndarray, places: np.ndarray) -> Tensor:
        """[n, x]: the mean over the repeats of the chance to gain more than x points in all."""
        padded = nn.functional.pad(cards.above[:, 1:], (MOST_POINTS, 0), value=1)
        starts = places * 2 * MOST_POINTS + (MOST_POINTS - gains).clip(min=0)
        shifted = padded.flatten().unfold(0, MOST_POINTS, 1)  # a row for each start
        return shifted[self.lead.points.new_tensor(starts)].mean(1).nan_to_num().clamp(0, 1)

    def _after(
        self, other: Described, cards: Described, lead: Tensor, gains: np.ndarray, places: Any
    ) -> Tensor:
        """[n, repeats]: the worth of each turn's end. The other seat is then to move, so the sign
        changes. Turns that end alike are valued once."""
        shape = (len(lead), gains.max() + 1, len(cards.mean))
        keys, alike = _distinct(
            np.ravel_multi_index((np.arange(len(lead))[:, None], gains, places), shape)
        )
        game, gain, place = map(lead.new_tensor, np.unravel_index(keys, shape))
        mover, its_lead = other.take(game), -lead[game] - gain
        logit, _ = self.logit_and_scale(mover, cards.take(place), its_lead)
        its_worth = torch.where(mover.n_open == 0, its_lead.sign(), (logit / 2).tanh())
        return -take(its_worth, lead.new_tensor(alike))

    @torch.no_grad()
    def with_close_leads(self, reading: Reading, share: float) -> Reading:
        """That share of the movers get another total, with which either player may win."""
        own, other = reading.own, reading.other
        describe = self.lead.describe
        edge, spread = edge_and_spread(describe(own), describe(other), own.total - other.total)
        change = (torch.randn_like(edge) * spread * _CLOSE - edge) * (torch.rand_like(edge) < share)
        return reading._replace(own=own._replace(total=own.total + change.round().long()))


def _size_loss(size: Tensor, seen: Tensor) -> Tensor:
    """It is least where a positive `size` is the mean of `seen`, and weighs all sizes alike."""
    return 0.1 * (seen / size + size.log()).mean()
