"""Brief, real training runs."""

import pytest
import torch

from yatzy_agents.sweeps.trials import train_trial
from yatzy_agents.training import checkpoints
from yatzy_agents.training.config import load_config
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.loop import TrainingLoop
from yatzy_agents.training.runs import Run
from yatzy_env import BOXES

THREE_ROUNDS = {box: 0 for box in BOXES if box not in ("sixes", "full_house", "chance")}
SMALL_GAME = {"boxes": ["sixes", "yatzy", "chance"]}
QUICK = {"evaluations": 2, "eval_games": 20, "final_games": 10, "layers": [16], "n_envs": 512}
QUICK |= {"start_card": THREE_ROUNDS}
#: Two updates of each learner, with an evaluation after each.
BRIEF = {
    "ppo": QUICK | {"steps": 32_768},
    "sb3-ppo": QUICK | {"steps": 32_768},
    "ppo-duel": QUICK | {"steps": 32_768, "opponent": "random"},
    "dqn": QUICK | {"steps": 32_768, "batch_size": 64, "buffer_size": 10_000},
    "value": QUICK | {"steps": 1024, "n_envs": 16},
    "win": QUICK | {"steps": 1024, "n_envs": 16},
    "selfplay": QUICK | {"steps": 1024, "n_envs": 16, "explorers": 1024},
}


class StopAtEvaluation(Listener):
    def evaluated(self, run, point):
        raise KeyboardInterrupt


class Told(Listener):
    def __init__(self, stop=False):
        self.lines, self._stops = [], stop

    def evaluated(self, run, point):
        if self._stops:
            raise KeyboardInterrupt

    def stage(self, run, text):
        self.lines.append(text)


class ToldUntilExport(Told):
    def stage(self, run, text):
        if "exporting" in text:
            raise KeyboardInterrupt
        super().stage(run, text)


def built(name, **changes):
    """A learner before its first step."""
    return TrainingLoop(load_config(name, changes)).learner


def fitted(folder, name, listener=None, **changes):
    """The weights of a run that is trained or resumed to its last step, with no export."""
    config = load_config(name, BRIEF.get(str(name), {}) | changes)
    train_trial(Run(folder), config, changes, listener or Listener())
    return weights(Run(folder))


def stopped(folder, name, **changes):
    """As `fitted`, but only to the next evaluation."""
    with pytest.raises(KeyboardInterrupt):
        fitted(folder, name, StopAtEvaluation(), **changes)
    return weights(Run(folder))


def weights(run):
    parts = checkpoints.load(run.last)["learner"]["network"].values()
    return torch.cat([torch.as_tensor(part).ravel() for part in parts])
