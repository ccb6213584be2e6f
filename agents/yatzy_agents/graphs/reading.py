"""Reads rows in torch, from the engine's own tables."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_env.rules import Rules, RulesLike, transition
from yatzy_env.rules.actions import LEFTMOST
from yatzy_env.rules.boxes import OPEN, YATZY_POINTS
from yatzy_env.rules.dice import ALIKE_FACE, N_DICE, THROW_DIGITS, THROW_ROLL
from yatzy_env.rules.rule_set import OWN, ROLLS_LEFT

MASKED = float(np.finfo(np.float32).min)


class Tables(nn.Module):
    """A module with constant tables, which checkpoints leave out."""

    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__()
        self.rules = Rules.named(rules)

    def add_tables(self, **tables: np.ndarray) -> None:
        for name, table in tables.items():
            table = table.astype(np.float32) if table.dtype == np.float64 else table
            self.register_buffer(name, torch.tensor(table), persistent=False)

    def __getattr__(self, name: str) -> Any:  # typed, so that tables read as tensors
        return super().__getattr__(name)


class Cards(NamedTuple):
    """One card of each row. All are int64 [n], except `open`, which is float32 [n, boxes]."""

    open: Tensor
    filled: Tensor
    upper: Tensor  # capped at the goal
    armed: Tensor
    total: Tensor
    round: Tensor
    pace: Tensor  # the upper total, less three of each filled face


class Reading(NamedTuple):
    rows: Tensor  # int64 [n, width]
    roll: Tensor  # int64 [n]
    rolls_left: Tensor  # int64 [n]
    joker: Tensor  # int64 [n]
    solo: Tensor  # bool [n]
    own: Cards
    other: Cards  # an empty card in a solo row
    boxes: Tensor  # bool [n, boxes]: the legal ones
    mask: Tensor  # bool [n, actions]
    face: Tensor  # int64 [n]: that of five alike, or 0


class Reader(Tables):
    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        rules, boxes = self.rules, np.arange(self.rules.n_boxes)
        legal_boxes, jokers = rules.placings
        self.add_tables(
            digits=THROW_DIGITS,
            throw_roll=THROW_ROLL,
            alike_face=ALIKE_FACE.astype(np.int64),
            legal_boxes=legal_boxes.ravel().astype(np.int16),
            jokers=jokers.ravel().astype(np.uint8),
            bits=1 << boxes,
            has_bit=(np.arange(rules.all_boxes + 1)[:, None] >> boxes & 1).astype(np.uint8),
            is_upper=np.array(rules.is_upper),
            is_yatzy=rules.yatzy_bit >> boxes & 1,
            leftmost=LEFTMOST.astype(np.uint8),
            par=rules.par,
        )

    def cards(self, rows: Tensor, start: int) -> Cards:
        rules = self.rules
        held, bonuses = rows[:, start : start + rules.n_boxes], rows[:, start + rules.n_boxes]
        is_filled, points = (held != OPEN).long(), held.clamp(min=0)
        filled, upper = (is_filled * self.bits).sum(1), (points * self.is_upper).sum(1)
        total = transition.card_total(rules, points.sum(1), upper, bonuses.clamp(min=0))
        upper = upper.clamp(max=rules.upper_goal)
        armed = ((points * self.is_yatzy).sum(1) == YATZY_POINTS).long()
        pace = self._pace(filled, upper)
        return Cards(1 - is_filled.float(), filled, upper, armed, total, is_filled.sum(1), pace)

    def cards_of(self, filled: Tensor, upper: Tensor, armed: Tensor) -> Cards:
        """The cards of some solo states, which have no total."""
        is_filled = take(self.has_bit, filled).long()
        pace, total = self._pace(filled, upper), torch.zeros_like(upper)
        return Cards(1 - is_filled.float(), filled, upper, armed, total, is_filled.sum(1), pace)

    def _pace(self, filled: Tensor, upper: Tensor) -> Tensor:
        return upper - take(self.par, filled % (self.rules.upper_boxes + 1))

    def legal(self, face: Tensor, filled: Tensor) -> Tensor:
        """uint8 [..., boxes]: those that may take five alike of a face, or with 0 other dice."""
        return take(self.has_bit, take(self.legal_boxes, self._placing(face, filled)).long())

    def joker(self, face: Tensor, filled: Tensor) -> Tensor:
        """uint8: 1 where five alike of a face is a joker."""
        return take(self.jokers, self._placing(face, filled))

    def _placing(self, face: Tensor, filled: Tensor) -> Tensor:
        return face * (self.rules.all_boxes + 1) + filled

    def forward(self, rows: Tensor) -> Reading:
        roll = take(self.throw_roll, ((rows[:, :N_DICE] - 1) * self.digits).sum(1)).long()
        rolls_left, face = rows[:, ROLLS_LEFT], take(self.alike_face, roll)
        own, other = self.cards(rows, OWN), self.cards(rows, self.rules.opponent_column)
        boxes = self.legal(face, own.filled).bool()
        keeps = take(self.leftmost, roll).bool() & (rolls_left > 0)[:, None]
        mask = torch.cat([keeps, boxes], 1) | (own.round == self.rules.n_boxes)[:, None]
        joker, solo = self.joker(face, own.filled).long(), rows[:, -1] == OPEN
        return Reading(rows, roll, rolls_left, joker, solo, own, other, boxes, mask, face)


def take(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, in the form that exports as one Gather."""
    if table.dim() == 2:
        return nn.functional.embedding(index, table)
    if index.dim() == 1:
        return table.index_select(0, index)
    return table.index_select(0, index.reshape(-1)).reshape(index.shape)


def columns(*values: Tensor) -> Tensor:
    """Tensors of one shape, side by side on a new last axis, as float32."""
    return torch.stack([value.float() for value in values], -1)
