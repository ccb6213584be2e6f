"""Strength and processor time: `ppo`, `sb3-ppo`, and MaskablePPO's default settings.

Each run has a new process and one thread, and its time counts from that process's start.
"""

import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import show
from yatzy_agents import evaluate, from_sb3, train
from yatzy_agents.training.comparing import across_seeds
from yatzy_env.engine.threads import available_cores

DEFAULTS, SECONDS_OF_DEFAULTS, GAMES = "MaskablePPO's defaults", 100, 1000
SEEDS = {"sb3-ppo": [0], "ppo": [0, 1, 2], DEFAULTS: [0]}  # the longest run begins first
Measured = tuple[float, float]  # processor seconds, and the luck-adjusted mean


def whole_command(config: str, seed: int) -> Measured:
    from yatzy_agents.training.torch_setup import keep_freed_memory

    keep_freed_memory()
    with tempfile.TemporaryDirectory() as folder:
        result = train(config, Path(folder, "run"), {"seed": seed})
        return time.process_time(), result["adjusted_mean"]


def defaults(seed: int) -> Measured:
    """On eight single environments. Its evaluation is not timed."""
    import gymnasium
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    env = make_vec_env(lambda: gymnasium.make("yatzy_env:Yatzy-v0"), n_envs=8, seed=seed)
    model = MaskablePPO("MlpPolicy", env, seed=seed, device="cpu")
    while time.process_time() < SECONDS_OF_DEFAULTS:
        model.learn(2 * 8 * model.n_steps, reset_num_timesteps=False)
    return time.process_time(), evaluate(from_sb3(model), GAMES, seed).adjusted.mean


def measure(name: str, seed: int) -> Measured:
    seconds, mean = defaults(seed) if name == DEFAULTS else whole_command(name, seed)
    print(f"{name}, seed {seed}: {mean:.2f} after {seconds:.0f} s", flush=True)
    return seconds, mean


def main() -> None:
    cores, context = available_cores(), multiprocessing.get_context("spawn")
    os.environ["YATZY_THREADS"] = "1"
    with ProcessPoolExecutor(cores, context, max_tasks_per_child=1) as pool:
        begun = {name: [pool.submit(measure, name, x) for x in SEEDS[name]] for name in SEEDS}
        runs = {name: [each.result() for each in seeds] for name, seeds in begun.items()}
    times, means = zip(*runs["ppo"], strict=True)
    mean, (_, high) = across_seeds(means, is_share=False)
    print(f"ppo: {mean:.2f} ± {high - mean:.2f} across the seeds")
    theirs = [runs["sb3-ppo"][0][0]] * len(times)
    show("ppo's whole command, to sb3-ppo's", times, theirs, "processor seconds")
