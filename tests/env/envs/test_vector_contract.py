"""What Gymnasium's `SyncVectorEnv` does, ours does."""

import copy
import logging
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector

from tests.support.plain_rules import EVERY
from tests.support.samples import random_actions
from yatzy_agents import load
from yatzy_env import AgentError, YatzyError
from yatzy_env.envs.agent import RandomAgent

IDS = SOLO, DUEL, _ = ["yatzy_env:Yatzy-v0", "yatzy_env:YatzyDuel-v0", "yatzy_env:YatzySelfPlay-v0"]
SEEDS = [5, 2**64 - 1, 5, 0]


def both(name, mode=AutoresetMode.NEXT_STEP, **settings):
    return (
        gymnasium.make_vec(name, 4, autoreset_mode=mode, **settings),
        gymnasium.make_vec(name, 4, "sync", {"autoreset_mode": mode}, **settings),
    )


def told(info):
    """The entries that are marked as present."""
    return {
        key: told(value) if isinstance(value, dict) else [*map(np.ravel, value[info[f"_{key}"]])]
        for key, value in info.items()
        if key[0] != "_"
    }


@pytest.mark.parametrize("rules", ["forced-joker", "scandinavian", "short"])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", IDS)
def test_list_of_seeds__plays_as_sync_does_through_partial_resets(name, mode, rules):
    envs, rng = both(name, mode, rules=EVERY[rules]), np.random.default_rng(0)
    assert envs[0].autoreset_mode is envs[0].metadata["autoreset_mode"] is mode
    np.testing.assert_equal(*(env.reset(seed=SEEDS)[0] for env in envs))
    ends = 0
    for step in range(200):
        actions = random_actions(np.array(envs[0].call("action_masks")), rng)
        (*ours, info), (*theirs, their_info) = (env.step(actions) for env in envs)
        np.testing.assert_equal([ours, told(info)], [theirs, told(their_info)])
        ends += ours[2].sum()
        mask = (rng.random(4) < 0.01) | (ours[2] & (mode is AutoresetMode.DISABLED))
        if mask.any():
            seed = [step, None, None, step] if step % 2 else None
            seen = [env.reset(seed=seed, options={"reset_mask": mask})[0] for env in envs]
            np.testing.assert_equal(*seen)
    assert ends >= 6


def test_reset_mask__restarts_only_its_games_and_is_checked():
    env = gymnasium.make_vec(SOLO, 2, observation="position")
    with pytest.raises(YatzyError, match="first reset"):
        env.reset(options={"reset_mask": [True, False]})
    first, _ = env.reset(seed=3)
    stepped, *_ = env.step([43, 43])
    options = {"reset_mask": [True, False]}
    assert env.reset(seed=3, options=options)[0].tolist() == [
        first[0].tolist(),
        stepped[1].tolist(),
    ]
    assert options == {"reset_mask": [True, False]}  # wrappers read it after the reset
    for bad in ({"options": {"reset_mask": [1, 0]}}, {"seed": [1]}, {"seed": [1, -1]}):
        with pytest.raises(YatzyError):
            env.reset(**bad)


def test_disabled_autoreset__refuses_to_step_a_finished_game_and_keeps_statistics_right():
    env = vector.RecordEpisodeStatistics(gymnasium.make_vec(SOLO, 8, autoreset_mode="disabled"))
    rng, (_, info) = np.random.default_rng(0), env.reset(seed=0)
    while env.episode_count < 20:
        _, _, ended, _, info = env.step(actions := random_actions(info["action_mask"], rng))
        if ended.any():
            assert (info["episode"]["r"][ended] == info["total"][ended]).all()
            with pytest.raises(YatzyError, match="reset_mask"):
                env.step(actions)
            _, info = env.reset(options={"reset_mask": ended})


