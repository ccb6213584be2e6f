"""The steps a second of `ppo` by its way to play, its precision and its threads, and those of every
learner on a GPU, if there is one."""

from collections.abc import Callable
from time import perf_counter

import torch

from benchmarks.measure import compare
from yatzy_agents.training.config import load_config
from yatzy_agents.training.loop import TrainingLoop
from yatzy_agents.training.torch_setup import keep_freed_memory, tuned_torch

SECONDS, UNIT = 1.0, "steps a second"
LONG = ("ppo-long", "ppo-selfplay", "ppo-raw")


def rate(name: str, **changes: object) -> Callable[[], float]:
    """Each call trains one learner a little further."""
    learner = TrainingLoop(load_config(name, changes)).learner

    def steps_a_second() -> float:
        start, steps = perf_counter(), learner.steps
        with tuned_torch(learner.config.threads):
            while perf_counter() - start < SECONDS:
                learner.advance()
        return (learner.steps - steps) / (perf_counter() - start)

    return steps_a_second


def on_gpu() -> None:
    for name in ("ppo", *LONG, "sb3-ppo", "dqn", "value", "win", "selfplay"):
        compare(
            f"{name}: the GPU, to one core", rate(name, device="cuda"), rate(name), UNIT, repeats=3
        )


def main() -> None:
    keep_freed_memory()
    single = rate("ppo-long", repeats=1, n_envs=4096, batch_size=8192)
    compare("ppo-long: whole turns, to single moves", rate("ppo-long"), single, UNIT, repeats=3)
    for name in LONG:
        stock = rate(name)
        compare(f"{name}: bfloat16, to float32", stock, rate(name, bfloat16=False), UNIT, repeats=3)
        compare(f"{name}: two threads, to one", rate(name, threads=2), stock, UNIT, repeats=3)
    if torch.cuda.is_available():
        on_gpu()
