"""PPO in RLlib, with action masking. RLlib also needs: pip install dm-tree lz4 ormsgpack scipy"""

import sys

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import nn

from yatzy_agents.cluster.session import ray_session

REWARD_SCALE = 0.02


class MaskInObservation(gymnasium.ObservationWrapper):
    """The layout that RLlib's own masking example reads."""

    def __init__(self, config=None):
        super().__init__(gymnasium.make("yatzy_env:Yatzy-v0", on_illegal="raise"))
        self.env = gymnasium.wrappers.TransformReward(self.env, lambda gain: gain * REWARD_SCALE)
        mask = spaces.Box(0, 1, (self.action_space.n,), np.float32)
        self.observation_space = spaces.Dict(
            observations=self.env.observation_space, action_mask=mask
        )

    def observation(self, observation):
        mask = self.unwrapped.action_masks().astype(np.float32)
        return {"observations": observation, "action_mask": mask}


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        width = self.observation_space["observations"].shape[0]
        self.body = nn.Sequential(nn.Linear(width, 128), nn.SiLU(), nn.Linear(128, 128), nn.SiLU())
        self.actor, self.critic = nn.Linear(128, int(self.action_space.n)), nn.Linear(128, 1)

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        logits = self.actor(self.body(seen["observations"]))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.critic(self.body(batch[Columns.OBS]["observations"]))[..., 0]


def main(iterations=40):
    torch.set_num_threads(1)
    config = (
        PPOConfig()
        .environment(MaskInObservation, disable_env_checking=True)  # its check ignores the mask
        .env_runners(num_env_runners=0, num_envs_per_env_runner=16)
        .training(lr=3e-3, gamma=1, lambda_=0.5, entropy_coeff=0.01, use_kl_loss=False)
        .training(train_batch_size_per_learner=2048, minibatch_size=256, num_epochs=3)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .debugging(seed=0)
    )
    with ray_session(cores=1):  # a local Ray on loopback; or call ray.init() yourself
        algorithm = config.build_algo()
        for _ in range(iterations):
            result = algorithm.train()
        algorithm.stop()
    print("mean", result["env_runners"]["episode_return_mean"] / REWARD_SCALE)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
