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
from yatzy_agents.graphs.observation import Observation, card_features, rival_features, row_features
from yatzy_agents.graphs.policy import Judgement, Policy, as_solo, not_training, perceptron
from yatzy_agents.graphs.reading import Cards, Reader, Reading, Tables, columns, take
from yatzy_env.engine import features
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike, transition
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.rules.boxes import YATZY_POINTS
from yatzy_env.rules.dice import FIRST_ROLL, KEEP_COUNTS, N_DICE, N_FACES, N_ROLLS, REROLLS
from yatzy_env.rules.rule_set import OWN, ROLLS_LEFT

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
    """The network's inputs, and for each action its entry among the scores and its gain."""

    def __init__(self, duel: bool, rules: RulesLike = None, kind: str = "card") -> None:
        """`kind` is "card" for our own inputs, or the environment's "features" or "position"."""
        super().__init__(rules)
        rules, self.duel, self.kind = self.rules, duel, kind
        self.width = rules.n_boxes + 5 + 3 * rules.n_upper + 2 + REROLLS + 1
        self.width += duel * (features.width(2, rules) - features.width(1, rules))
        if kind == "features":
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
            faces=np.array(rules.upper_faces, np.float32),
            one_hot=np.eye(REROLLS + 1),
        )

    def _chase(self, card: Cards) -> list[Tensor]:
        """How the chase of the upper bonus stands."""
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

    def _inputs(self, reading: Reading) -> Tensor:
        rules, card = self.rules, reading.own
        if self.kind == "features":
            return self.observation(reading)
        if self.kind == "position":
            return row_features(reading if self.duel else as_solo(reading), rules)
        rival = [rival_features(reading, rules)] if self.duel else []
        return torch.cat([*self._of_card(card, reading.rolls_left), *rival], 1)

    def _of_card(self, card: Cards, rolls_left: Tensor) -> list[Tensor]:
        but_total = card_features(card, self.rules)[:, :-1]
        return [but_total, *self._chase(card), take(self.one_hot, rolls_left)]

    @property
    def reads_only_state(self) -> bool:
        """Whether the inputs follow from the own card's solo state, `armed` and the rolls left."""
        return self.kind == "card" and not self.duel

    def of_rows(self, rows: Tensor, reader: Reader) -> Tensor:
        """The network's inputs alone, for which less of a row may need reading."""
        if self.reads_only_state:
            return torch.cat(self._of_card(reader.cards(rows, OWN), rows[:, ROLLS_LEFT]), 1)
        return self._inputs(reader(rows))

    def moves(self, reading: Reading) -> tuple[Tensor, Tensor]:
        """Each action's entry and gain: two tensors [n, actions]."""
        rules, card = self.rules, reading.own
        points = take(self.points, reading.joker * N_ROLLS + reading.roll)
        upper, armed, face = (x[:, None].float() for x in (card.upper, card.armed, reading.face))
        gains = transition.gain(rules, upper, armed, face, points, points * self.is_upper)
        gains = nn.functional.pad(gains / YATZY_POINTS, (FIRST_SCORE, 0))
        return take(self.entry, reading.roll), gains

    def forward(self, reading: Reading) -> tuple[Tensor, Tensor, Tensor]:
        return self._inputs(reading), *self.moves(reading)


class MoveHead(Tables):
    """Scores the actions from a hidden layer. Moves with a trait in common share weights."""

    def __init__(self, hidden: int, rank: int = RANK, rules: RulesLike = None) -> None:
        super().__init__(rules)
        traits = torch.block_diag(
            torch.tensor(_keep_traits()), torch.tensor(_outcome_traits(self.rules))
        )
        self.add_tables(traits=traits.numpy())
        self.query = nn.Linear(hidden, rank + 2)
        self.shared = nn.Parameter(torch.randn(traits.shape[1], rank) * 0.1)
        self.own = nn.Parameter(torch.zeros(len(traits), rank))
        self.gain_weight = nn.Parameter(torch.ones(()))
        with torch.no_grad():
            self.query.weight *= 0.1
            self.query.bias.zero_()

    def vectors(self) -> Tensor:
        """[entries, rank]: one for each keep, and for each outcome."""
        return self.traits @ self.shared + self.own

    def forward(self, hidden: Tensor, entry: Tensor, gains: Tensor) -> Tensor:
        return move_scores(self.query(hidden), self.vectors(), self.gain_weight, entry, gains)


def move_scores(
    query: Tensor, vectors: Tensor, gain_weight: Tensor | float, entry: Tensor, gains: Tensor
) -> Tensor:
    """[n, actions]. A query holds a constant, a factor for the gain, and a vector to compare."""
    scores = nn.functional.linear(query[:, 2:], vectors)
    return scores.gather(1, entry) + query[:, :1] + gains * (gain_weight + query[:, 1:2])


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
        self.unit, self.plays_to_win = unit, duel
        self.inputs = MoveInputs(duel, self.rules, inputs)
        self.body, self.hidden_width = (
            (perceptron(self.inputs.width, layers), layers[-1])
            if network is None
            else _users_body(network, self.inputs.width)
        )
        self.head = MoveHead(self.hidden_width, rules=self.rules)

    def scores(self, reading: Reading) -> Tensor:
        inputs, entry, gains = self.inputs(reading)
        return self.head(self.body(inputs), entry, gains)

    def judge(self, reading: Reading) -> Judgement:
        scores = self.scores(reading)
        return Judgement(scores, self.scores(as_solo(reading)) if self.inputs.duel else scores)
