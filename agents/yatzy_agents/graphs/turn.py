"""A turn in torch: its outcomes, the cards that they lead to, and the look-ahead over them."""

import itertools
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact import states
from yatzy_agents.exact.lookahead import ONE_FEWER
from yatzy_agents.graphs.reading import MASKED, Cards, Reader, Reading, Tables, take
from yatzy_env import rules
from yatzy_env.actions import ACTION_KEEP, FIRST_SCORE, N_ACTIONS
from yatzy_env.dice import FIRST_ROLL, KEEP_INDEX, KEEPS, N_DICE, N_FACES, N_ROLLS, ROLL_CHANCES
from yatzy_env.rows import BEFORE_ROLL
from yatzy_env.rules import N_BOXES, UPPER_GOAL

ILLEGAL = -1e6  # the worth of an outcome that the rules forbid; finite, so that no product is NaN
POINTS_TIE = 5e-4

# Outcomes that differ only in lower-section points lead to the same state: 44 successors in all.
_SUCCESSORS, _SUCCESSOR = np.unique(
    np.column_stack([states.OUTCOME_BOX, states.OUTCOME_UPPER, states.OUTCOME_ARMS]).astype(
        np.int64
    ),
    axis=0,
    return_inverse=True,
)
SUCCESSOR_BOX, SUCCESSOR_UPPER, SUCCESSOR_ARMS = _SUCCESSORS.T


class State(NamedTuple):
    """Solo states, of any shape. `open` has one more axis, of 13."""

    open: Tensor
    filled: Tensor
    upper: Tensor
    armed: Tensor


class Outcomes(Tables):
    def __init__(self) -> None:
        super().__init__()
        self.add_tables(
            faces=np.arange(N_FACES + 1),
            face=states.OUTCOME_FACE.astype(np.int64),
            face_and_box=states.OUTCOME_FACE.astype(np.int64) * N_BOXES + states.OUTCOME_BOX,
            points=states.OUTCOME_POINTS.astype(np.float32),
            upper_points=states.OUTCOME_UPPER.astype(np.float32),
            successor=_SUCCESSOR.ravel(),
            next_box=SUCCESSOR_BOX,
            next_bit=1 << SUCCESSOR_BOX,
            next_open=1 - np.eye(N_BOXES)[SUCCESSOR_BOX],
            next_upper=SUCCESSOR_UPPER,
            next_arms=SUCCESSOR_ARMS,
        )

    def forward(self, card: Cards, reader: Reader) -> tuple[Tensor, Tensor]:
        """Whether each outcome is legal, and its gain: two tensors [n, outcomes]."""
        filled = card.filled[:, None]
        legal = reader.legal(self.faces, filled).flatten(1).index_select(1, self.face_and_box)
        joker = rules.is_joker.py_func(self.face, filled).float()
        points = self.points[0] + joker * (self.points[1] - self.points[0])
        upper, armed = card.upper.float()[:, None], card.armed.float()[:, None]
        return legal.bool(), rules.gain.py_func(points, self.upper_points, joker, upper, armed)

    def successors(self, card: Cards) -> State:
        """[n, 44]. Those of a filled box are arbitrary states."""
        is_open = card.open.index_select(1, self.next_box).long()
        return State(
            card.open[:, None] * self.next_open,
            card.filled[:, None] + is_open * self.next_bit,
            (card.upper[:, None] + is_open * self.next_upper).clamp(max=UPPER_GOAL),
            card.armed[:, None] + is_open * self.next_arms,
        )

    def spread(self, by_successor: Tensor) -> Tensor:
        """From [..., 44] to [..., outcomes]."""
        return by_successor.index_select(by_successor.dim() - 1, self.successor)


class LookAhead(Tables):
    """From outcome values [n, outcomes] to action values [n, 44]. The batch is the inner axis
    within, so that each gather copies whole rows."""

    def __init__(self) -> None:
        super().__init__()
        fours = [keep for keep in KEEPS if len(keep) == N_DICE - 1]
        subsets = list(itertools.product((0, 1), repeat=N_DICE - 1))
        within = [
            [KEEP_INDEX[tuple(itertools.compress(keep, s))] for keep in fours] for s in subsets
        ]
        # Where each action stands among [outcomes, keeps for one roll, keeps for two, the turn].
        entry = np.zeros((BEFORE_ROLL + 1, N_ROLLS, N_ACTIONS), np.int16)
        entry[..., FIRST_SCORE:] = states.OUTCOME
        for rolls_left in (1, 2):
            start = states.N_OUTCOMES + (rolls_left - 1) * FIRST_ROLL
            entry[rolls_left, :, :FIRST_SCORE] = start + ACTION_KEEP
        entry[BEFORE_ROLL] = states.N_OUTCOMES + 2 * FIRST_ROLL
        self.add_tables(
            roll_outcomes=states.OUTCOME.T.copy(),
            within_fours=np.array(within),
            roll_fours=(ONE_FEWER[FIRST_ROLL:].T - KEEP_INDEX[fours[0]]).copy(),
            chances=ROLL_CHANCES[:FIRST_ROLL],
            entry=entry.reshape(-1, N_ACTIONS),
        )

    def forward(self, outcomes: Tensor, reading: Reading) -> Tensor:
        parts = [outcomes.T]
        scored = rolls = take(parts[0], self.roll_outcomes).amax(0)
        for _ in range(2):
            parts.append(self.chances @ rolls)
            fours = take(parts[-1], self.within_fours).amax(0)
            rolls = torch.maximum(scored, take(fours, self.roll_fours).amax(0))
        parts.append(self.chances[:1] @ rolls)
        entry = take(self.entry, reading.rolls_left * N_ROLLS + reading.roll).long()
        return torch.cat(parts).T.gather(1, entry)


def shortfall(values: Tensor, mask: Tensor, tie: float) -> tuple[Tensor, Tensor]:
    """Each row's best value [n, 1], and how far each action falls below it.

    A gap under `tie` counts as none. Otherwise rounding, which differs between runtimes and
    batch sizes, would choose among equal moves.
    """
    best = torch.where(mask, values, MASKED).amax(1, keepdim=True)
    gap = best - values
    return best, gap * (gap > tie)


def with_ties(points: Tensor, mask: Tensor) -> Tensor:
    best, gap = shortfall(points, mask, POINTS_TIE)
    return best - gap
