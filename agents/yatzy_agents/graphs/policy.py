"""What every exportable policy is."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.reading import MASKED, Reader, Reading, Tables
from yatzy_env.rules import RulesLike
from yatzy_env.rules.rows import as_rows, read_turns


class Judgement(NamedTuple):
    """What a policy's `judge` returns.

    Three tensors [n, actions], whose entries outside the mask mean nothing.
    """

    preferences: Tensor
    solo: Tensor  # the preferences if there were no opponent; the weaker levels use these
    win_chance: Tensor | None = None


class Policy(Tables):
    """A subclass implements `judge`. It is then an agent, and can be exported."""

    unit = "logits"  # of the preferences
    plays_to_win = False  # rather than for points
    rows_at_once = 256  # beyond these, intermediate values outgrow the cache

    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.reader = Reader(self.rules)

    @property
    def estimates_wins(self) -> bool:
        return hasattr(self, "win_chances")

    def judge(self, reading: Reading) -> Judgement:
        """Score every action of some positions."""
        raise NotImplementedError

    def judge_solo(self, reading: Reading) -> Tensor:
        """The preferences with the opponent's card ignored."""
        return self.judge(reading).solo

    def metadata(self) -> dict[str, Any]:
        """Any further entries for its robot's file."""
        return {}

    def scores(self, reading: Reading) -> Tensor:
        """The preferences alone."""
        return self.judge(reading).preferences

    def forward(self, rows: Tensor) -> Tensor:
        """The masked preferences."""
        reading = self.reader(rows)
        return torch.where(reading.mask, self.scores(reading), MASKED)

    @torch.no_grad()
    def in_batches(self, function: Callable[[Tensor], Any], rows: np.ndarray) -> np.ndarray:
        whole = torch.tensor(as_rows(rows, self.rules), device=self.reader.bits.device)
        batches = whole.split(self.rows_at_once)
        with not_training(self):
            return torch.cat([function(batch) for batch in batches]).cpu().numpy()

    def act(self, rows: np.ndarray) -> np.ndarray:
        """int [n]: the best legal action for each row."""
        read_turns(rows, self.rules)
        return self.in_batches(self, rows).argmax(1)


@contextlib.contextmanager
def not_training(module: nn.Module) -> Iterator[None]:
    """Within it, dropout is off and no running statistics move."""
    training = [part for part in module.modules() if part.training]
    for part in training:
        part.training = False
    try:
        yield
    finally:
        for part in training:
            part.training = True


def as_solo(reading: Reading) -> Reading:
    return reading._replace(solo=torch.ones_like(reading.solo))


def perceptron(inputs: int, layers: Sequence[int]) -> nn.Sequential:
    """Hidden layers only: it ends in an activation."""
    stack: list[nn.Module] = []
    for before, width in zip([inputs, *layers], layers, strict=False):
        stack += [nn.Linear(before, width), nn.SiLU(inplace=True)]
    return nn.Sequential(*stack)


def small_linear(inputs: int, outputs: int) -> nn.Linear:
    """A last layer, whose outputs begin near 0."""
    layer = nn.Linear(inputs, outputs)
    with torch.no_grad():
        layer.weight *= 0.1
        layer.bias.zero_()
    return layer
