"""The value learner's network, and the policy that looks ahead on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.exact.states import space_of
from yatzy_agents.graphs.policy import Judgement, Policy, perceptron
from yatzy_agents.graphs.reading import Reading, take
from yatzy_agents.graphs.turn import ILLEGAL, LookAhead, Outcomes, State, with_ties
from yatzy_agents.players.card_values import points_to_come
from yatzy_env.rules import RulesLike


def layers_of(module: nn.Module, prefix: str = "") -> list[str]:
    """The names of its linear layers, in their order."""
    named = module.named_modules(prefix=prefix)
    return [name for name, part in named if isinstance(part, nn.Linear)]


class ValuePolicy(Policy):
    """One pass of the network values a set of open boxes at all upper totals."""

    unit = "expected final total"

    def __init__(
        self, layers: Sequence[int], rules: RulesLike = None, knows_odds: bool = True
    ) -> None:
        super().__init__(rules)
        rules, n_uppers = self.rules, self.rules.upper_goal + 1
        self.outcomes, self.look_ahead = Outcomes(rules), LookAhead(rules, knows_odds)
        self.knows_odds = knows_odds
        self.network = perceptron(rules.n_boxes + 1, layers)
        self.network.append(nn.Linear(layers[-1], n_uppers + 3))
        blocks = (2 * self.outcomes.next_box + self.outcomes.next_arms).numpy()
        _, first, shared = np.unique(blocks, return_index=True, return_inverse=True)
        self.add_tables(
            first=first,
            start=shared * n_uppers,
            par=rules.par[1 << np.arange(rules.n_boxes) & rules.upper_boxes].astype(float),
            lacking=rules.upper_goal - np.arange(n_uppers, dtype=float),
        )

    def to_come(self, open_boxes: Tensor, armed: Tensor) -> Tensor:
        """[..., upper]: the points to come: the boxes', and part of the bonus."""
        armed = armed.float()[..., None] * int(self.rules.yatzy_bonus > 0)  # as in a state
        out, bonus = (
            self.network(torch.cat([open_boxes, armed], -1) * 2 - 1),
            self.rules.upper_bonus,
        )
        return points_to_come(out, open_boxes, self.par, self.lacking, bonus, torch.sigmoid)

    def metadata(self) -> dict[str, Any]:
        """What `players.card_values` needs beside the weights. A subclass may judge otherwise."""
        if type(self) is not ValuePolicy or not self.knows_odds:
            return {}
        return {"quick": {"value_layers": layers_of(self)}}

    def block_values(self, blocks: Tensor) -> Tensor:
        """[n, upper], for blocks numbered `state // (upper_goal + 1)`."""
        filled = take(self.reader.has_bit, blocks % len(self.reader.has_bit))
        return self.to_come(1 - filled.float(), blocks // len(self.reader.has_bit))

    @torch.no_grad()
    def table(self) -> np.ndarray:
        """float64 [state]: the network's value of every state."""
        blocks = torch.arange(space_of(self.rules).n_blocks, device=self.first.device)
        return self.block_values(blocks).cpu().double().numpy().ravel()

    def successor_values(self, after: State) -> Tensor:
        """[n, successors]: the points to come."""
        values = self.to_come(
            *(part.index_select(1, self.first) for part in (after.open, after.armed))
        )
        return values.flatten(1).gather(1, self.start + after.upper)

    def judge(self, reading: Reading) -> Judgement:
        legal, gains = self.outcomes(reading.own, self.reader)
        to_come = self.outcomes.spread(self.successor_values(self.outcomes.successors(reading.own)))
        points = self.look_ahead(torch.where(legal, gains + to_come, ILLEGAL), reading)
        totals = with_ties(points + reading.own.total.float()[:, None], reading.mask)
        return Judgement(totals, totals)
