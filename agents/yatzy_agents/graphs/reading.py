"""Reads rows in torch, from the engine's own tables."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_env import rules
from yatzy_env.actions import LEFTMOST
from yatzy_env.dice import N_DICE, THROW_DIGITS, THROW_ROLL
from yatzy_env.features import PAR
from yatzy_env.rows import BONUSES, OPPONENT, OWN, ROLLS_LEFT
from yatzy_env.rules import ALL_BOXES, N_BOXES, N_UPPER, OPEN, UPPER_GOAL

MASKED = float(np.finfo(np.float32).min)


class Tables(nn.Module):
    """A module with constant tables, which checkpoints leave out."""

    def add_tables(self, **tables: np.ndarray) -> None:
        for name, table in tables.items():
            table = table.astype(np.float32) if table.dtype == np.float64 else table
            self.register_buffer(name, torch.tensor(table), persistent=False)

    def __getattr__(self, name: str) -> Any:  # typed, so that tables read as tensors
        return super().__getattr__(name)


class Cards(NamedTuple):
    """One card of each row. All are int64 [n], except `open`, which is float32 [n, 13]."""

    open: Tensor
    filled: Tensor
    upper: Tensor  # capped at 63
    armed: Tensor
    total: Tensor
    round: Tensor
    pace: Tensor  # the upper total, less three of each filled face


class Reading(NamedTuple):
    rows: Tensor  # int64 [n, 34]
    roll: Tensor  # int64 [n]
    rolls_left: Tensor  # int64 [n]
    joker: Tensor  # int64 [n]
    solo: Tensor  # bool [n]
    own: Cards
    other: Cards  # an empty card in a solo row
    boxes: Tensor  # bool [n, 13]: the legal ones
    mask: Tensor  # bool [n, 44]


class Reader(Tables):
    def __init__(self) -> None:
        super().__init__()
        self.add_tables(
            digits=THROW_DIGITS,
            throw_roll=THROW_ROLL,
            alike_face=rules.ALIKE_FACE.astype(np.int64),
            legal_boxes=rules.LEGAL_BOXES.ravel().astype(np.int16),
            bits=1 << np.arange(N_BOXES),
            has_bit=(np.arange(ALL_BOXES + 1)[:, None] >> np.arange(N_BOXES) & 1).astype(np.uint8),
            leftmost=LEFTMOST.astype(np.uint8),
            par=PAR,
        )

    def cards(self, rows: Tensor, start: int) -> Cards:
        held = rows[:, start : start + N_BOXES]
        is_filled, points = (held != OPEN).long(), held.clamp(min=0)
        filled, upper = (is_filled * self.bits).sum(1), points[:, :N_UPPER].sum(1)
        total = rules.card_total.py_func(
            points.sum(1), upper, rows[:, start + BONUSES].clamp(min=0)
        )
        upper = upper.clamp(max=UPPER_GOAL)
        armed = (held[:, rules.YATZY] == rules.YATZY_POINTS).long()
        pace = upper - take(self.par, filled % (1 << N_UPPER))
        return Cards(1 - is_filled.float(), filled, upper, armed, total, is_filled.sum(1), pace)

    def legal(self, face: Tensor, filled: Tensor) -> Tensor:
        """uint8 [..., 13]: the boxes that may take five alike of a face, or with 0 other dice."""
        return take(self.has_bit, take(self.legal_boxes, face * (ALL_BOXES + 1) + filled).long())

    def forward(self, rows: Tensor) -> Reading:
        roll = take(self.throw_roll, ((rows[:, :N_DICE] - 1) * self.digits).sum(1)).long()
        rolls_left, face = rows[:, ROLLS_LEFT], take(self.alike_face, roll)
        own, other = self.cards(rows, OWN), self.cards(rows, OPPONENT)
        boxes = self.legal(face, own.filled).bool()
        keeps = take(self.leftmost, roll).bool() & (rolls_left > 0)[:, None]
        mask = torch.cat([keeps, boxes], 1) | (own.round == N_BOXES)[:, None]
        joker = rules.is_joker.py_func(face, own.filled)
        return Reading(rows, roll, rolls_left, joker, rows[:, -1] == OPEN, own, other, boxes, mask)


def take(table: Tensor, index: Tensor) -> Tensor:
    """`table[index]`, in the form that exports as one Gather."""
    if table.dim() == 2:
        return nn.functional.embedding(index, table)
    return table.index_select(0, index.reshape(-1)).reshape(index.shape)


def columns(*values: Tensor) -> Tensor:
    """Tensors of one shape, side by side on a new last axis, as float32."""
    return torch.stack([value.float() for value in values], -1)
