import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from tests.support.commands import refusal
from tests.support.samples import sample_rows
from yatzy_agents import export, from_sb3, from_torch, load
from yatzy_env import YatzyError, action_masks, observations
from yatzy_env.sb3 import make_vec_env

RULES = {"boxes": ["fives", "sixes", "yatzy", "chance"]}


@pytest.mark.parametrize(
    ("observation", "seats", "width"),
    [("features", 1, 54), ("features", 2, 66), ("position", 1, 16)],
)
def test_from_torch__plays_and_exports_the_modules_best_legal_action(observation, seats, width):
    torch.manual_seed(0)
    module = nn.Sequential(nn.Linear(width, 32), nn.LayerNorm(32), nn.Dropout(), nn.Linear(32, 35))
    agent = from_torch(module, observation, RULES)
    assert (module.training, agent.plays_to_win) == (True, seats == 2)
    rows = np.vstack([sample_rows(1, rules=RULES), sample_rows(2, rules=RULES)])
    seen = rows if observation == "position" else observations(rows, seats, RULES)
    scores = module.eval()(torch.tensor(seen).float()).detach().numpy()
    expected = np.where(action_masks(rows, RULES), scores, -np.inf).argmax(1)
    export(agent, "mine.onnx", games=20)
    assert agent.act(rows).tolist() == load("mine.onnx").act(rows).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("module", "words"),
    [
        (nn.Linear(72, 45), r"one score an action, \[3, 44\].*gives \[3, 45\]"),
        (nn.Linear(34, 44), 'fails on observation="features"'),
        (print, "needs a torch.nn.Module"),
    ],
)
def test_from_torch__names_what_does_not_fit(module, words):
    with pytest.raises(YatzyError, match=words):
        from_torch(module)


@pytest.mark.parametrize("kind", [MaskablePPO, DQN])
def test_from_sb3__refuses_a_loaded_model_without_its_statistics(kind):
    settings = {"n_steps": 16} if kind is MaskablePPO else {"buffer_size": 100}
    for name, env in (
        ("plain", make_vec_env(n_envs=4)),
        ("scaled", VecNormalize(make_vec_env(n_envs=4))),
    ):
        kind("MlpPolicy", env, seed=0, **settings).learn(64).save(name)
    rows = sample_rows(1)
    assert len(from_sb3(kind.load("plain")).act(rows)) == len(
        from_sb3(kind.load("scaled"), env).act(rows)
    )
    with pytest.raises(YatzyError, match="VecNormalize"):
        from_sb3(kind.load("scaled"))
    assert "from_sb3" in refusal("export", "plain.zip")
