"""What the contract for a user's code costs: a copy of each built-in learner beside the learner,
a reward with a large table, and a bot that `load` has read."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from benchmarks.measure import compare, seconds
from yatzy_agents import load
from yatzy_agents.learners.finding import LEARNERS, learner_class
from yatzy_agents.learners.learner import Learner
from yatzy_agents.sweeps.trials import train_trial
from yatzy_agents.training.config import load_config
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run
from yatzy_agents.training.torch_setup import OwnGenerators, keep_freed_memory, tuned_torch
from yatzy_env import Games
from yatzy_env.envs.agent import Agent


class Timed:
    def __init__(self, name: str, learner: str) -> None:
        self._generators = OwnGenerators()
        with self._generators:
            self.learner: Learner = learner_class(learner)(load_config(name, {"learner": learner}))

    def __call__(self) -> float:
        before = self.learner.steps
        with self._generators:
            spent = seconds(self.learner.advance)
        return (self.learner.steps - before) / spent


REWARD = """
import numpy as np
TABLE = np.ones({})
def reward(rows, actions, next_rows, rewards, done): return rewards * TABLE[actions]
"""
BOT = """
from yatzy_env import action_masks
class Bot:
    def act(self, rows): return action_masks(rows).argmax(1)
"""


def large_table(folder: Path) -> None:
    def trained(entries: int) -> float:
        (file := folder / "table.py").write_text(REWARD.format(entries))
        changes = {"steps": 1_000_000, "reward": f"{file}:reward"}
        with tempfile.TemporaryDirectory() as out:
            config = load_config("ppo", changes)
            return seconds(lambda: train_trial(Run(out), config, (), Listener()))

    label = "a run whose reward reads a table of 134 MB, to a small table"
    compare(label, lambda: trained(2**24), lambda: trained(44), "s", repeats=3)


def loaded_bot(folder: Path) -> None:
    (file := folder / "bot.py").write_text(BOT)
    exec(BOT, names := {})
    for count in (1, 1024):
        rows = Games(count).rows()

        def calls(bot: Agent, rows: np.ndarray = rows) -> float:
            return 1e6 * seconds(lambda: [bot.act(rows) for _ in range(2000)]) / 2000

        label = f"a call on {count} rows of a bot from `load`, to the plain object"
        compare(label, lambda: calls(load(file)), lambda: calls(names["Bot"]()), "microseconds")


def main() -> None:
    keep_freed_memory()
    with tempfile.TemporaryDirectory() as folder:
        large_table(Path(folder))
        loaded_bot(Path(folder))
    with tuned_torch(1), tempfile.TemporaryDirectory() as folder:
        for name in LEARNERS:
            ours = learner_class(name)
            file = shutil.copy(sys.modules[ours.__module__].__file__, Path(folder))
            copy, own = Timed(name, f"{file}:{ours.__name__}"), Timed(name, name)
            compare(f"a copy of {name}, to {name}", copy, own, "steps a second", "0.95", 21)
            pairs = zip(*(each.learner.network.parameters() for each in (copy, own)), strict=True)
            print(f"    the same weights: {all(torch.equal(*pair) for pair in pairs)}")
