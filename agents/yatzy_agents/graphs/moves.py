"""The network of the learners that have no model of the dice.

What a move is worth depends on the card and on what the move leaves: the kept dice, or the box
and its points. It does not depend on the dice that are thrown away. So the network reads only the
card and the rolls left, scores all 210 keeps and all outcomes, and the roll picks its actions from
those. It is told what each move is, but nothing of the odds.

On the raw observation it is a plain network instead, which is told nothing of any move.
"""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.exact.states import space_of
from yatzy_agents.graphs.move_inputs import MoveInputs, RawInputs
from yatzy_agents.graphs.policy import (
    Judgement,
    Policy,
    as_solo,
    not_training,
    perceptron,
    small_linear,
)
from yatzy_agents.graphs.reading import Reading, Tables
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.dice import FIRST_ROLL, KEEP_COUNTS, N_DICE, N_FACES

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


class RawHead(nn.Module):
    """Scores actions by their numbers, as a constant for them all plus a figure for each."""

    def __init__(self, hidden: int, rules: Rules) -> None:
        super().__init__()
        self.query = small_linear(hidden, 1 + rules.n_actions)

    def forward(self, hidden: Tensor) -> Tensor:
        constant, own = self.query(hidden).float().tensor_split([1], 1)
        return own + 3 * constant  # so that a value's large common part is quick to learn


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

    rows_at_once = 1024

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
            RawInputs(duel, self.rules) if inputs == "raw" else MoveInputs(duel, self.rules, inputs)
        )
        width = self.inputs.width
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

    def judge_solo(self, reading: Reading) -> Tensor:
        return self.scores(as_solo(reading))

    def judge(self, reading: Reading) -> Judgement:
        scores = self.scores(reading)
        return Judgement(scores, self.judge_solo(reading) if self.plays_to_win else scores)
