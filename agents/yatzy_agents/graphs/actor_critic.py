"""PPO's policy and critic, which share a network.

The critic values each move. A position's value is the policy's mean of those values.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.exact.states import space_of, state_of
from yatzy_agents.graphs import legal_moves
from yatzy_agents.graphs.moves import RANK, MoveHead, MovePolicy, move_scores
from yatzy_agents.graphs.policy import not_training
from yatzy_env.rules.dice import REROLLS
from yatzy_env.rules.rows import read_turns

_MASKED_LOGIT = -1e8
_NO_DRAWS = np.empty(0, np.float32)


class Positions(NamedTuple):
    """Positions that differ only in what the network does not read may share their inputs."""

    rows: np.ndarray  # [n, width]
    inputs: Tensor  # [m, inputs]
    places: np.ndarray  # [n]: each row's among the inputs

    def take(self, which: np.ndarray) -> "Positions":
        used, places = np.unique(self.places[which], return_inverse=True)
        inputs = self.inputs.index_select(0, torch.as_tensor(used, device=self.inputs.device))
        return Positions(self.rows.take(which, 0), inputs, places)


class Judged(NamedTuple):
    """Three tensors [n]."""

    log_chance: Tensor  # of the action
    entropy: Tensor
    value: Tensor  # of the action


class Drawn(NamedTuple):
    """Four arrays [n]."""

    places: np.ndarray  # among the inputs
    actions: np.ndarray
    log_chances: np.ndarray  # of the actions
    values: np.ndarray  # of the positions


class ActorCritic(nn.Module):
    """`compiled` is for the CPU. Without it, all is plain torch, which runs on any device."""

    def __init__(self, actor: MovePolicy, compiled: bool) -> None:
        super().__init__()
        self.actor, self.critic = actor, MoveHead(actor.hidden_width, rules=actor.rules)
        self.compiled = compiled

    def forward(self, positions: Positions, actions: np.ndarray) -> Judged:
        queries = self.queries(positions.inputs)
        return self.judge(positions.rows, positions.places, queries, self.vectors(), actions)

    def queries(self, inputs: Tensor) -> Tensor:
        """[m, head, RANK + 2], with each head's own weight of the gain added in."""
        heads = (self.actor.head, self.critic)
        pad = nn.functional.pad
        weight = torch.cat([head.query.weight for head in heads])
        bias = torch.cat([x.query.bias + pad(x.gain_weight[None], (1, RANK)) for x in heads])
        return nn.functional.linear(self.actor.body(inputs), weight, bias).view(-1, 2, RANK + 2)

    def vectors(self) -> Tensor:
        """[entry, head, RANK]"""
        return torch.stack([self.actor.head.vectors(), self.critic.vectors()], 1)

    def judge(
        self,
        rows: np.ndarray,
        places: np.ndarray,
        queries: Tensor,
        vectors: Tensor,
        actions: np.ndarray,
        draws: np.ndarray = _NO_DRAWS,
    ) -> Judged:
        """With `draws` from 0 to 1, it first fills `actions` with what the policy plays on them.
        The value is then the position's."""
        if self.compiled:
            known = (self.actor.rules.record, self.actor.inputs.entry.numpy(), rows, places)
            return Judged(*_LegalMoves.apply(known, queries, vectors, draws, actions))
        device = queries.device
        reading = self.actor.reader(torch.tensor(rows, device=device))
        own, moves = queries[torch.tensor(places, device=device)], self.actor.inputs.moves(reading)
        logits, scores = (move_scores(own[:, h], vectors[:, h], 0, *moves) for h in range(2))
        logits = torch.where(reading.mask, logits, _MASKED_LOGIT)
        log_chances, chances = logits.log_softmax(1), logits.softmax(1)
        if len(draws):
            passed = chances.cumsum(1)
            drawn = torch.tensor(draws, device=device)[:, None] * passed[:, -1:] * (1 - 1e-6)
            actions[:] = (passed > drawn).byte().argmax(1).cpu().numpy()
        played = torch.tensor(actions, device=device)[:, None]
        value = (chances * scores).sum(1) if len(draws) else scores.gather(1, played)[:, 0]
        return Judged(log_chances.gather(1, played)[:, 0], -(chances * log_chances).sum(1), value)


