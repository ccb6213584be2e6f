"""What is `YatzySelfPlay-v0`'s own. It shares the other environments' tests too."""

import gymnasium
import numpy as np
import pytest

from tests.support.plain_rules import EVERY, total
from tests.support.samples import card_without, random_actions
from yatzy_env import Games, IllegalActionError, Position, YatzyError, observations

ID, CHANCE = "yatzy_env:YatzySelfPlay-v0", 43


@pytest.mark.parametrize("observation", ["features", "raw", "position"])
@pytest.mark.parametrize("name", ["forced-joker", "scandinavian", "one-box"])
def test_self_play__shows_each_mover_the_game_and_rewards_the_last(name, observation):
    rules, rng = EVERY[name], np.random.default_rng(0)
    env = gymnasium.make_vec(ID, 300, observation=observation, rules=rules)
    games, (seen, info) = Games(300, 2, seed=4, rules=rules), env.reset(seed=4)
    while len(live := np.flatnonzero(~games.done)):
        rows, movers = games.rows(live), games.seat[live]
        expected = rows if observation == "position" else observations(rows, 2, rules, observation)
        np.testing.assert_equal(
            [seen[live], info["action_mask"][live], info["seat"][live]],
            [expected, games.masks(live), movers],
        )
        actions = random_actions(info["action_mask"], rng)
        games.step(actions[live], which=live)
        seen, rewards, ended, _, info = env.step(actions)
        assert (ended[live] == games.done[live]).all()
        assert info["_seat"].all()
        assert not rewards[~ended].any()
        for slot, mover in zip(live[ended[live]], movers[ended[live]], strict=True):
            own, other = (total(games.card(slot, s).to_dict(), rules) for s in (mover, 1 - mover))
            told = [info[key][slot] for key in ("seat", "total", "opponent_total")]
            assert [rewards[slot], *told] == [np.sign(own - other), mover, own, other]


@pytest.mark.parametrize("observation", ["features", "position"])
@pytest.mark.parametrize(("theirs", "reward"), [(14, 1), (15, 0), (16, -1)])
def test_self_play__ends_as_the_last_mover_sees_it(theirs, reward, observation):
    env = gymnasium.make_vec(ID, 1, autoreset_mode="same_step", observation=observation)
    position = Position("12345", 0, card_without("chance"), card_without(chance=theirs))
    assert env.reset(options={"position": position})[1]["seat"].tolist() == [1]
    _, rewards, ended, _, info = env.step([CHANCE])
    assert [*rewards, *ended, *info["seat"], *info["final_info"]["seat"]] == [reward, True, 0, 1]
    last = info["final_obs"][0]
    totals = last[[18, 32]] if observation == "position" else last[[18, 90]] * 256
    assert totals.tolist() == [15, theirs]


@pytest.mark.parametrize("observation", ["features", "position"])
def test_self_play__punishes_the_seat_that_breaks_the_rules(observation):
    env = gymnasium.make_vec(ID, 3, observation=observation)
    env.reset(seed=0)
    assert env.step([0, CHANCE, CHANCE])[4]["seat"].tolist() == [0, 1, 1]
    _, rewards, ended, _, info = env.step([-1, -1, 0])
    assert (rewards.tolist(), info["seat"].tolist()) == ([-1, -1, 0], [0, 1, 1])
    assert ended.tolist() == info["illegal_action"].tolist() == [True, True, False]
    strict = gymnasium.make_vec(ID, 2, observation=observation, on_illegal="raise")
    strict.reset(seed=0)
    before = strict.call("position")
    with pytest.raises(IllegalActionError):
        strict.step([CHANCE, -1])
    assert strict.call("position") == before


def test_self_play__refuses_an_opponent_and_stable_baselines():
    from yatzy_env.sb3 import make_vec_env

    with pytest.raises(YatzyError, match=r"no argument 'opponent'.*YatzyDuel-v0"):
        gymnasium.make_vec(ID, 2, opponent=None)
    with pytest.raises(YatzyError, match="use YatzyDuel-v0"):
        make_vec_env(ID)
