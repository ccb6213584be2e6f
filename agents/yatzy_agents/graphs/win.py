"""The winning robot: it looks ahead on the chance of winning, with the solver's figures.

Early on, a network estimates that chance. In play, the last four rounds rest on two solo tables
instead, and the last round is exact.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from yatzy_agents.exact.last_turn import last_turn_table
from yatzy_agents.exact.late_tables import LATE_BOXES
from yatzy_agents.exact.win_constants import DECIDED
from yatzy_agents.graphs.curves import CurvePolicy, for_the_win
from yatzy_agents.graphs.late import LateWins
from yatzy_agents.graphs.policy import Judgement
from yatzy_agents.graphs.reading import Cards, Reading, take
from yatzy_agents.graphs.solved import WithMoments
from yatzy_agents.graphs.turn import ILLEGAL, State, with_ties
from yatzy_env.rules import RulesLike
from yatzy_env.rules.transition import outcome


class WinPolicy(CurvePolicy, WithMoments):
    def __init__(self, layers: Sequence[int], steps: int, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.add_curve_layers(layers, steps)
        self.late = LateWins(self.rules)
        row, chances, self.lowest_lead = last_turn_table(self.rules)
        self.n_leads = chances.shape[1]
        game_over = (outcome(self.lowest_lead + np.arange(self.n_leads)) + 1) / 2
        self.add_tables(
            last_row=np.append(row.ravel(), len(chances)),
            last_chances=np.vstack([chances, game_over]).ravel(),
            box_numbers=np.arange(self.rules.n_boxes, dtype=np.float32),
        )

    def _last_turn(self, mover: Cards, lead: Tensor) -> Tensor:
        """The exact chance of a mover who has one box left, or none."""
        box = (mover.open * self.box_numbers).sum(1).long()
        entry = (box * 2 + mover.armed) * (self.rules.upper_goal + 1) + mover.upper
        row = take(
            self.last_row,
            torch.where(mover.round == self.rules.n_boxes - 1, entry, len(self.last_row) - 1),
        )
        column = (lead - self.lowest_lead).clamp(0, self.n_leads - 1).long()
        return take(self.last_chances, row[:, None, None] * self.n_leads + column)

    def outcome_wins(
        self, reading: Reading, gains: Tensor, after: State, lead: Tensor, decided: float = 0
    ) -> Tensor:
        """[n, leads, outcomes]: the chance of winning after each outcome, from leads [n, leads]."""
        behind = -(lead[:, :, None] + gains[:, None])
        estimate = self.replies(reading.other, after, behind, decided)
        last_round = (reading.own.round == self.rules.n_boxes - 1)[:, None, None]
        return 1 - torch.where(last_round, self._last_turn(reading.other, behind), estimate)

    def judge(self, reading: Reading) -> Judgement:
        legal, gains = self.outcomes(reading.own, self.reader)
        after = self.outcomes.successors(reading.own)
        totals = self.totals(reading, legal, gains, after)
        lead = (reading.own.total - reading.other.total).float()[:, None]
        outcomes = self.outcome_wins(reading, gains, after, lead, DECIDED)[:, 0]
        own, other = self.outcomes.spread(self.entry(after)), self.entry(reading.other)
        to_play = self.rules.n_boxes - reading.own.round[:, None]
        is_late = (to_play <= LATE_BOXES) & (to_play > 1)
        outcomes = torch.where(is_late, self.late(own, other, lead + gains), outcomes)
        wins = self.look_ahead(torch.where(legal, outcomes, ILLEGAL), reading).clamp(0, 1)
        wins = wins * ~reading.solo[:, None]
        preferences = for_the_win(totals, wins, reading.mask)
        return Judgement(preferences, with_ties(totals, reading.mask), wins)

    def metadata(self) -> dict[str, Any]:
        """What `players.win_chances` needs beside the tables. A subclass may judge otherwise."""
        if type(self) is not WinPolicy:
            return {}
        facts = {"version": 1, "layers": self.curve_layers(), "spread_step": self._spread_step}
        return {"quick": facts | {"lowest_lead": self.lowest_lead, "n_leads": self.n_leads}}

    def win_chances(self, rows: np.ndarray) -> np.ndarray:
        return self.in_batches(lambda batch: self.judge(self.reader(batch)).win_chance, rows)
