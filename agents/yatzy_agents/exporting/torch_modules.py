"""Makes an agent of a user's own torch module."""

import copy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.observation import TWINS, row_features
from yatzy_agents.graphs.policy import Judgement, Policy, as_solo
from yatzy_agents.graphs.reading import Reading
from yatzy_env import Games
from yatzy_env.envs.episodes import OBSERVATIONS, bounds
from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.rules import Rules, RulesLike


class Inputs(NamedTuple):
    """What a network reads: an environment's observation, in a game of so many seats."""

    observation: str
    seats: int

    @property
    def is_row(self) -> bool:
        return self.observation == "position"

    def width(self, rules: Rules) -> int:
        return len(bounds(*self, rules)[0])


#: The row has one form for any number of seats.
EVERY_INPUT = [*(Inputs(name, seats) for name in TWINS for seats in (1, 2)), Inputs("position", 1)]


class ModulePolicy(Policy):
    """Its network reads `inputs` as floats.

    `normalize` is a `VecNormalize`, whose statistics it applies first.
    """

    def __init__(
        self, network: nn.Module, inputs: Inputs, normalize: Any = None, rules: RulesLike = None
    ) -> None:
        super().__init__(rules)
        self.network = network
        observation, seats = inputs
        self.observation = None if inputs.is_row else TWINS[observation](seats, self.rules)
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


def from_torch(
    module: nn.Module, observation: str | None, rules: RulesLike, seats: int | None
) -> Policy:
    name = "features" if observation is None else observation
    one_of("observation", name, OBSERVATIONS)
    one_of("seats", seats, (1, 2, None))
    if not isinstance(module, nn.Module):
        raise YatzyError(f"from_torch needs a torch.nn.Module, not {shown(module)}")
    rules, network, failures = Rules.named(rules), copy.deepcopy(module).cpu().eval(), []
    rows = torch.tensor(Games(3, rules=rules).rows())
    possible = [each for each in EVERY_INPUT if seats in (None, each.seats)]
    for tried in [Inputs(name, each) for each in ([seats] if seats else [1, 2])]:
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
        alike = [each for each in possible if each.width(rules) == tried.width(rules)]
        if observation is None and len(alike) > 1:
            raise YatzyError(
                f"under the rules {rules}, two observations have {tried.width(rules)} columns: "
                f"name the one that the module learned, as {_choices(alike, rules)}"
            )
        return agent
    raise YatzyError(
        f'the module fails on observation="{name}" under the rules {rules} ({failures[0]}): '
        f"it must take one float32 tensor [n, width], as with {_choices(EVERY_INPUT, rules)}"
    )


def _choices(inputs: list[Inputs], rules: Rules) -> str:
    widths: dict[str, list[str]] = {}
    for each in inputs:
        widths.setdefault(each.observation, []).append(str(each.width(rules)))
    return " or ".join(f'observation="{name}" ({", ".join(each)})' for name, each in widths.items())
