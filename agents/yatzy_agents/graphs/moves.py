"""The network of the learners that have no model of the dice.

What a move is worth depends on the card and on what the move leaves: the kept dice, or the box
and its points. It does not depend on the dice that are thrown away. So the network reads only the
card and the rolls left, scores all 210 keeps and all outcomes, and the roll picks its actions from
those. It is told what each move is, but nothing of the odds.
"""

import copy
from collections.abc import Callable, Sequence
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
    Judgement,
    Policy,
    as_solo,
    not_training,
    perceptron,
    small_linear,
)
from yatzy_agents.graphs.reading import Reading, Tables, take
from yatzy_env.engine import features, raw
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike, transition
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.boxes import YATZY_POINTS
from yatzy_env.rules.dice import FIRST_ROLL, KEEP_COUNTS, N_DICE, N_FACES, N_ROLLS, REROLLS

RANK = 64  # the length of a move's vector
_FACES = np.arange(1, N_FACES + 1)


def _keep_traits() -> np.ndarray:
    counts = KEEP_COUNTS[:FIRST_ROLL]
    size, steps = counts.sum(1, keepdims=True), np.arange(1, N_DICE)
    traits = [
        (counts[:, :, None] >= steps).reshape(FIRST_ROLL, -1),
        size == np.arange(N_DICE),
        counts.max(1, keepdims=True) == steps,
        (counts == 2).sum(1, keepdims=True) == 2,
        ((counts == size) & (size > 1)) * size / 2,
        counts @ (_FACES[:, None] - 3.5) / 4,
    ]
    for length in (4, 5):
        for low in range(N_FACES - length + 1):
            in_run = (counts[:, low : low + length] > 0).sum(1, keepdims=True)
            traits += [in_run == steps[2:], (in_run == size) & (size == steps[1:])]
    return np.hstack(traits)


def _outcome_traits(rules: Rules) -> np.ndarray:
    outcomes = space_of(rules).outcomes
    box, points = np.eye(rules.n_boxes)[outcomes["box"]], outcomes["points"][:, :1]
    count = box[:, : rules.n_upper] * points / rules.upper_faces
    reached = [count[:, [place]] >= np.arange(2, N_DICE + 1) for place in range(rules.n_upper)]
    alike = (outcomes["face"] > 0)[:, None]
    return np.hstack([box, box * (points > 0), box * points / 16, box * alike, *reached])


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
        after = lead[:, None] + gains  # does a move take the lead, and one that may last?
        edge = (after - other.mean[:, None]) / (other.variance[:, None] + 9).sqrt()
        inputs = torch.cat([self.lead(own, other, lead), rolls_left], 1)
        return inputs, [*terms, after.clamp(-1, 1), edge.tanh()]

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

    def forward(self, reading: Reading) -> Any:
        return (super().forward(reading),)


class RawHead(nn.Module):
    """Scores actions by their numbers, as a constant for them all plus a figure for each."""

    def __init__(self, hidden: int, rules: Rules) -> None:
        super().__init__()
        self.query = small_linear(hidden, 1 + rules.n_actions)

    def forward(self, hidden: Tensor) -> Tensor:
        constant, own = self.query(hidden).float().tensor_split([1], 1)
        return own + 3 * constant


class MoveHead(Tables):
    """Scores moves from a hidden layer. Moves with a trait in common share weights.

    The layer gives a query: a constant, a factor for each term, and a vector to compare.
    """

    def __init__(self, hidden: int, rules: RulesLike = None, n_terms: int = 1) -> None:
        super().__init__(rules)
        traits = torch.block_diag(
            torch.tensor(_keep_traits()), torch.tensor(_outcome_traits(self.rules))
        )
        self.add_tables(traits=traits.numpy())
        self.query = small_linear(hidden, 1 + n_terms + RANK)
        self.shared = nn.Parameter(torch.randn(traits.shape[1], RANK) * 0.1)
        self.own = nn.Parameter(torch.zeros(len(traits), RANK))
        self.gain_weight = nn.Parameter(torch.ones(()))

    def forward(self, hidden: Tensor, entry: Tensor | None, *terms: Tensor) -> Tensor:
        """The scores of the entries [n, actions], or with None those of all entries."""
        query = self.query(hidden)
        constant, gain, *factors = (query[..., k : k + 1] for k in range(1 + len(terms)))
        scores = nn.functional.linear(query[..., -RANK:], self.traits @ self.shared + self.own)
        scores = (scores if entry is None else scores.gather(1, entry)) + constant
        for term, factor in zip(terms, [self.gain_weight + gain, *factors], strict=True):
            scores = scores + term * factor
        return scores


def _users_body(network: Callable[[int], Any], width: int) -> tuple[nn.Module, int]:
    """A user's network for inputs of this width, and the width of what it gives."""
    name, wanted = getattr(network, "__name__", "network"), f"float32 [n, {width}] to [n, hidden]"
    try:
        body = copy.deepcopy(network) if isinstance(network, nn.Module) else network(width)
    except TypeError as error:
        raise YatzyError(f"the network must be callable as {name}({width}): {error}") from error
    if not isinstance(body, nn.Module):
        raise YatzyError(f"the network {name}({width}) must give a torch module, from {wanted}")
    try:
        with torch.no_grad(), not_training(body):
            hidden = body(torch.zeros(3, width))
    except RuntimeError as error:
        raise YatzyError(f"the network {name} must take {wanted}, but fails: {error}") from error
    if not (isinstance(hidden, Tensor) and hidden.dim() == 2 and len(hidden) == 3):
        given = list(hidden.shape) if isinstance(hidden, Tensor) else type(hidden).__name__
        raise YatzyError(f"the network {name} must take {wanted}, but for n = 3 gives {given}")
    return body, hidden.shape[1]


class MovePolicy(Policy):
    """PPO's logits, or DQN's action values.

    `network` replaces `layers`. It is a module, which is copied, or makes one of the inputs' width.
    """

    def __init__(
        self,
        layers: Sequence[int],
        duel: bool = False,
        unit: str = "logits",
        rules: RulesLike = None,
        network: Callable[[int], Any] | None = None,
        inputs: str = "card",
    ) -> None:
        super().__init__(rules)
        self.unit, self.plays_to_win, self.kind = unit, duel, inputs
        self.inputs: Any = (
            RawInputs(1 + duel, self.rules)
            if inputs == "raw"
            else MoveInputs(duel, self.rules, inputs)
        )
        width = raw.width(1 + duel, self.rules) if inputs == "raw" else self.inputs.width
        self.body, self.hidden_width = (
            (perceptron(width, layers), layers[-1])
            if network is None
            else _users_body(network, width)
        )
        self.head = self.new_head()

    def new_head(self) -> nn.Module:
        """From the hidden layer, and what `inputs` gives after the first, to a score a move."""
        if self.kind == "raw":
            return RawHead(self.hidden_width, self.rules)
        return MoveHead(self.hidden_width, self.rules, self.inputs.n_terms)

    def scores(self, reading: Reading) -> Tensor:
        inputs, *moves = self.inputs(reading)
        return self.head(self.body(inputs), *moves)

    def judge(self, reading: Reading) -> Judgement:
        scores = self.scores(reading)
        return Judgement(scores, self.scores(as_solo(reading)) if self.plays_to_win else scores)
