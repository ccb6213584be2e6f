"""The late tables in a graph. `exact.late_tables` says what they hold."""

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact.late_tables import BLOCK, SURE, WIDTH, late_tables
from yatzy_agents.graphs.reading import Tables, take
from yatzy_env.rules import RulesLike


class LateWins(Tables):
    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        tables = late_tables(self.rules)
        # [place in the fetched blocks, lead % BLOCK]: the opponent's points, or WIDTH for none.
        points = WIDTH + np.arange(BLOCK) - np.arange(WIDTH + BLOCK)[:, None]
        self.add_tables(
            **tables._replace(wins=tables.wins.reshape(-1, BLOCK))._asdict(),
            points=np.arange(WIDTH),
            blocks=np.arange(-WIDTH // BLOCK, 1.0),
            points_at=np.where((points >= 0) & (points < WIDTH), points, WIDTH).ravel(),
        )

    def _chances_to_come(self, entry: Tensor) -> Tensor:
        """[n, WIDTH]"""
        entry = entry.clamp(max=len(self.come_start) - 2)[:, None]
        places, end = take(self.come_start, entry) + self.points, take(self.come_start, entry + 1)
        roots = take(self.to_come, torch.minimum(places, end.long() - 1)).float() * (places < end)
        return roots * roots / (roots * roots).sum(1, keepdim=True)

    def forward(self, own: Tensor, other: Tensor, leads: Tensor) -> Tensor:
        """[n, m]: the chance of winning with entries `own` [n, m] and `leads` [n, m], against the
        entry `other` [n]. It means nothing for an entry that is not late."""
        chances = torch.nn.functional.pad(self._chances_to_come(other), (0, 1))
        weights = chances.index_select(1, self.points_at).unflatten(1, (-1, BLOCK))
        own = own.clamp(max=len(self.win_low) - 1)
        first, end = (take(self.win_start, own + step).float() / BLOCK for step in (0, 1))
        place = first + (leads - take(self.win_low, own)) / BLOCK
        blocks = place.floor()[:, :, None] + self.blocks
        blocks = torch.minimum(torch.maximum(blocks, first[:, :, None]), end[:, :, None] - 1)
        wins = take(self.wins, blocks.long()).flatten(2).float() @ weights
        return wins.gather(2, ((place - place.floor()) * BLOCK).long()[:, :, None])[:, :, 0] / SURE
