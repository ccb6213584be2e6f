"""Levels that slip at random, for programs written against them. Export uses `graphs.ladder`.

A weaker level draws among the moves that fall less than its `width` short of the best, the
nearer the likelier, so its mistakes are small. It judges as if it played solo, so they are the
same size whether it leads or trails. A width of 0 plays as the champion.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.policy import Policy
from yatzy_agents.graphs.reading import MASKED, Reading, Tables, take
from yatzy_agents.players.temptations import prized_table
from yatzy_env.engine.sampling import draw_actions
from yatzy_env.rules import RulesLike
from yatzy_env.rules.actions import FIRST_SCORE


class Mistakes(Tables):
    def __init__(self, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.add_tables(made=prized_table(self.rules).astype(np.uint8))

    def forward(self, reading: Reading, solo: Tensor, widths: Tensor) -> Tensor:
        """[n, widths, actions]: each level's chance of each action."""
        # A made Yatzy or large straight goes in its open box, and a joker in its best legal box.
        takes = (
            take(self.made, reading.roll).bool() | (reading.joker > 0)[:, None]
        ) & reading.boxes
        bound = takes.float().amax(1, keepdim=True) > 0
        allowed = (nn.functional.pad(takes.float(), (FIRST_SCORE, 0)) > 0) | (reading.mask & ~bound)
        loss = torch.where(allowed, solo, MASKED).amax(1, keepdim=True) - solo
        loss = torch.where(bound, loss * 1e6, loss)
        nearness = (1 - loss[:, None] / widths[:, None]).clamp(0, 1) * allowed[:, None]
        weights = nearness * nearness
        return weights / weights.sum(2, keepdim=True)


class Level:
    """A policy at one width, as a solo agent. Calibration plays these."""

    def __init__(self, policy: Policy, width: float, seed: int = 0) -> None:
        self.policy, self.width, self.seed = policy, width, seed
        self.rules, self._mistakes = policy.rules, Mistakes(policy.rules)

    def act(self, rows: np.ndarray) -> np.ndarray:
        return self.act_with(rows, self.seed)

    @torch.no_grad()
    def act_with(self, rows: np.ndarray, seeds: Any) -> np.ndarray:
        reading = self.policy.reader(torch.tensor(rows))
        chances = self._mistakes(
            reading, self.policy.judge_solo(reading), torch.tensor([float(self.width)])
        )
        return draw_actions(chances[:, 0].numpy(), rows, seeds, self.rules)


class RobotGraph(Tables):
    """From rows to `action`, `preferences`, `levels` and, if the policy has one, `win_chance`."""

    def __init__(self, policy: Policy, widths: Sequence[float]) -> None:
        super().__init__(policy.rules)
        self.policy, self.mistakes = policy, Mistakes(self.rules)
        level_widths = np.array([*widths, 0.0])
        self.add_tables(
            widths=np.where(level_widths > 0, level_widths, 1),
            as_champion=level_widths[:, None] == 0,
            actions=np.arange(self.rules.n_actions),
        )

    def forward(self, position: Tensor) -> tuple[Tensor, ...]:
        reading = self.policy.reader(position)
        judgement = self.policy.judge(reading)
        preferences = torch.where(reading.mask, judgement.preferences, MASKED)
        action = preferences.argmax(1)
        champion = (action[:, None, None] == self.actions).float()
        weaker = self.mistakes(reading, judgement.solo, self.widths)
        outputs = (action, preferences, torch.where(self.as_champion, champion, weaker))
        if judgement.win_chance is None:
            return outputs
        return *outputs, judgement.win_chance * reading.mask
