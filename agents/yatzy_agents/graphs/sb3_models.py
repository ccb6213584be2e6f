"""Makes an agent of a user's own stable-baselines3 model."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from yatzy_agents.graphs.observation import Observation
from yatzy_agents.graphs.policy import Judgement, Policy, as_solo
from yatzy_agents.graphs.reading import Reading
from yatzy_env import features
from yatzy_env.actions import N_ACTIONS
from yatzy_env.errors import YatzyError
from yatzy_env.rows import OPEN, OPPONENT, ROW_WIDTH

_SEATS: dict[tuple[int, ...], int] = {(features.SOLO_FEATURES,): 1, (features.DUEL_FEATURES,): 2}


class SB3Policy(Policy):
    def __init__(self, network: nn.Module, shape: tuple[int, ...], normalize: Any) -> None:
        super().__init__()
        self.network = network
        self.observation = Observation(_SEATS[shape]) if shape in _SEATS else None
        self.plays_to_win = _SEATS.get(shape) == 2
        self.clip = float(normalize.clip_obs) if normalize else None
        if normalize:
            statistics = normalize.obs_rms
            self.add_tables(
                shift=statistics.mean, scale=np.sqrt(statistics.var + normalize.epsilon)
            )

    def _scores(self, reading: Reading) -> Tensor:
        if self.observation is None:
            hidden = reading.solo[:, None] & (torch.arange(ROW_WIDTH) >= OPPONENT)
            inputs = torch.where(hidden, OPEN, reading.rows).float()
        else:
            inputs = self.observation(reading)
        if self.clip is not None:
            inputs = ((inputs - self.shift) / self.scale).clamp(-self.clip, self.clip)
        return self.network(inputs)

    def judge(self, reading: Reading) -> Judgement:
        return Judgement(self._scores(reading), self._scores(as_solo(reading)))


def from_sb3(model: Any, vec_normalize: Any = None) -> Policy:
    """An agent that plays a trained model's best legal action, and that `export` accepts.

    It takes MaskablePPO, PPO, A2C and DQN, trained on either environment. `vec_normalize` is the
    `VecNormalize` of the training; by default, the one around the model's own environment.
    """
    policy = getattr(model, "policy", None)
    shape = getattr(getattr(model, "observation_space", None), "shape", None)
    if shape not in (*_SEATS, (ROW_WIDTH,)) or getattr(model.action_space, "n", 0) != N_ACTIONS:
        raise YatzyError(
            "from_sb3 needs a model trained on Yatzy-v0's or YatzyDuel-v0's own observation"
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
    agent = SB3Policy(network, shape, normalize if normalize and normalize.norm_obs else None)
    agent.unit = "action values" if hasattr(policy, "q_net") else "logits"
    return agent.eval()
