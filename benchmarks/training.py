"""Strength against processor time: `ppo`, `sb3-ppo`, and MaskablePPO's default settings.

Each run has a new process and one thread, and its time counts from that process's start.
"""

import multiprocessing
import os
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import IMAGES, show
from yatzy_agents import evaluate, export, from_sb3, train
from yatzy_agents.exact.solver import solution
from yatzy_agents.sweeps.comparing import across_seeds
from yatzy_agents.training.listener import Listener
from yatzy_env.engine.threads import available_cores

DEFAULTS, SECONDS_OF_DEFAULTS, GAMES = "MaskablePPO's defaults", 100, 1000
SEEDS = {"sb3-ppo": [0], "ppo": [0, 1, 2], DEFAULTS: [0]}  # the longest run begins first


class Measured(NamedTuple):
    curve: list[tuple[float, float]]  # processor seconds, and the luck-adjusted mean
    megabytes: float
    export_seconds: float = 0


class Curve(Listener):
    def __init__(self) -> None:
        self.points: list[tuple[float, float]] = []

    def evaluated(self, run: object, point: dict) -> None:
        self.points.append((time.process_time(), point["score"]))


def peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def whole_command(config: str, seed: int) -> Measured:
    """Its last point is the exported robot's, as the command measures it."""
    from yatzy_agents.training.torch_setup import keep_freed_memory

    keep_freed_memory()
    with tempfile.TemporaryDirectory() as folder:
        run, curve = Path(folder, "run"), Curve()
        result = train(config, run, {"seed": seed}, listener=curve)
        curve.points.append((end := time.process_time(), result["adjusted_mean"]))
        megabytes = peak()
        (run / "robot.onnx").unlink()
        export(run, Path(folder, "again.onnx"))
        return Measured(curve.points, megabytes, time.process_time() - end)


def defaults(seed: int) -> Measured:
    """On eight single environments. Its evaluations are not timed."""
    import gymnasium
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env

    torch.set_num_threads(1)
    env = make_vec_env(lambda: gymnasium.make("yatzy_env:Yatzy-v0"), n_envs=8, seed=seed)
    model, curve = MaskablePPO("MlpPolicy", env, seed=seed, device="cpu"), []
    spent = time.process_time()
    while spent < SECONDS_OF_DEFAULTS:
        start = time.process_time()
        model.learn(2 * 8 * model.n_steps, reset_num_timesteps=False)
        spent += time.process_time() - start
        curve.append((spent, evaluate(from_sb3(model), GAMES, seed).adjusted.mean))
    return Measured(curve, peak())


def measure(name: str, seed: int) -> Measured:
    measured = defaults(seed) if name == DEFAULTS else whole_command(name, seed)
    seconds, mean = measured.curve[-1]
    print(f"{name}, seed {seed}: {mean:.2f} after {seconds:.0f} s", flush=True)
    return measured


def plot(runs: dict[str, list[Measured]]) -> None:
    from yatzy_agents.reports.plots import panels

    (figure, (whole, top)), optimum = panels(2), solution().expected_score
    for axes in (whole, top):
        axes.axhline(optimum, color="grey", linestyle=":", label="optimal")
        for colour, (name, seeds) in enumerate(runs.items()):
            for place, each in enumerate(seeds):
                seconds, means = zip(*each.curve, strict=True)
                label = None if place else name
                axes.plot(seconds, means, f"C{colour}.-", linewidth=1, markersize=4, label=label)
        axes.set(xlabel="processor seconds", xlim=(0, None))
    whole.set(ylabel="luck-adjusted solo mean", title="One line a seed")
    top.set(ylim=(244, 255), title="The same, near the optimum")
    whole.legend(loc="lower right")
    figure.savefig(IMAGES / "training-speed.png", dpi=100)


def main() -> None:
    cores, context = available_cores(), multiprocessing.get_context("spawn")
    os.environ["YATZY_THREADS"] = "1"
    with ProcessPoolExecutor(cores, context, max_tasks_per_child=1) as pool:
        begun = {name: [pool.submit(measure, name, x) for x in SEEDS[name]] for name in SEEDS}
        runs = {name: [each.result() for each in seeds] for name, seeds in begun.items()}
    mean, (_, high) = across_seeds([each.curve[-1][1] for each in runs["ppo"]])
    print(f"ppo: {mean:.2f} ± {high - mean:.2f} across the seeds")
    pair = runs["ppo"], runs["sb3-ppo"] * len(runs["ppo"])
    times = ([each.curve[-1][0] for each in seeds] for seeds in pair)
    show("ppo's whole command, to sb3-ppo's", *times, "processor seconds")
    show("its peak memory", *([each.megabytes for each in seeds] for seeds in pair), "MB")
    exports = [each.export_seconds for each in runs["ppo"]]
    print(f"another export of its run: {statistics.median(exports):.1f} processor seconds")
    plot(runs)
