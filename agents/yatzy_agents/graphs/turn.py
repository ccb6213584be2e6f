"""A turn in torch: its outcomes, the cards that they lead to, and the look-ahead over them."""

import itertools
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact.states import space_of
from yatzy_agents.exact.turn import ONE_FEWER
from yatzy_agents.exact.win_constants import POINTS_TIE
from yatzy_agents.graphs.reading import MASKED, Cards, Reader, Reading, Tables, take
from yatzy_env.rules import RulesLike, transition
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.dice import (
    FIRST_ROLL,
    KEEP_INDEX,
    KEEPS,
    N_DICE,
    N_FACES,
    N_ROLLS,
    ROLL_CHANCES,
)
from yatzy_env.rules.rows import BEFORE_ROLL

ILLEGAL = -1e6  # the worth of an outcome that the rules forbid; finite, so that no product is NaN


class State(NamedTuple):
    """Solo states, of any shape. `open` has one more axis, of the boxes."""

    open: Tensor
    filled: Tensor
    upper: Tensor
    armed: Tensor


class Outcomes(Tables):
    """Outcomes that differ only in lower-section points lead to the same state, their successor."""

    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        rules, outcomes = self.rules, space_of(rules).outcomes
        box, face, upper = (outcomes[key].astype(np.int64) for key in ("box", "face", "upper"))
        arms = transition.after(rules, 0, 0, 0, face, 1 << box, upper)[2]
        _, first, successor = np.unique(
            np.column_stack([box, upper, arms]), axis=0, return_index=True, return_inverse=True
        )
        self.add_tables(
            faces=np.arange(N_FACES + 1),
            face=face,
            face_and_box=face * rules.n_boxes + box,
            points=outcomes["points"].T.astype(np.float32),
            upper_points=upper.astype(np.float32),
            successor=successor.ravel(),
            next_box=box[first],
            next_bit=1 << box[first],
            next_open=1 - np.eye(rules.n_boxes)[box[first]],
            next_upper=upper[first],
            next_face=face[first],
            next_arms=arms[first],
        )

    def forward(self, card: Cards, reader: Reader) -> tuple[Tensor, Tensor]:
        """Whether each outcome is legal, and its gain: two tensors [n, outcomes]."""
        filled = card.filled[:, None]
        legal = reader.legal(self.faces, filled).flatten(1).index_select(1, self.face_and_box)
        joker = reader.joker(self.faces, filled).float().index_select(1, self.face)
        points = self.points[0] + joker * (self.points[1] - self.points[0])
        upper, armed = card.upper.float()[:, None], card.armed.float()[:, None]
        gains = transition.gain(self.rules, upper, armed, self.face, points, self.upper_points)
        return legal.bool(), gains

    def successors(self, card: Cards) -> State:
        """[n, successors]. Those of a filled box are the card's own state."""
        is_open = card.open.index_select(1, self.next_box).long()
        before = (card.filled[:, None], card.upper[:, None], card.armed[:, None])
        scored = (self.next_face, is_open * self.next_bit, is_open * self.next_upper)
        filled, upper, armed = transition.after(self.rules, *before, *scored)
        return State(card.open[:, None] * self.next_open, filled, upper, armed)

    def spread(self, by_successor: Tensor) -> Tensor:
        """From [..., successors] to [..., outcomes]."""
        return by_successor.index_select(by_successor.dim() - 1, self.successor)


class LookAhead(Tables):
    """From outcome values [n, outcomes] to action values [n, actions]. The batch is the inner
    axis within, so that each gather copies whole rows."""

    def __init__(self, rules: RulesLike = None, knows_odds: bool = True) -> None:
        """Without the odds, `chances` [keep, roll] begin flat, and are for a learner to set."""
        super().__init__(rules)
        space, n_actions = space_of(rules), self.rules.n_actions
        fours = [keep for keep in KEEPS if len(keep) == N_DICE - 1]
        subsets = list(itertools.product((0, 1), repeat=N_DICE - 1))
        within = [
            [KEEP_INDEX[tuple(itertools.compress(keep, s))] for keep in fours] for s in subsets
        ]
        # Where each action stands among [outcomes, keeps for one roll, keeps for two, the turn].
        entry = np.zeros((BEFORE_ROLL + 1, N_ROLLS, n_actions), np.int16)
        entry[..., FIRST_SCORE:] = space.outcome_of
        for rolls_left in (1, 2):
            start = len(space.outcomes) + (rolls_left - 1) * FIRST_ROLL
            entry[rolls_left, :, :FIRST_SCORE] = start + ACTION_KEEP
        entry[BEFORE_ROLL] = len(space.outcomes) + 2 * FIRST_ROLL
        self.add_tables(
            roll_outcomes=space.outcome_of.T.copy(),
            within_fours=np.array(within),
            roll_fours=(ONE_FEWER[FIRST_ROLL:].T - KEEP_INDEX[fours[0]]).copy(),
            entry=entry.reshape(-1, n_actions),
        )
        if knows_odds:
            self.add_tables(chances=ROLL_CHANCES[:FIRST_ROLL])
        else:
            self.register_buffer("chances", torch.full((FIRST_ROLL, N_ROLLS), 1 / N_ROLLS))

    def forward(self, outcomes: Tensor, reading: Reading) -> Tensor:
        return self.picked(self.worths(outcomes), reading.roll, reading.rolls_left)

    def picked(self, worths: Tensor, roll: Tensor, rolls_left: Tensor) -> Tensor:
        """[n, actions], from the `worths` of n turns."""
        return worths.gather(1, take(self.entry, rolls_left * N_ROLLS + roll).long())

    def worths(self, outcomes: Tensor) -> Tensor:
        """[n, ...]: of every outcome, of every keep with each roll left, and last of the turn."""
        parts = [outcomes.T]
        scored = rolls = take(parts[0], self.roll_outcomes).amax(0)
        for _ in range(2):
            parts.append(self.chances @ rolls)
            fours = take(parts[-1], self.within_fours).amax(0)
            rolls = torch.maximum(scored, take(fours, self.roll_fours).amax(0))
        parts.append(self.chances[:1] @ rolls)
        return torch.cat(parts).T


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
