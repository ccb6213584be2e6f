"""Makes an agent of a user's own stable-baselines3 model."""

import copy
import logging
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.observation import Observation
from yatzy_agents.graphs.policy import Judgement, Policy, as_solo
from yatzy_agents.graphs.reading import Reading
from yatzy_env.engine import features
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.boxes import OPEN


def _seats_by_shape(rules: Rules) -> dict[tuple[int, ...], int]:
    return {(features.width(seats, rules),): seats for seats in (1, 2)}


class SB3Policy(Policy):
    def __init__(
        self, network: nn.Module, shape: tuple[int, ...], normalize: Any, rules: RulesLike = None
    ) -> None:
        super().__init__(rules)
        self.network, seats = network, _seats_by_shape(self.rules).get(shape)
        self.observation = Observation(seats, self.rules) if seats else None
        self.plays_to_win = seats == 2
        self.clip = float(normalize.clip_obs) if normalize else None
        if normalize:
            statistics = normalize.obs_rms
            self.add_tables(
                shift=statistics.mean, scale=np.sqrt(statistics.var + normalize.epsilon)
            )

    def _scores(self, reading: Reading) -> Tensor:
        if self.observation is None:
            hidden = reading.solo[:, None] & (
                torch.arange(self.rules.row_width) >= self.rules.opponent_column
            )
            inputs = torch.where(hidden, OPEN, reading.rows).float()
        else:
            inputs = self.observation(reading)
        if self.clip is not None:
            inputs = ((inputs - self.shift) / self.scale).clamp(-self.clip, self.clip)
        return self.network(inputs)

    def judge(self, reading: Reading) -> Judgement:
        return Judgement(self._scores(reading), self._scores(as_solo(reading)))


def _rules_of(model: Any, asked: RulesLike) -> Rules:
    """Those of the model's own environment, if it still has one."""
    env = getattr(model, "env", None)
    own = env.get_attr("rules", [0])[0] if env is not None and env.has_attr("rules") else None
    if own is None and asked is None:
        logging.getLogger("yatzy_env").warning(
            "This model has no environment, so it is taken to play forced-joker: "
            "say which rules it learned with from_sb3(model, rules=...)."
        )
    rules = Rules.named(own if asked is None else asked)
    rules.require(own or rules, "the model")
    return rules


def from_sb3(model: Any, vec_normalize: Any = None, rules: RulesLike = None) -> Policy:
    """An agent that plays a trained model's best legal action, and that `export` accepts.

    It takes MaskablePPO, PPO, A2C and DQN, trained on either environment. `vec_normalize` is the
    `VecNormalize` of the training; by default, the one around the model's own environment.
    `rules` are by default that environment's, so give them for a model that was loaded alone.
    """
    rules = _rules_of(model, rules)
    policy = getattr(model, "policy", None)
    shape = getattr(getattr(model, "observation_space", None), "shape", None)
    shapes = (*_seats_by_shape(rules), (rules.row_width,))
    if shape not in shapes or getattr(model.action_space, "n", 0) != rules.n_actions:
        raise YatzyError(
            "from_sb3 needs a model trained on Yatzy-v0's or YatzyDuel-v0's own observation, "
            f"under the rules {rules}; pass `rules=` if it played others"
        )
    source: Any = policy
    if hasattr(policy, "mlp_extractor") and not hasattr(policy, "lstm_actor"):
        parts = [source.pi_features_extractor, source.mlp_extractor.policy_net, source.action_net]
    elif hasattr(policy, "q_net"):
        parts = [source.q_net.features_extractor, source.q_net.q_net]
    else:
        raise YatzyError(f"from_sb3 takes MaskablePPO, PPO, A2C or DQN, not {type(model).__name__}")
    normalize = vec_normalize or model.get_vec_normalize_env()
    network = copy.deepcopy(nn.Sequential(*parts)).cpu()
    agent = SB3Policy(
        network, shape, normalize if normalize and normalize.norm_obs else None, rules
    )
    agent.unit = "action values" if hasattr(policy, "q_net") else "logits"
    return agent.eval()
