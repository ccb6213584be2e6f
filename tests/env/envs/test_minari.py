from pathlib import Path

import gymnasium
import minari
import numpy as np
import pytest

from yatzy_agents import load
from yatzy_env import Card, Rules, YatzyError, action_masks

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:minari")
HOUSE = {"name": "ours", "boxes": ["fives", "sixes", "yatzy", "chance"], "upper_goal": 30}


@pytest.fixture(autouse=True)
def _datasets_in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))


def last_legal(info):
    return np.flatnonzero(info["action_mask"])[-1]


def recorded(name, players=(last_legal,), **arguments):
    """A game of each player, as it is read back from the disk."""
    plain = gymnasium.make(f"yatzy_env:{name}", info_keys="mask", **arguments)
    env = minari.DataCollector(plain, record_infos=True)
    for seed, player in enumerate(players):
        (_, info), done = env.reset(seed=seed), False
        while not done:
            _, _, done, _, info = env.step(player(info))
    env.create_dataset("yatzy/test-v0")
    return minari.load_dataset("yatzy/test-v0")


def assert_replays(env, episode):
    seen = [env.reset(seed=0)[0], *(env.step(action)[0] for action in episode.actions)]
    assert np.array_equal(seen, episode.observations)


@pytest.mark.parametrize("name", ["Yatzy-v0", "YatzyDuel-v0"])
def test_data_collector__records_the_masks(name):
    plain = gymnasium.make(f"yatzy_env:{name}", observation="position", info_keys="mask")
    env = minari.DataCollector(plain, record_infos=True)
    for seed in range(3):
        (_, info), done = env.reset(seed=seed), False
        while not done:
            _, _, done, _, info = env.step(env.action_space.sample(info["action_mask"]))
    episodes = list(env.create_dataset("yatzy/random-v0"))
    assert len(episodes) == 3
    for episode in episodes:
        assert (episode.infos["action_mask"][:-1] == action_masks(episode.observations[:-1])).all()


@pytest.mark.parametrize("name", ["Yatzy-v0", "YatzyDuel-v0"])
def test_dataset__tells_an_illegal_action_from_a_normal_end(name):
    whole, cut = recorded(name, [last_legal, lambda info: 0])  # no third reroll is legal
    assert whole.infos["illegal_action"].tolist() == [False] * 14
    assert cut.infos["illegal_action"].tolist() == [False, False, False, True]


@pytest.mark.parametrize("name", ["Yatzy-v0", "YatzyDuel-v0"])
@pytest.mark.parametrize("rules", [None, "scandinavian", HOUSE])
def test_recover_environment__has_the_rules_and_card_that_were_objects(name, rules):
    rules = Rules.named(rules)
    card = Card.from_dict({"sixes": 18}, rules)
    seat = {"seat": np.int64(1)} if name == "YatzyDuel-v0" else {}
    dataset = recorded(name, rules=rules, start_card=card, **seat)
    env = dataset.recover_environment()
    assert (env.unwrapped.rules, env.unwrapped.rules.name) == (rules, rules.name)
    assert_replays(env, dataset[0])


@pytest.mark.parametrize("kind", [str, Path])
def test_recover_environment__needs_no_rules_file(kind):
    Path("house.yaml").write_text("upper_bonus: 50\n")
    dataset = recorded("Yatzy-v0", rules=kind("house.yaml"))
    Path("house.yaml").unlink()
    assert dataset.recover_environment().unwrapped.rules.upper_bonus == 50


def test_recover_environment__asks_for_the_opponent_again():
    opponent = load("greedy", rules="no-bonus")
    dataset = recorded("YatzyDuel-v0", rules=Rules.named("no-bonus"), opponent=opponent)
    with pytest.raises(YatzyError, match="'<Greedy>' was an object: pass it as `opponent`"):
        dataset.recover_environment()
    env = dataset.recover_environment(opponent=opponent)
    assert_replays(env, dataset[0])
    assert_replays(gymnasium.make(env.spec), dataset[0])


def test_recover_environment__loads_an_opponent_that_had_a_name():
    dataset = recorded("YatzyDuel-v0", rules="no-bonus", opponent="greedy")
    assert_replays(dataset.recover_environment(), dataset[0])


def test_vector_spec__makes_the_same_batch_from_json():
    spec = gymnasium.make_vec("yatzy_env:Yatzy-v0", 2, rules=Rules.named(HOUSE)).spec
    again = gymnasium.make_vec(type(spec).from_json(spec.to_json()))
    assert (again.num_envs, again.rules) == (2, Rules.named(HOUSE))
