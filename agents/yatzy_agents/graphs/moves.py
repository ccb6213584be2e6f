"""The network of the learners that see rewards only.

What a move is worth depends on the card and on what the move leaves: the kept dice, or the box
and its points. It does not depend on the dice that are thrown away. So the network reads only the
card and the rolls left, scores all 210 keeps and 187 outcomes, and the roll picks its 44 from
those. It is told what each move is, but nothing of the odds.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.exact.states import OUTCOME, OUTCOME_BOX, OUTCOME_FACE, OUTCOME_POINTS
from yatzy_agents.graphs.observation import card_features, rival_features
from yatzy_agents.graphs.policy import Judgement, Policy, as_solo, perceptron
from yatzy_agents.graphs.reading import Reading, Tables, columns, take
from yatzy_env import features, rules
from yatzy_env.actions import ACTION_KEEP, FIRST_SCORE
from yatzy_env.dice import FIRST_ROLL, KEEP_COUNTS, N_DICE, N_FACES, N_ROLLS, REROLLS
from yatzy_env.rules import N_BOXES, N_UPPER, UPPER_GOAL

_FACES = np.arange(1, N_FACES + 1)
_CARD_INPUTS = features.TOTAL + 3 * N_UPPER + 2 + REROLLS + 1
_RIVAL_INPUTS = features.DUEL_FEATURES - features.SOLO_FEATURES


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


def _outcome_traits() -> np.ndarray:
    box, points = np.eye(N_BOXES)[OUTCOME_BOX], OUTCOME_POINTS[0][:, None]
    count = box[:, :N_UPPER] * points / _FACES
    reached = (count[:, :, None] >= np.arange(2, N_DICE + 1)).reshape(len(box), -1)
    return np.hstack(
        [box, box * (points > 0), box * points / 16, box * (OUTCOME_FACE > 0)[:, None], reached]
    )


class MoveInputs(Tables):
    """The network's inputs, and for each action its entry among the scores and its gain."""

    def __init__(self, duel: bool) -> None:
        super().__init__()
        self.duel = duel
        self.width = _CARD_INPUTS + duel * _RIVAL_INPUTS
        self.add_tables(
            entry=np.hstack([ACTION_KEEP, FIRST_ROLL + OUTCOME]).astype(np.int64),
            points=rules.POINTS.reshape(-1, N_BOXES).astype(np.float32),
            is_upper=(np.arange(N_BOXES) < N_UPPER).astype(np.float32),
            faces=_FACES.astype(np.float32),
            one_hot=np.eye(REROLLS + 1),
        )

    def forward(self, reading: Reading) -> tuple[Tensor, Tensor, Tensor]:
        card = reading.own
        upper_open = card.open[:, :N_UPPER]
        lacking = (UPPER_GOAL - card.upper).float()[:, None]
        chasing = upper_open * (lacking > 0)
        per_face = lacking / (upper_open * self.faces).sum(1, keepdim=True).clamp(min=1)
        inputs = [
            card_features(card)[:, : features.TOTAL],
            chasing * (per_face <= N_DICE),
            chasing * (card.pace[:, None] / self.faces / 2).clamp(-1.5, 1.5),
            chasing * (card.pace[:, None] >= self.faces),
            columns(card.pace >= 0),
            per_face.clamp(max=N_DICE + 1) / 2 - 1,
            take(self.one_hot, reading.rolls_left),
        ]
        if self.duel:
            inputs.append(rival_features(reading))
        points = take(self.points, reading.joker * N_ROLLS + reading.roll)
        joker, upper, armed = (x[:, None].float() for x in (reading.joker, card.upper, card.armed))
        gains = rules.gain.py_func(points, points * self.is_upper, joker, upper, armed)
        gains = nn.functional.pad(gains / rules.YATZY_POINTS, (FIRST_SCORE, 0))
        return torch.cat(inputs, 1), take(self.entry, reading.roll), gains


class MoveHead(Tables):
    """Scores the 44 actions from a hidden layer. Moves with a trait in common share weights."""

    def __init__(self, hidden: int, rank: int = 64) -> None:
        super().__init__()
        traits = torch.block_diag(torch.tensor(_keep_traits()), torch.tensor(_outcome_traits()))
        self.add_tables(traits=traits.numpy())
        self.query = nn.Linear(hidden, rank + 2)
        self.shared = nn.Parameter(torch.randn(traits.shape[1], rank) * 0.1)
        self.own = nn.Parameter(torch.zeros(len(traits), rank))
        self.gain_weight = nn.Parameter(torch.ones(()))
        with torch.no_grad():
            self.query.weight *= 0.1
            self.query.bias.zero_()

    def forward(self, hidden: Tensor, entry: Tensor, gains: Tensor) -> Tensor:
        query = self.query(hidden)
        scores = nn.functional.linear(query[:, 2:], self.traits @ self.shared + self.own)
        return scores.gather(1, entry) + query[:, :1] + gains * (self.gain_weight + query[:, 1:2])


class MovePolicy(Policy):
    """PPO's logits, or DQN's action values."""

    def __init__(self, layers: Sequence[int], duel: bool = False, unit: str = "logits") -> None:
        super().__init__()
        self.unit, self.plays_to_win = unit, duel
        self.inputs = MoveInputs(duel)
        self.body = perceptron(self.inputs.width, layers)
        self.head = MoveHead(layers[-1])

    def scores(self, reading: Reading) -> Tensor:
        inputs, entry, gains = self.inputs(reading)
        return self.head(self.body(inputs), entry, gains)

    def judge(self, reading: Reading) -> Judgement:
        scores = self.scores(reading)
        return Judgement(scores, self.scores(as_solo(reading)) if self.inputs.duel else scores)
