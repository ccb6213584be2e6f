import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common import env_util
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.logger import configure
from stable_baselines3.common.monitor import Monitor, load_results
from stable_baselines3.common.vec_env import VecMonitor

from tests.support.samples import random_actions
from yatzy_agents import load
from yatzy_env import Position, YatzyError
from yatzy_env.sb3 import make_vec_env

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
    mean, _ = evaluate_policy(model.learn(4000), VecMonitor(make_vec_env(n_envs=100, seed=1)), 200)
    assert mean > 60  # random play makes 46


def test_make_vec_env__reports_episodes_as_sb3s_own_does(tmp_path):
    settings = {
        "env_kwargs": {"rules": "no-bonus"},
        "monitor_kwargs": {"info_keywords": ("total",)},
    }
    episodes = []
    for name, make in (("ours", make_vec_env), ("theirs", env_util.make_vec_env)):
        env, rng = make(IDS[0], 1, 3, monitor_dir=name, **settings), np.random.default_rng(0)
        env.reset()
        infos = [env.step(random_actions(get_action_masks(env), rng))[3][0] for _ in range(100)]
        assert env.env_is_wrapped(Monitor) == [True]
        assert not any(info["TimeLimit.truncated"] for info in infos)
        env.close()
        episodes.append([info["episode"] | {"t": 0} for info in infos if "episode" in info])
        assert load_results(name)["total"].tolist() == [each["r"] for each in episodes[-1]]
    assert episodes[0] == episodes[1] != []


def test_readmes_recipe__logs_the_mean_reward():
    model = MaskablePPO("MlpPolicy", make_vec_env(n_envs=16), n_steps=64, n_epochs=1, seed=0)
    model.set_logger(configure("logs", ["json"]))
    model.learn(1024)
    assert 30 < json.loads(Path("logs/progress.json").read_text())["rollout/ep_rew_mean"] < 65


@pytest.mark.parametrize(
    "argument",
    [
        {"wrapper_class": gymnasium.Wrapper},
        {"vec_env_cls": object},
        {"monitor_kwargs": {"allow_early_resets": False}},
    ],
)
def test_make_vec_env__refuses_by_name_what_needs_single_environments(argument):
    with pytest.raises(YatzyError, match=r"(_class|_cls|_resets) needs.*env_util\.make_vec_env"):
        make_vec_env(**argument)


def test_vec_env__takes_options_and_attributes_for_each_environment():
    env, position = make_vec_env("YatzyDuel-v0", 3, seed=1), Position("66666", 1, {}, {"ones": 2})
    single = gymnasium.make(IDS[1])
    env.set_options([{"game": 7}, {"position": position}, {}])
    seen = env.reset()
    for slot, game in ((0, 7), (2, 2)):
        assert (seen[slot] == single.reset(seed=1, options={"game": game})[0]).all()
    assert env.get_attr("position", [1]) == [position]
    env.set_attr("note", "mine", [2])
    assert env.get_attr("note", 2) == ["mine"]
    assert (env.has_attr("position"), env.has_attr("nothing")) == (True, False)
