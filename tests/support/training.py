"""Brief, real training runs."""

import torch

from yatzy_agents.training import checkpoints
from yatzy_agents.training.config_files import load_config
from yatzy_agents.training.fitting import Fitting
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run
from yatzy_env import BOXES

THREE_ROUNDS = {box: 0 for box in BOXES if box not in ("sixes", "full_house", "chance")}
QUICK = {"evaluations": 2, "eval_games": 20, "final_games": 50, "layers": [32, 32], "n_envs": 64}
BRIEF = {
    "ppo": QUICK | {"steps": 32_768, "batch_size": 256},
    "ppo-duel": QUICK | {"steps": 32_768, "batch_size": 256, "opponent": "random"},
    "dqn": QUICK | {"steps": 32_768, "n_envs": 256, "batch_size": 64, "buffer_size": 10_000},
    "value": QUICK | {"steps": 4096},
    "win": QUICK | {"steps": 4096},
    "selfplay": QUICK | {"steps": 4096},
}


class StopAtEvaluation(Listener):
    def evaluated(self, run, point):
        raise KeyboardInterrupt


def fitted(folder, name, listener=None, **changes):
    run, config = Run(folder), load_config(name, BRIEF.get(name, {}) | changes)
    if not run.exists:
        run.create(config)
    Fitting(run, config).fit(listener or Listener())
    return weights(run)


def weights(run):
    return torch.cat(
        [part.ravel() for part in checkpoints.load(run.last)["learner"]["network"].values()]
    )
