"""The torch twins of the environments' observations."""

import torch
from torch import Tensor

from yatzy_agents.graphs.reading import Cards, Reading, Tables, columns, take
from yatzy_env.engine import features, raw
from yatzy_env.rules import DEFAULT, Rules, RulesLike
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.dice import N_ROLLS


def card_features(card: Cards, rules: Rules = DEFAULT) -> Tensor:
    """float32 [n, boxes + 6]"""
    per_upper, per_pace, _, _, per_round, per_total = features.card_factors(rules).tolist()
    figures = columns(
        card.upper * per_upper,
        card.pace * per_pace,
        card.upper >= rules.upper_goal,
        card.armed,
        card.round * per_round,
        card.total * per_total,
    )
    return torch.cat([card.open, figures], 1)


def rival_card(reading: Reading) -> Cards:
    """In a solo row the player meets their own card."""
    solo, (own_open, *own), (other_open, *other) = reading.solo, reading.own, reading.other
    figures = (torch.where(solo, *pair) for pair in zip(own, other, strict=True))
    return Cards(torch.where(solo[:, None], own_open, other_open), *figures)


def _lead(own: Cards, other: Cards) -> Tensor:
    return (own.total - other.total) * float(features.PER_LEAD)


def rival_features(reading: Reading, rules: Rules = DEFAULT) -> Tensor:
    """float32 [n, boxes + 8]: what the duel adds."""
    own, other = reading.own, rival_card(reading)
    is_second = reading.other.round > own.round
    return torch.cat([card_features(other, rules), columns(_lead(own, other), is_second)], 1)


def row_features(reading: Reading, rules: Rules = DEFAULT) -> Tensor:
    """float32 [n, width]: the row itself, with no opponent where it is read as solo."""
    is_opponents = (
        torch.arange(rules.row_width, device=reading.rows.device) >= rules.opponent_column
    )
    return torch.where(reading.solo[:, None] & is_opponents, OPEN, reading.rows).float()


class Observation(Tables):
    """float32 [n, features], for one seat or for two."""

    def __init__(self, seats: int, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.seats = seats
        self.add_tables(points=features.points_block(self.rules), dice=features.DICE_BLOCK)

    def forward(self, reading: Reading) -> Tensor:
        blocks = [
            card_features(reading.own, self.rules),
            take(self.points, reading.joker * N_ROLLS + reading.roll) * reading.boxes,
            take(self.dice, reading.rolls_left * N_ROLLS + reading.roll),
        ]
        if self.seats == 2:
            blocks.append(rival_features(reading, self.rules))
        return torch.cat(blocks, 1)


class RawObservation(Tables):
    """float32 [n, width], for one seat or two. In a solo row the player meets their own card."""

    def __init__(self, seats: int, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.seats = seats
        self.add_tables(dice=raw.DICE_BLOCK)

    def forward(self, reading: Reading) -> Tensor:
        own = self._card(reading.own)
        blocks = [own, take(self.dice, reading.rolls_left * N_ROLLS + reading.roll)]
        if self.seats == 2:
            other = rival_card(reading)
            blocks += [self._card(other), columns(_lead(reading.own, other))]
        return torch.cat(blocks, 1)

    def _card(self, card: Cards) -> Tensor:
        upper = card.upper * float(raw.per_upper(self.rules))
        figures = columns(upper, card.upper >= self.rules.upper_goal, card.armed)
        return torch.cat([card.open, figures], 1)


#: By the name of their observation.
TWINS = {"features": Observation, "raw": RawObservation}
