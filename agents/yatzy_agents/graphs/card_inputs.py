"""What a network that does not read the dice is told of the cards."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.observation import card_features
from yatzy_agents.graphs.policy import perceptron, small_linear
from yatzy_agents.graphs.reading import Cards, Tables, columns, take
from yatzy_env.rules import RulesLike
from yatzy_env.rules.dice import N_DICE

LAYERS = (128, 96)  # of the networks that value positions between turns
POINTS_PER_BOX = 16  # what a new one takes an open box to be worth
_LEAD_STEP, _MOST_LEAD = 2, 60  # in points
MOST_POINTS, _POINTS_STEP = 100, 3  # of a learned distribution


class CardInputs(Tables):
    """float32 [n, width]: a card but for its total, and how its chase of the upper bonus stands."""

    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.width = self.rules.n_boxes + 5 + 3 * self.rules.n_upper + 2
        self.add_tables(faces=np.array(self.rules.upper_faces, np.float32))

    def forward(self, card: Cards) -> Tensor:
        return torch.cat([card_features(card, self.rules)[:, :-1], *self._chase(card)], 1)

    def _chase(self, card: Cards) -> list[Tensor]:
        if not self.rules.n_upper:
            return [columns(card.pace, card.pace)]
        upper_open = card.open[:, : self.rules.n_upper]
        lacking = (self.rules.upper_goal - card.upper).float()[:, None]
        chasing = upper_open * (lacking > 0)
        per_face = lacking / (upper_open * self.faces).sum(1, keepdim=True).clamp(min=1)
        return [
            chasing * (per_face <= N_DICE),
            chasing * (card.pace[:, None] / self.faces / 2).clamp(-1.5, 1.5),
            chasing * (card.pace[:, None] >= self.faces),
            columns(card.pace >= 0),
            per_face.clamp(max=N_DICE + 1) / 2 - 1,
        ]


class Described(NamedTuple):
    """Some cards, with what was learned of their points to come. The first three are [n]."""

    mean: Tensor
    variance: Tensor
    n_open: Tensor
    above: Tensor  # [n, x + 1]: the chance of more than x points, for x from -1 up
    inputs: Tensor  # as `CardInputs` gives them

    def take(self, which: Tensor) -> "Described":
        return Described(*(take(each, which) for each in self))


def edge_and_spread(own: Described, other: Described, lead: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and the standard deviation of the lead at the game's end."""
    return lead + own.mean - other.mean, (own.variance + other.variance + 4).sqrt()


class LeadInputs(Tables):
    """Both cards, what was learned of their points to come, and the lead in steps."""

    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.card = CardInputs(self.rules)
        self.network = perceptron(self.card.width, LAYERS)
        self.network.append(small_linear(LAYERS[-1], 2 + MOST_POINTS))
        steps = np.arange(-_MOST_LEAD, _MOST_LEAD, _LEAD_STEP, dtype=np.float32)
        self.add_tables(steps=steps, points=np.arange(MOST_POINTS + 1))
        of_lead = 7 + len(steps) + len(range(0, MOST_POINTS, _POINTS_STEP))
        self.width = of_lead + 2 * (3 + self.card.width)

    def describe(self, card: Cards) -> Described:
        """The network corrects a bell curve. A finished card has no points to come."""
        inputs, count = self.card(card), card.open.sum(1)
        learned = self.network(inputs)
        mean = (count + learned[:, 0] * count.sqrt()) * POINTS_PER_BOX
        variance = count * (learned[:, 1] + 5).exp()
        bell = (mean[:, None] - self.points[:-1]) * (1.7 * (variance[:, None] + 1).rsqrt())
        above = (bell.detach() + 4 * learned[:, 2:]).sigmoid() * (count[:, None] > 0)
        return Described(mean, variance, count, nn.functional.pad(above, (1, 0), value=1), inputs)

    def beyond(self, card: Described, points: Tensor) -> Tensor:
        """The chance that a card gains more than these points [n, m]."""
        return card.above.gather(1, (points + 1).clamp(0, MOST_POINTS))

    def forward(self, own: Described, other: Described, lead: Tensor) -> Tensor:
        """float32 [n, width]. Late in a game, the first column is half the logit of the mover's
        chance, as the two distributions give it."""
        passed = self.beyond(other, lead[:, None] + self.points - 1)
        wins = 1 - (passed[:, 1:] + passed[:, :-1]) / 2  # if the mover gains 0, 1, and so on
        exactly, more = own.above[:, :-1] - own.above[:, 1:], own.above[:, -1]
        chance = ((exactly * wins).sum(1) + more * wins[:, -1]).clamp(0.002, 0.998)
        is_late = own.n_open <= 4  # earlier, most points to come are past the distributions' end
        edge, spread = edge_and_spread(own, other, lead)
        ahead = edge / spread
        sizes = (ahead.clamp(-3, 3), (2 * ahead).tanh(), (ahead / 3).tanh(), (edge / 32).tanh())
        parts = [
            columns((chance / (1 - chance)).log() / 2 * is_late, (chance * 4 - 2) * is_late),
            (wins[:, ::_POINTS_STEP] * 2 - 1) * is_late[:, None],
            columns(*sizes, own.n_open > other.n_open),
            ((lead[:, None] - self.steps) / _LEAD_STEP).clamp(0, 1) - 0.5,
        ]
        for card in (own, other):
            deviation = (card.variance + 1).sqrt()
            figures = (card.mean / 64 - 1.5, deviation / spread * 4 - 2.5, deviation / 16 - 2)
            parts += [columns(*figures), card.inputs]
        return torch.cat(parts, 1)