def test_call_and_attributes__answer_as_sync_does():
    envs, greedy = both(DUEL, render_mode="ansi"), load("greedy")
    for env in envs:
        env.reset(seed=SEEDS)
        env.set_attr("opponent", greedy)
        env.set_attr("note", [1, 2, 3, 4])
        env.step([43] * 4)
    names = ("position", "render", "action_masks", "opponent", "note", "render_mode", "rules")
    for name in (*names, "np_random_seed", "observation_space", "action_space"):
        ours, theirs = (env.get_attr(name) for env in envs)
        assert isinstance(ours, tuple)
        assert all(np.all(a == b) for a, b in zip(ours, theirs, strict=True)), name
    for env in envs:
        assert env.call("set_opponent", None) == env.get_attr("opponent") == (None,) * 4
        with pytest.raises(AttributeError):
            env.get_attr("nothing")
    for name, values in (("opponent", [greedy, None] * 2), ("on_illegal", "raise"), ("a", [1])):
        with pytest.raises(YatzyError, match=name):
            envs[0].set_attr(name, values)


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 3)])
def test_unseeded_games__replay_from_np_random_seed(make):
    env, twin = make(DUEL), make(DUEL)
    played = [env.reset()[0] for _ in range(3)]
    replayed = [twin.reset(seed=env.np_random_seed)[0], twin.reset()[0], twin.reset()[0]]
    np.testing.assert_equal(played, replayed)
    for each in (env, other := make(DUEL)):
        each.unwrapped.np_random = np.random.default_rng(1)
    np.testing.assert_equal(*([each.reset()[0] for _ in range(3)] for each in (env, other)))


def test_seeds_with_gaps__replay_from_np_random_seed():
    env, twin = (gymnasium.make_vec(SOLO, 30) for _ in range(2))
    played, _ = env.reset(seed=[7, None, None] * 10)
    assert (twin.reset(seed=env.np_random_seed)[0] == played).all()


def test_unknown_options__are_never_silent(caplog):
    gymnasium.make(SOLO).reset(options={"positon": {}})
    (line,) = (line for line in caplog.records if line.levelno == logging.WARNING)
    assert "did you mean 'position'" in line.getMessage()
    for name, value in (("max_episode_steps", 5), ("opponent", None), ("threads", 0)):
        with pytest.raises(YatzyError, match=name):
            gymnasium.make_vec(SOLO, 2, **{name: value})
    with pytest.raises(TypeError, match="did you mean 'rules'"):
        gymnasium.make(SOLO, rule="no-bonus")


class Flaky:
    """Plays greedily, but raises at every third call."""

    def __init__(self, error=KeyError):
        self.calls, self.error = 0, error

    def act(self, rows):
        self.calls += 1
        if self.calls % 3 == 0:
            raise self.error
        return load("greedy").act(rows)


def until_it_works(call, *arguments, **keywords):
    while True:
        try:
            return call(*arguments, **keywords)
        except (AgentError, KeyboardInterrupt):
            continue


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize("mode", ["next_step", "same_step", None])
def test_failing_opponent__changes_nothing_so_the_caller_goes_on(mode, error):
    flaky, steady = (
        gymnasium.make_vec(DUEL, 1, opponent=opponent, autoreset_mode=mode)
        if mode
        else gymnasium.make(DUEL, opponent=opponent).unwrapped
        for opponent in (Flaky(error), load("greedy"))
    )
    rng = np.random.default_rng(0)
    for seed in range(4):
        seen, info = steady.reset(seed=seed)
        assert (until_it_works(flaky.reset, seed=seed)[0] == seen).all()
        for _ in range(70):
            action = random_actions(np.atleast_2d(info["action_mask"]), rng)
            action = action if mode else action[0]
            *expected, info = steady.step(action)
            np.testing.assert_equal(until_it_works(flaky.step, action)[:4], expected)
    assert flaky.opponent.calls > 50


