"""What `MovePolicy` reads of a position, and of each of its moves."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.exact.states import space_of
from yatzy_agents.graphs.card_inputs import CardInputs, LeadInputs
from yatzy_agents.graphs.observation import (
    Observation,
    RawObservation,
    rival_card,
    rival_features,
    row_features,
)
from yatzy_agents.graphs.policy import (
    as_solo,
)
from yatzy_agents.graphs.reading import Reading, Tables, take
from yatzy_env.engine import features, raw
from yatzy_env.rules import RulesLike, transition
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.boxes import YATZY_POINTS
from yatzy_env.rules.dice import FIRST_ROLL, N_ROLLS, REROLLS


class MoveInputs(Tables):
    """The network's inputs, and for each action its entry among the scores and its terms. A term
    is a figure of a move that the network may weigh, such as its gain."""

    def __init__(self, duel: bool, rules: RulesLike = None, kind: str = "card") -> None:
        """`kind` is "card" or "lead" for our own inputs, or else an environment's observation."""
        super().__init__(rules)
        rules, self.duel, self.kind = self.rules, duel, kind
        self.card, self.n_terms = CardInputs(rules), 1
        self.width = self.card.width + REROLLS + 1
        self._rolls_left = slice(self.card.width, self.width)
        self.width += duel * (features.width(2, rules) - features.width(1, rules))
        if kind == "lead":
            self.lead, self.n_terms = LeadInputs(rules), 3
            self.width = self.lead.width + REROLLS + 1
            self._rolls_left = slice(self.lead.width, self.width)
        elif kind == "features":
            self.observation = Observation(1 + duel, rules)
            self.width = features.width(1 + duel, rules)
        elif kind == "position":
            self.width = rules.row_width
        self.add_tables(
            entry=np.hstack([ACTION_KEEP, FIRST_ROLL + space_of(rules).outcome_of]).astype(
                np.int64
            ),
            points=rules.points.reshape(-1, rules.n_boxes).astype(np.float32),
            is_upper=np.array(rules.is_upper, np.float32),
            one_hot=np.eye(REROLLS + 1),
        )

    def _read(self, reading: Reading, gains: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The inputs, and the terms of moves with these gains [n, moves]."""
        rules, terms = self.rules, [gains / YATZY_POINTS]
        if self.kind == "features":
            return self.observation(reading), terms
        if self.kind == "position":
            return row_features(reading if self.duel else as_solo(reading), rules), terms
        rolls_left = take(self.one_hot, reading.rolls_left)
        if self.kind == "card":
            rival = [rival_features(reading, rules)] if self.duel else []
            return torch.cat([self.card(reading.own), rolls_left, *rival], 1), terms
        cards = reading.own, rival_card(reading)
        with torch.no_grad():  # the critic trains these figures
            own, other = map(self.lead.describe, cards)
        lead = cards[0].total - cards[1].total
        after = lead[:, None] + gains.long()  # does a move take the lead, and one that will last?
        inputs = torch.cat([self.lead(own, other, lead), rolls_left], 1)
        return inputs, [*terms, after.clamp(-1, 1).float(), 1 - 2 * self.lead.beyond(other, after)]

    def of_turns(self, reading: Reading, gains: Tensor) -> tuple[Tensor, list[Tensor]]:
        """For inputs that do not read the dice, and the gains [n, outcomes]: the inputs
        [n, rolls left, width], and the terms [n, 1, entries]."""
        inputs, terms = self._read(reading, nn.functional.pad(gains, (FIRST_ROLL, 0)))
        inputs = inputs[:, None].repeat(1, REROLLS + 1, 1)
        inputs[:, :, self._rolls_left] = self.one_hot
        return inputs, [term[:, None] for term in terms]

    def forward(self, reading: Reading) -> tuple[Tensor, ...]:
        """The inputs [n, width], then the entries and each of the terms, all [n, actions]."""
        rules, card = self.rules, reading.own
        points = take(self.points, reading.joker * N_ROLLS + reading.roll)
        upper, armed, face = (x[:, None].float() for x in (card.upper, card.armed, reading.face))
        gains = transition.gain(rules, upper, armed, face, points, points * self.is_upper)
        inputs, terms = self._read(reading, nn.functional.pad(gains, (FIRST_SCORE, 0)))
        return inputs, take(self.entry, reading.roll), *terms


class RawInputs(RawObservation):
    """The raw observation alone. The network is told nothing of what a move does."""

    def __init__(self, duel: bool, rules: RulesLike = None) -> None:
        super().__init__(1 + duel, rules)
        self.width = raw.width(1 + duel, self.rules)

    def forward(self, reading: Reading) -> Any:
        return (super().forward(reading),)
