import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import VecNormalize

from tests.support.commands import refusal, yatzy_json
from tests.support.samples import sample_rows
from yatzy_agents import export, from_sb3, load
from yatzy_agents.exact.solver import Solution, solution
from yatzy_agents.graphs.observation import Observation
from yatzy_agents.graphs.reading import Reader
from yatzy_agents.graphs.solved import OptimalPolicy
from yatzy_agents.graphs.value import ValuePolicy
from yatzy_env import Games, YatzyError, action_masks
from yatzy_env.sb3 import make_vec_env


@pytest.mark.parametrize("seats", [1, 2])
def test_observation__equals_the_kernels(seats):
    games = Games.from_rows(sample_rows(seats, games=30))
    reading = Reader()(torch.tensor(games.rows()))
    assert (Observation(seats)(reading).numpy() == games.observations()).all()
    assert (reading.mask.numpy() == games.masks()).all()


def test_look_ahead__equals_the_solvers():
    rows = sample_rows(2, games=20)
    masks, preferences = action_masks(rows), OptimalPolicy()(torch.tensor(rows)).numpy()
    assert preferences[masks] == pytest.approx(solution().action_values(rows)[masks], abs=1e-3)


def test_value_policy__looks_ahead_on_its_own_table():
    torch.manual_seed(0)
    policy, rows = ValuePolicy([16]), sample_rows(1)
    masks, expected = action_masks(rows), Solution(policy.table()).action_values(rows)
    assert policy(torch.tensor(rows)).detach().numpy()[masks] == pytest.approx(
        expected[masks], abs=1e-3
    )


@pytest.mark.parametrize(
    ("name", "observation"), [("Yatzy-v0", "features"), ("YatzyDuel-v0", "position")]
)
def test_from_sb3__plays_and_exports_as_the_model_predicts(name, observation):
    env = VecNormalize(make_vec_env(name, 32, observation=observation))
    model = MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=2, seed=0).learn(2048)
    games = Games.from_rows(sample_rows(env.unwrapped.episodes.games.seats))
    seen = games.rows() if observation == "position" else games.observations()
    expected, _ = model.predict(
        env.normalize_obs(seen), deterministic=True, action_masks=games.masks()
    )
    agent = from_sb3(model)
    export(agent, "mine.onnx", games=20)
    assert (agent.act(games.rows()) == expected).all()
    assert (load("mine.onnx").act(games.rows()) == expected).all()
    (levels,) = load("mine.onnx").run(games.rows(), "levels")
    assert (levels == levels[:, 4:]).all()  # it is weaker than every level, so all are its champion


def test_from_sb3__masks_an_unmasked_model_and_refuses_a_foreign_one():
    rows = sample_rows(2)
    actions = from_sb3(DQN("MlpPolicy", make_vec_env(), buffer_size=1)).act(rows)
    assert action_masks(rows)[np.arange(len(rows)), actions].all()
    with pytest.raises(YatzyError, match="trained on Yatzy"):
        from_sb3(DQN("MlpPolicy", "CartPole-v1", buffer_size=1))


def test_export__picks_the_best_and_measures_it_on_other_games():
    result = yatzy_json("export", "dqn", "ppo", "--out", "best.onnx", "--games", 500)
    chosen_by = {entry["agent"]: entry["score"] for entry in result["selection"]["scores"]}
    assert result["winner"] == "ppo"
    assert result["adjusted_mean"] != chosen_by["ppo"]
    assert (
        load("best.onnx").strength["mean"]
        == yatzy_json("evaluate", "best.onnx", "--games", 500)["mean"]
    )


@pytest.mark.parametrize(
    ("name", "words"), [("heuristic", "heuristic has no graph"), ("easy", "easy is a level")]
)
def test_export__refuses_by_name(name, words, tmp_path):
    assert words in refusal("export", name)
    assert list(tmp_path.iterdir()) == []