@pytest.mark.parametrize("rules", EVERY)
def test_engines_random_opponent__makes_the_moves_of_the_random_agent(rules):
    class Asked(RandomAgent):
        pass

    envs = [
        gymnasium.make_vec(DUEL, 300, opponent=kind(9, EVERY[rules]), rules=EVERY[rules])
        for kind in (RandomAgent, Asked)
    ]
    rng, (_, info), _ = np.random.default_rng(0), *(env.reset(seed=1) for env in envs)
    for _ in range(50):
        actions = random_actions(info["action_mask"], rng)
        (*ours, info), (*theirs, _) = (env.step(actions) for env in envs)
        np.testing.assert_equal(ours, theirs)
        assert ours[0] in envs[0].observation_space


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", EVERY)
@pytest.mark.parametrize("name", IDS)
def test_env__passes_gymnasiums_check_under_any_rules(name, rules):
    env = gymnasium.make(name, rules=EVERY[rules]).unwrapped
    assert env.action_space.n == 31 + len(EVERY[rules]["boxes"])
    check_env(env)


def test_duel__refuses_an_opponent_of_other_rules():
    with pytest.raises(YatzyError, match="rules no-bonus, not forced-joker"):
        gymnasium.make(DUEL, opponent=load("greedy", rules="no-bonus"))


@pytest.mark.parametrize("hold", ["array", "rows", "parts", "wrapped"])
def test_final_observations__stay_while_the_caller_holds_them(hold):
    env, rng = gymnasium.make_vec(SOLO, 200, autoreset_mode="same_step"), np.random.default_rng(0)
    (_, info), held, expected = env.reset(seed=0), [], []
    for _ in range(80):
        _, _, ended, _, info = env.step(random_actions(info["action_mask"], rng))
        if not ended.any():
            continue
        final, slot = info["final_obs"], ended.argmax()
        assert [row is not None for row in final] == ended.tolist()
        expected.append(final[slot].copy())
        if hold == "wrapped":  # as an observation wrapper does, in place
            final[slot] = {"row": final[slot]}
        held.append({"array": final[slot:], "parts": final[slot]}.get(hold, final[slot]))
        held[-1] = held[-1][:] if hold == "parts" else held[-1]
        del final
    rows = [
        {"array": lambda x: x[0], "wrapped": lambda x: x["row"]}.get(hold, list)(x) for x in held
    ]
    np.testing.assert_equal(np.array(rows), expected)


def test_pickle__takes_no_more_than_the_games_and_plays_on_alike():
    env = gymnasium.make_vec(SOLO, 100_000, autoreset_mode="same_step")
    env.reset(seed=0)
    env.step(np.arange(100_000) % 45)
    data = pickle.dumps(env)
    assert len(data) < 4.6e6
    actions = np.arange(100_000) % 44
    expected = copy.deepcopy(env).step(actions)[:3]
    for each in (env, pickle.loads(data)):
        assert all(map(np.array_equal, each.step(actions)[:3], expected))


@pytest.mark.parametrize("mode", ["same_step", "disabled"])
def test_torchrl__wraps_the_vector_environment(mode):
    envs = pytest.importorskip("torchrl.envs")  # it needs a later torch than the package does
    env = envs.GymWrapper(
        gymnasium.make_vec(SOLO, 4, autoreset_mode=mode), categorical_action_encoding=True
    )
    env.set_seed(0)

    def best_box(tensordict):
        seen = tensordict["observation"]
        return tensordict.set("action", 31 + (seen[:, 19:32] + seen[:, :13]).argmax(1))

    rollout = env.rollout(39, best_box, break_when_any_done=False)
    done, rewards = rollout["next", "done"][..., 0], rollout["next", "reward"][..., 0]
    assert done.nonzero()[:, 1].tolist() == [12, 25, 38] * 4
    totals = rollout["next", "observation"][done][:, 18] * 256
    assert totals.tolist() == rewards.reshape(12, 13).sum(1).tolist()
