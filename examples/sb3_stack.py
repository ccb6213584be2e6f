"""Train with sb3-contrib's usual wrappers, then judge and export that model."""

import sys

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

import yatzy_agents


def make_env():
    return gymnasium.make("yatzy_env:Yatzy-v0", on_illegal="raise")


def main(steps=40_000):
    torch.set_num_threads(1)
    env = VecNormalize(VecMonitor(SubprocVecEnv([make_env] * 4)), gamma=1)
    eval_env = VecNormalize(VecMonitor(DummyVecEnv([make_env])), training=False, norm_reward=False)
    model = MaskablePPO(
        "MlpPolicy",
        env,
        3e-3,
        n_steps=256,
        batch_size=256,
        n_epochs=3,
        gamma=1,
        gae_lambda=0.5,
        seed=0,
    )
    # The plain EvalCallback would ignore the masks.
    model.learn(steps, callback=MaskableEvalCallback(eval_env, n_eval_episodes=20, eval_freq=5000))
    env.close()

    agent = yatzy_agents.from_sb3(model, env)  # VecNormalize's statistics go into the agent
    print("before export", yatzy_agents.evaluate(agent, games=2000).adjusted.mean)
    print("mean", yatzy_agents.export(agent, "my_robot.onnx", games=2000)["adjusted_mean"])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