class _LegalMoves(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, known: tuple, queries: Tensor, vectors: Tensor, draws: Any, actions: np.ndarray
    ) -> Tensor:
        _, entries, rows, places = known
        weights = (queries.detach().numpy(), vectors.detach().numpy())
        lines = len(rows) if any(ctx.needs_input_grad) else 1
        listed = np.empty((lines, entries.shape[1] + 1), legal_moves.MOVE)
        out = np.empty((len(Judged._fields), len(rows)), np.float32)
        legal_moves.forward(*known, *weights, draws, actions, listed, out)
        ctx.kept = (places, *weights, actions, listed, out)
        return torch.from_numpy(out)

    @staticmethod
    def backward(ctx: Any, *by_out: Tensor) -> tuple[Tensor | None, ...]:
        gradients = [torch.zeros(weights.shape) for weights in ctx.kept[1:3]]
        legal_moves.backward(*ctx.kept, *(x.contiguous().numpy() for x in (*by_out, *gradients)))
        return None, *gradients, None, None


class Acting:
    """Plays with weights that stay as they are. So it passes no inputs through the network twice,
    where it can tell that they are the same, and it keeps them all for the update."""

    def __init__(self, network: ActorCritic, most_positions: int) -> None:
        self._network, actor = network, network.actor
        device = actor.head.own.device
        self._inputs = torch.empty(most_positions, actor.inputs.width, device=device)
        self._queries = torch.empty(most_positions, 2, RANK + 2, device=device)
        self._key_shape = (space_of(actor.rules).n_states, 2, REROLLS + 1)
        n_keys = math.prod(self._key_shape) * actor.inputs.reads_only_state
        self._place_of = np.zeros(n_keys, np.int32)  # it holds only where `_keys` agrees
        self._keys = np.empty(most_positions, np.int64)

    @torch.no_grad()
    def begin(self) -> None:
        """Call it whenever the weights may have changed."""
        self._count, self._vectors = 0, self._network.vectors()

    @property
    def inputs(self) -> Tensor:
        """All since `begin`."""
        return self._inputs[: self._count]

    @torch.no_grad()
    def draw(self, rows: np.ndarray) -> Drawn:
        """Draw a move for each row, by the policy's chances."""
        network, start = self._network, self._count
        places, new = self._placed(rows)
        if len(new):
            self._count += len(new)
            new_rows = torch.as_tensor(rows.take(new, 0), device=self._inputs.device)
            inputs = network.actor.inputs.of_rows(new_rows, network.actor.reader)
            self._inputs[start : self._count] = inputs
            with not_training(network):
                self._queries[start : self._count] = network.queries(inputs)
        actions, draws = np.empty(len(rows), np.int64), torch.rand(len(rows)).numpy()
        judged = network.judge(rows, places, self._queries, self._vectors, actions, draws)
        log_chance, value = judged.log_chance.cpu().numpy(), judged.value.cpu().numpy()
        if not np.isfinite(value).all():
            raise FloatingPointError
        return Drawn(places, actions, log_chance, value)

    def _placed(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows' places, and the rows whose inputs are to be added for that."""
        count, rules = self._count, self._network.actor.rules
        if not len(self._place_of):
            return count + np.arange(len(rows)), np.arange(len(rows))
        turns = read_turns(rows, rules)
        parts = (state_of(rules, turns), turns.armed, turns.rolls_left)  # a state may lack `armed`
        keys = np.ravel_multi_index(parts, self._key_shape)
        places = self._place_of[keys]
        unseen = np.flatnonzero((places >= count) | (self._keys[places] != keys))
        new_keys, first = np.unique(keys[unseen], return_index=True)
        self._keys[count : count + len(first)] = new_keys
        self._place_of[new_keys] = count + np.arange(len(first))
        return self._place_of[keys].astype(np.int64), unseen[first]
