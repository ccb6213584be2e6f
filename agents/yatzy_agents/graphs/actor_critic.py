"""PPO's policy and critic, which share a body.

The critic values each move. A position's value is the policy's mean of those values.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.moves import MovePolicy
from yatzy_agents.graphs.policy import not_training
from yatzy_agents.graphs.precision import in_bfloat16
from yatzy_agents.graphs.reading import Reading
from yatzy_env.engine import turns

_MASKED_LOGIT = -1e8


class Judged(NamedTuple):
    """Three tensors, with one figure for each move that was made."""

    log_chances: Tensor
    entropies: Tensor  # of its position
    values: Tensor


class Drawn(NamedTuple):
    log_chances: Tensor  # [n]: of the actions
    values: Tensor  # [n]: of the positions


class ActorCritic(nn.Module):
    """Where whole turns are played, `between_turns` values the positions between them. The critic
    then gives a move's worth as that does, less the worth of the turn's beginning."""

    def __init__(self, actor: MovePolicy, between_turns: Any, bfloat16: bool) -> None:
        super().__init__()
        self.actor, self.critic, self.between_turns = actor, actor.new_head(), between_turns
        self._may_round = bfloat16

    def forward(self, inputs: Tensor, *moves: Tensor | None) -> tuple[Tensor, Tensor]:
        """The logits and the values of some moves."""
        with in_bfloat16(self._may_round):
            hidden = self.actor.body(inputs.flatten(0, -2)).unflatten(0, inputs.shape[:-1])
            return self.actor.head(hidden, *moves).float(), self.critic(hidden, *moves).float()

    def read(self, rows: Tensor) -> tuple[Tensor, ...]:
        """Some positions, as `draw` and `judge` take them: the masks, the inputs, the moves."""
        reading = self.actor.reader(rows)
        return reading.mask, *self.actor.inputs(reading)

    @torch.no_grad()
    def draw(self, mask: Tensor, *inputs_and_moves: Tensor) -> tuple[Tensor, Drawn]:
        """An action in each position, by its chance."""
        with not_training(self):
            logits, values = self(*inputs_and_moves)
        chances = logits.masked_fill(~mask, _MASKED_LOGIT).softmax(1)
        if not (expected := torch.linalg.vecdot(chances, values)).isfinite().all():
            raise FloatingPointError
        passed = chances.cumsum(1)  # this takes a tenth of the time of `multinomial`
        draws = torch.rand_like(passed[:, :1]) * passed[:, -1:] * (1 - 1e-6)
        actions = torch.searchsorted(passed, draws, right=True)
        return actions[:, 0], Drawn(chances.gather(1, actions)[:, 0].log(), expected)

    def judge(self, actions: Tensor, mask: Tensor, *inputs_and_moves: Tensor) -> Judged:
        logits, values = self(*inputs_and_moves)
        logits = logits.masked_fill(~mask, _MASKED_LOGIT)
        log_chances = logits.log_softmax(1)
        log_chance, value = (x.gather(1, actions[:, None])[:, 0] for x in (log_chances, values))
        return Judged(log_chance, -torch.linalg.vecdot(logits.softmax(1), log_chances), value)

    def tables(self, reading: Reading, gains: Tensor) -> tuple[Tensor, Tensor]:
        """The logits and the values of all that a turn may bring: [n, rolls left * entry]."""
        inputs, terms = self.actor.inputs.of_turns(reading, gains)
        logits, values = self(inputs, None, *terms)
        return logits.flatten(1), values.flatten(1)


def judge_turns(logits: Tensor, values: Tensor, played: turns.Played) -> Judged:
    """Of the moves in turns that were played by these tables, in the order of `played`."""
    made = torch.as_tensor(np.flatnonzero(played.counts), device=logits.device)
    places = torch.as_tensor(played.places, device=logits.device).flatten(1)
    games = torch.arange(len(places), device=places.device)[:, None]
    # The gradients of a repeated place must add up in a fixed order, for an exact resume. `gather`
    # does so on the CPU, and indexing on a GPU.
    own = values.gather(1, places) if values.is_cpu else values[games, places]
    figures = *_Softmax.apply(logits, played), own
    return Judged(*(each.flatten().index_select(0, made) for each in figures))


class _Softmax(torch.autograd.Function):
    """Ties the log-chances and entropies that the engine met to the logits that it was given."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, played: turns.Played) -> tuple[Tensor, ...]:
        ctx.played, ctx.shape = played, logits.shape
        return tuple(logits.new_tensor(each) for each in (played.log_chances, played.entropies))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        out = torch.zeros(ctx.shape)
        turns.add_gradient(
            ctx.played, *(x.cpu().contiguous().numpy() for x in gradients), out.numpy()
        )
        return out.to(gradients[0].device), None
