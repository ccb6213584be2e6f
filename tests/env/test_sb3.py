import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import VecMonitor
from yatzy_env.sb3 import make_vec_env

from tests.support.samples import random_actions
from yatzy_agents import load

IDS = ["yatzy_env:Yatzy-v0", "yatzy_env:YatzyDuel-v0"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", IDS)
def test_env__passes_sb3s_check(name):
    assert check_env(gymnasium.make(name), skip_render_check=False) is None


@pytest.mark.parametrize("name", IDS)
def test_vec_env__agrees_with_gymnasiums(name):
    env, twin = (
        make_vec_env(name, 5, seed=2),
        gymnasium.make_vec(name, 5, autoreset_mode="same_step"),
    )
    rng, ends = np.random.default_rng(0), 0
    assert (env.reset() == twin.reset(seed=2)[0]).all()
    for _ in range(80):
        actions = random_actions(get_action_masks(env), rng)
        *ours, infos = env.step(actions)
        *theirs, _, info = twin.step(actions)
        assert all((a == b).all() for a, b in zip(ours, theirs, strict=True))
        for slot in np.flatnonzero(ours[2]):
            assert (infos[slot]["terminal_observation"] == info["final_obs"][slot]).all()
            ends += 1
    assert ends >= 10


def test_vec_env__takes_a_new_opponent_through_wrappers():
    env, agent = VecMonitor(make_vec_env("YatzyDuel-v0", 2)), load("greedy")
    env.env_method("set_opponent", agent)
    assert env.get_attr("opponent") == [agent, agent]


def test_maskable_ppo__learns_with_no_wrapper():
    env = gymnasium.make("yatzy_env:Yatzy-v0", on_illegal="raise")
    model = MaskablePPO("MlpPolicy", env, 3e-3, n_steps=512, batch_size=128, gae_lambda=0.5, seed=0)
    mean, _ = evaluate_policy(model.learn(8000), VecMonitor(make_vec_env(n_envs=100, seed=1)), 200)
    assert mean > 70  # random play makes 46
