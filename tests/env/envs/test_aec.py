import pytest
from pettingzoo.test import api_test, seed_test

from tests.support.samples import card_without
from yatzy_env import Position, YatzyError, aec_env

# Before 1.28, PettingZoo warns about its own form for an observation with an action mask.
WITHOUT_WARNINGS = pytest.mark.filterwarnings(
    "error",
    "ignore:Observation space for each agent probably should be",
    "ignore:Observation is not a NumPy array",
)


@WITHOUT_WARNINGS
def test_aec__passes_pettingzoos_checks(capsys):
    api_test(aec_env(), num_cycles=300)
    seed_test(aec_env)
    assert "Passed API test" in capsys.readouterr().out


def final_rewards(env):
    rewards = {}
    for player in env.agent_iter():
        rewards[player] = env.last()[1]
        env.step(None)
    return rewards["player_0"], rewards["player_1"]


@pytest.mark.parametrize(("first", "rewards"), [(16, (1, -1)), (15, (0, 0)), (14, (-1, 1))])
def test_aec__rewards_both_seats(first, rewards):
    env = aec_env()
    env.reset(
        options={
            "position": Position("12345", 0, card_without("chance"), card_without(chance=first))
        }
    )
    assert env.agent_selection == "player_1"
    env.step(43)
    assert final_rewards(env) == rewards


def test_aec__keeps_the_turn_until_a_box_is_scored_and_punishes_the_offender():
    env, movers = aec_env(observation="position"), []
    env.reset(seed=0)
    for action in (0, 0, 43, 0, 0):
        movers.append(env.agent_selection[-1])
        env.step(action)
    assert movers == list("00011")
    assert not env.observe("player_0")["action_mask"].any()
    assert (
        env.observe("player_0")["observation"][18]
        == env.observe("player_1")["observation"][32]
        >= 5
    )
    env.step(0)
    assert final_rewards(env) == (1, -1)


@pytest.mark.parametrize("cut", [["player_0", "player_1"], ["player_0"], ["player_1"]])
def test_aec__ends_for_both_at_a_truncation_and_refuses_a_step_after_the_end(cut):
    env, left = aec_env(), []
    with pytest.raises(YatzyError, match="reset"):
        env.step(0)
    env.reset(seed=0)
    env.truncations |= dict.fromkeys(cut, True)
    for player in env.agent_iter(5):
        truncated = env.last()[3]
        left += [player] * truncated
        env.step(None if truncated else 0)
    assert (sorted(left), env.agents) == (["player_0", "player_1"], [])
    with pytest.raises(YatzyError, match="reset"):
        env.step(None)


@WITHOUT_WARNINGS
def test_aec__passes_pettingzoos_checks_under_other_rules(capsys):
    api_test(aec_env(rules="scandinavian", observation="raw"), num_cycles=100)
    assert "Passed API test" in capsys.readouterr().out
