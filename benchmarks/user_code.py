"""A user's copy of each built-in learner, named in a config, beside the learner itself."""

import shutil
import sys
import tempfile
from pathlib import Path

import torch

from benchmarks.measure import compare, seconds
from yatzy_agents.learners.finding import LEARNERS, learner_class
from yatzy_agents.learners.learner import Learner
from yatzy_agents.training.config import load_config
from yatzy_agents.training.torch_setup import OwnGenerators, keep_freed_memory, tuned_torch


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


def main() -> None:
    keep_freed_memory()
    with tuned_torch(1), tempfile.TemporaryDirectory() as folder:
        for name in LEARNERS:
            ours = learner_class(name)
            file = shutil.copy(sys.modules[ours.__module__].__file__, Path(folder))
            copy, own = Timed(name, f"{file}:{ours.__name__}"), Timed(name, name)
            compare(f"a copy of {name}, to {name}", copy, own, "steps a second", "0.95", 21)
            pairs = zip(*(each.learner.network.parameters() for each in (copy, own)), strict=True)
            print(f"    the same weights: {all(torch.equal(*pair) for pair in pairs)}")
