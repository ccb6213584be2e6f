"""The graph that is exported: a policy, with the rungs of its ladder and its five levels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.policy import Policy
from yatzy_agents.graphs.reading import MASKED, Reading, Tables, take
from yatzy_agents.players.habits import CODES, HABITS, lure_table, prized_table
from yatzy_agents.players.strengths import CHAMPION, Ladder, chances_on_rungs, mixed, targets
from yatzy_env.rules import RulesLike
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.dice import N_ROLLS


class Rungs(Tables):
    def __init__(self, widths: Sequence[float], odds: Any, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.add_tables(
            lures=lure_table(self.rules),
            prized=prized_table(self.rules).astype(np.uint8),
            actions=np.arange(self.rules.n_actions),
            widths=np.array(widths, float)[:, None],
            odds=np.array(odds, float),
        )

    def forward(self, reading: Reading, solo: Tensor) -> Tensor:
        """[n, rungs, actions]"""
        takes = take(self.prized, reading.roll).float() * reading.boxes
        is_bound = takes.amax(1, keepdim=True) > 0
        allowed = (nn.functional.pad(takes, (FIRST_SCORE, 0)) > 0) | (reading.mask & ~is_bound)
        worth = torch.where(allowed, solo, MASKED)
        loss = torch.where(allowed, worth.amax(1, keepdim=True) - solo, 0)
        lures = take(self.lures, reading.rolls_left * N_ROLLS + reading.roll).float()
        lures = lures.unflatten(1, (len(HABITS), self.rules.n_boxes))
        is_free = ~is_bound & (reading.face == 0)[:, None]
        moves = (lures * (reading.boxes & is_free)[:, None]).amax(2).long() % CODES - 1
        best = worth.argmax(1, keepdim=True) == self.actions
        tempted = moves[:, :, None] == self.actions
        return chances_on_rungs(tempted.float(), best.float(), loss, self.widths, self.odds)


class LadderGraph(Tables):
    """From rows to the outputs that `docs/formats.md` lists, by their names."""

    def __init__(self, policy: Policy, ladder: Ladder) -> None:
        super().__init__(policy.rules)
        self.policy, self.rungs = policy, Rungs(ladder.widths, ladder.odds, self.rules)
        places = np.array([*map(ladder.place, targets(self.rules).values()), CHAMPION])
        self.add_tables(
            shares=mixed(np.eye(len(ladder.means))[None], places),
            as_champion=(places[:, None] == CHAMPION).astype(float),
            means=np.array(ladder.means, float),
        )

    def forward(self, position: Tensor) -> dict[str, Tensor]:
        reading = self.policy.reader(position)
        judgement = self.policy.judge(reading)
        preferences = torch.where(reading.mask, judgement.preferences, MASKED)
        action = preferences.argmax(1)
        champion = (action[:, None, None] == self.rungs.actions).float()
        ladder = self.rungs(reading, judgement.solo)
        levels = self.shares @ ladder + self.as_champion * champion
        outputs = {"action": action, "preferences": preferences, "levels": levels}
        if judgement.win_chance is not None:
            outputs["win_chance"] = judgement.win_chance * reading.mask
        means = self.means.expand(position.shape[0], -1)
        return outputs | {"ladder": ladder, "ladder_means": means}
