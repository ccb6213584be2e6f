"""The torch twin of the environments' observation."""

import torch
from torch import Tensor

from yatzy_agents.graphs.reading import Cards, Reading, Tables, columns, take
from yatzy_env import features
from yatzy_env.dice import N_ROLLS
from yatzy_env.rules import UPPER_GOAL


def card_features(card: Cards) -> Tensor:
    """float32 [n, 19]"""
    figures = columns(
        card.upper * float(features.PER_UPPER),
        card.pace * float(features.PER_PACE),
        card.upper >= UPPER_GOAL,
        card.armed,
        card.round * float(features.PER_ROUND),
        card.total * float(features.PER_TOTAL),
    )
    return torch.cat([card.open, figures], 1)


def rival_features(reading: Reading) -> Tensor:
    """float32 [n, 21]: what the duel adds. In a solo row the player meets their own card."""
    own, solo = reading.own, reading.solo
    other = torch.where(solo[:, None], card_features(own), card_features(reading.other))
    lead = (own.total - reading.other.total) * ~solo * float(features.PER_LEAD)
    return torch.cat([other, columns(lead, reading.other.round > own.round)], 1)


class Observation(Tables):
    """float32 [n, 72] for one seat, or [n, 93] for two."""

    def __init__(self, seats: int) -> None:
        super().__init__()
        self.seats = seats
        self.add_tables(points=features.POINTS_BLOCK, dice=features.DICE_BLOCK)

    def forward(self, reading: Reading) -> Tensor:
        blocks = [
            card_features(reading.own),
            take(self.points, reading.joker * N_ROLLS + reading.roll) * reading.boxes,
            take(self.dice, reading.rolls_left * N_ROLLS + reading.roll),
        ]
        return torch.cat([*blocks, rival_features(reading)] if self.seats == 2 else blocks, 1)
