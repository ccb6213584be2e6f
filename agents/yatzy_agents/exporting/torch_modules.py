"""Makes an agent of a user's own torch module."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.observation import Observation, row_features
from yatzy_agents.graphs.policy import Judgement, Policy, as_solo
from yatzy_agents.graphs.reading import Reading
from yatzy_env import Games
from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.rules import Rules, RulesLike


class ModulePolicy(Policy):
    """Its network reads the observation of so many `seats`, or with None the row as floats.

    `normalize` is a `VecNormalize`, whose statistics it applies first.
    """

    def __init__(
        self, network: nn.Module, seats: int | None, normalize: Any = None, rules: RulesLike = None
    ) -> None:
        super().__init__(rules)
        self.network = network
        self.observation = Observation(seats, self.rules) if seats else None
        self.plays_to_win = seats == 2
        self.clip = float(normalize.clip_obs) if normalize else None
        if normalize:
            statistics = normalize.obs_rms
            self.add_tables(
                shift=statistics.mean, scale=np.sqrt(statistics.var + normalize.epsilon)
            )

    def scores(self, reading: Reading) -> Tensor:
        if self.observation is None:
            inputs = row_features(reading, self.rules)
        else:
            inputs = self.observation(reading)
        if self.clip is not None:
            inputs = ((inputs - self.shift) / self.scale).clamp(-self.clip, self.clip)
        return self.network(inputs)

    def judge(self, reading: Reading) -> Judgement:
        scores = self.scores(reading)
        sees_opponent = self.observation is None or self.plays_to_win
        return Judgement(scores, self.scores(as_solo(reading)) if sees_opponent else scores)


def from_torch(module: nn.Module, observation: str, rules: RulesLike, seats: int | None) -> Policy:
    one_of("observation", observation, ("features", "position"))
    one_of("seats", seats, (1, 2, None))
    if not isinstance(module, nn.Module):
        raise YatzyError(f"from_torch needs a torch.nn.Module, not {shown(module)}")
    rules, network, failures = Rules.named(rules), copy.deepcopy(module).cpu().eval(), []
    rows = torch.tensor(Games(3, rules=rules).rows())
    for tried in [None] if observation == "position" else [seats] if seats else [1, 2]:
        agent = ModulePolicy(network, tried, rules=rules).eval()
        try:
            with torch.no_grad():
                scores = agent.scores(agent.reader(rows))
        except Exception as error:
            failures.append(f"{type(error).__name__}: {' '.join(str(error).split())}")
            continue
        if getattr(scores, "shape", None) != (len(rows), rules.n_actions):
            given = list(scores.shape) if isinstance(scores, Tensor) else type(scores).__name__
            raise YatzyError(
                f"the module must give one score an action, [3, {rules.n_actions}] for 3 rows "
                f"under the rules {rules}, but gives {given}"
            )
        agent.plays_to_win |= seats == 2
        return agent
    raise YatzyError(
        f'the module fails on observation="{observation}" under the rules {rules} ({failures[0]}): '
        "it must take one float32 tensor [n, width], as the environment gives"
    )
