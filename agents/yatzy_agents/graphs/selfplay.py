"""The policy of `selfplay`: it looks ahead as the robot does, on what it has learned by itself.

The odds are those that it has counted in play. One network learns each card's points to come, and
another the chance of winning. It has no `win_chance` output: taking the luck out of a duel needs a
look-ahead on the true odds.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from yatzy_agents.exact.win_constants import DECIDED
from yatzy_agents.graphs.curves import CurvePolicy, for_the_win
from yatzy_agents.graphs.policy import Judgement, perceptron
from yatzy_agents.graphs.reading import Reading, columns
from yatzy_agents.graphs.turn import ILLEGAL, State, with_ties
from yatzy_agents.graphs.value import ValuePolicy, layers_of
from yatzy_agents.players.selfplay_chances import pace_of, shape_of
from yatzy_env.rules import RulesLike

_SHAPE_WIDTH = 32


class SelfPlayPolicy(CurvePolicy):
    def __init__(self, layers: Sequence[int], steps: int, rules: RulesLike = None) -> None:
        super().__init__(rules)
        self.solo = ValuePolicy(layers, self.rules, knows_odds=False)
        self.outcomes = self.solo.outcomes
        self.shape = perceptron(self.rules.n_boxes + 3, [_SHAPE_WIDTH])
        self.shape.append(nn.Linear(_SHAPE_WIDTH, 3))
        self.add_curve_layers(layers, steps)

    def to_come(self, state: State) -> Tensor:
        """For one state a row, [n, 1], or else for each row's successors."""
        if state.upper.shape[1] > 1:
            return self.solo.successor_values(state)
        return self.solo.to_come(state.open, state.armed).gather(2, state.upper[..., None])[..., 0]

    def figures(self, state: State) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The mean comes from the solo network. The rest is whatever helps to tell who wins."""
        lacking = (self.rules.upper_goal - state.upper).float()
        pace = pace_of(state.open, self.solo.par, lacking)
        shape = self.shape(torch.cat([state.open, columns(pace, lacking <= 0, state.armed)], -1))
        return self.to_come(state).detach(), *shape_of(shape, state.open, torch.exp)

    def metadata(self) -> dict[str, Any]:
        """For `players.selfplay_chances`, beside the weights. A subclass may judge otherwise."""
        if type(self) is not SelfPlayPolicy:
            return {}
        layers = {
            "solo_layers": layers_of(self.solo),
            "shape_layers": layers_of(self.shape, "shape"),
        }
        return {"quick": {"version": "selfplay-1", "layers": self.curve_layers()} | layers}

    def outcome_values(self, reading: Reading, lead: Tensor, decided: float = 0) -> Tensor:
        """[n, 1 + leads, outcomes]: the points to come, and then the chance of winning from each of
        the leads [n, leads]."""
        legal, gains = self.outcomes(reading.own, self.reader)
        after = self.outcomes.successors(reading.own)
        points = gains + self.outcomes.spread(self.to_come(after))
        ahead = lead[:, :, None] + gains[:, None]
        ends = (reading.other.round == self.rules.n_boxes)[:, None, None]
        replies = self.replies(reading.other, after, -ahead, decided)
        wins = torch.where(ends, (ahead.sign() + 1) / 2, 1 - replies)
        return torch.where(legal[:, None], torch.cat([points[:, None], wins], 1), ILLEGAL)

    def judge_solo(self, reading: Reading) -> Tensor:
        return self.solo.judge(reading).solo

    def judge(self, reading: Reading) -> Judgement:
        lead = (reading.own.total - reading.other.total).float()[:, None]
        outcomes = self.outcome_values(reading, lead, DECIDED)
        points, wins = (self.solo.look_ahead(outcomes[:, part], reading) for part in (0, 1))
        totals, wins = points + reading.own.total.float()[:, None], wins * ~reading.solo[:, None]
        preferences = for_the_win(totals, wins.clamp(0, 1), reading.mask)
        return Judgement(preferences, with_ties(totals, reading.mask))
