"""PPO's time to a mean of 240 beside MaskablePPO's defaults, and the environment's share of it."""

import statistics
import time

import gymnasium
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from benchmarks.measure import seconds
from yatzy_agents import evaluate, from_sb3
from yatzy_agents.learners.ppo import PPOLearner
from yatzy_agents.training.config import load_config
from yatzy_agents.training.torch_setup import keep_freed_memory, tuned_torch

GOAL, PATIENCE, GAMES = 240, 10, 1000


def ours(seed: int) -> float:
    """Seconds of learning, with `configs/ppo.yaml`, until the interval lies above the goal."""
    learner, spent, in_environment = PPOLearner(load_config("ppo", {"seed": seed})), 0.0, 0.0
    while learner.steps < learner.config.steps:
        for _ in range(8):
            start = time.perf_counter()
            share = learner.advance()["time/environment_share"]
            spent += (lap := time.perf_counter() - start)
            in_environment += share * lap
        if evaluate(learner.policy, GAMES, seed).adjusted.ci95[0] > GOAL:
            print(
                f"seed {seed}: {GOAL} after {spent:.0f} s and {learner.steps:,} steps; the "
                f"environment took {in_environment / spent:.1%} of that; target under 10%",
                flush=True,
            )
            return spent
    raise RuntimeError(f"seed {seed} never reached {GOAL}")


def defaults(budget: float) -> None:
    env = make_vec_env(lambda: gymnasium.make("yatzy_env:Yatzy-v0"), n_envs=8, seed=0)
    model, spent, means = MaskablePPO("MlpPolicy", env, seed=0, device="cpu"), 0.0, []
    while spent < budget:
        spent += seconds(lambda: model.learn(4 * 8 * model.n_steps, reset_num_timesteps=False))
        means.append(evaluate(from_sb3(model), GAMES).adjusted.mean)
    print(
        f"MaskablePPO's defaults after {spent:.0f} s and {model.num_timesteps:,} steps: "
        f"at best {max(means):.1f}; target under {GOAL}"
    )


def main() -> None:
    keep_freed_memory()
    with tuned_torch(1):
        defaults(PATIENCE * statistics.median(ours(seed) for seed in range(3)))
