"""The value learner's network, and the policy that looks ahead on it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.exact.states import N_FILLED, N_UPPERS
from yatzy_agents.graphs.policy import Judgement, Policy, perceptron
from yatzy_agents.graphs.reading import Reading, take
from yatzy_agents.graphs.turn import (
    ILLEGAL,
    SUCCESSOR_ARMS,
    SUCCESSOR_BOX,
    LookAhead,
    Outcomes,
    with_ties,
)
from yatzy_env.features import PAR
from yatzy_env.rules import N_BOXES, N_UPPER, UPPER_BONUS, UPPER_GOAL

_POINTS_PER_UNIT = 16.0  # about what a box brings, so that the layers work near 1
_PACE_PER_UNIT = 5.0


class ValuePolicy(Policy):
    """One pass of the network values a set of open boxes at all 64 upper totals."""

    unit = "expected final total"

    def __init__(self, layers: Sequence[int]) -> None:
        super().__init__()
        self.outcomes, self.look_ahead = Outcomes(), LookAhead()
        self.network = perceptron(N_BOXES + 1, layers).append(nn.Linear(layers[-1], N_UPPERS + 3))
        _, first, shared = np.unique(
            2 * SUCCESSOR_BOX + SUCCESSOR_ARMS, return_index=True, return_inverse=True
        )
        self.add_tables(
            first=first,
            start=shared * N_UPPERS,
            par=np.array([PAR[1 << box] if box < N_UPPER else 0 for box in range(N_BOXES)], float),
            lacking=UPPER_GOAL - np.arange(N_UPPERS, dtype=float),
        )

    def to_come(self, open_boxes: Tensor, armed: Tensor) -> Tensor:
        """[..., 64]: the points to come at each upper total: the boxes', and part of the bonus."""
        count = open_boxes.sum(-1, keepdim=True)
        inputs = torch.cat([open_boxes, armed.float()[..., None]], -1) * 2 - 1
        out = self.network(inputs)
        boxes = (out[..., :1] * count.sqrt() + count) * _POINTS_PER_UNIT
        pace = ((open_boxes * self.par).sum(-1, keepdim=True) - self.lacking) / _PACE_PER_UNIT
        share = torch.sigmoid(out[..., 1:2] + (1 + out[..., 2:3]) * pace + out[..., 3:])
        return (boxes + UPPER_BONUS * share * (self.lacking > 0)) * count.clamp(max=1)

    def block_values(self, blocks: Tensor) -> Tensor:
        """[n, 64], for blocks numbered `state // 64`."""
        filled = take(self.reader.has_bit, blocks % N_FILLED)
        return self.to_come(1 - filled.float(), blocks // N_FILLED)

    @torch.no_grad()
    def table(self) -> np.ndarray:
        """float64 [state]: the network's value of every state."""
        blocks = torch.arange(2 * N_FILLED, device=self.first.device)
        return self.block_values(blocks).double().cpu().numpy().ravel()

    def judge(self, reading: Reading) -> Judgement:
        legal, gains = self.outcomes(reading.own, self.reader)
        after = self.outcomes.successors(reading.own)
        values = self.to_come(
            *(part.index_select(1, self.first) for part in (after.open, after.armed))
        )
        to_come = self.outcomes.spread(values.flatten(1).gather(1, self.start + after.upper))
        points = self.look_ahead(torch.where(legal, gains + to_come, ILLEGAL), reading)
        totals = with_ties(points + reading.own.total.float()[:, None], reading.mask)
        return Judgement(totals, totals)
