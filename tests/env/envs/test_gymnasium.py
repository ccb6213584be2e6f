import copy
import logging
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import vector

from tests.support.plain_rules import HOUSES
from tests.support.samples import card_without, random_actions
from yatzy_agents import load
from yatzy_env import AgentError, IllegalActionError, Position, YatzyError

IDS = ["yatzy_env:Yatzy-v0", "yatzy_env:YatzyDuel-v0", "yatzy_env:YatzySelfPlay-v0"]
SOLO, DUEL, SELF_PLAY = IDS
CHANCE = 43


class Answers:
    def __init__(self, action):
        self.action, self.batches = action, []

    def act(self, rows):
        self.batches.append(len(rows))
        return np.full(len(rows), self.action)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("observation", ["features", "raw", "position"])
@pytest.mark.parametrize("name", IDS)
def test_env__passes_gymnasiums_check(name, observation):
    assert check_env(gymnasium.make(name, observation=observation).unwrapped) is None


@pytest.mark.parametrize("observation", ["features", "raw", "position"])
@pytest.mark.parametrize("mode", ["next_step", "same_step"])
@pytest.mark.parametrize("name", IDS)
def test_vector__agrees_with_single_environments(name, mode, observation):
    n, rng = 3, np.random.default_rng(0)
    batch, singles = (
        gymnasium.make_vec(name, n, autoreset_mode=mode, observation=observation),
        [gymnasium.make(name, observation=observation) for _ in range(n)],
    )
    observations, infos = batch.reset(seed=7)
    numbers, waits = list(range(n)), [False] * n
    for slot, env in enumerate(singles):
        assert (env.reset(seed=7, options={"game": slot})[0] == observations[slot]).all()
    for _ in range(150):
        actions = random_actions(infos["action_mask"], rng)
        observations, rewards, ended, cut, infos = batch.step(actions)
        assert observations in batch.observation_space
        assert not cut.any()
        for slot, env in enumerate(singles):
            reward, done = 0, False
            if not waits[slot]:
                seen, reward, done, _, info = env.step(actions[slot])
            if done:
                final = infos["final_info"] if mode == "same_step" else infos
                assert final["total"][slot] == info["total"]
                assert mode == "next_step" or (infos["final_obs"][slot] == seen).all()
            if waits[slot] or (done and mode == "same_step"):
                numbers[slot] += n
                seen, info = env.reset(options={"game": numbers[slot]})
            waits[slot] = done and mode == "next_step"
            assert (reward, done) == (rewards[slot], ended[slot])
            assert (seen == observations[slot]).all()
            assert (info["action_mask"] == infos["action_mask"][slot]).all()
    assert min(numbers) >= 2 * n


def test_vector__rewards_sum_to_the_total_under_gymnasiums_statistics():
    env, rng = (
        vector.RecordEpisodeStatistics(gymnasium.make_vec(SOLO, 16)),
        np.random.default_rng(0),
    )
    _, info = env.reset(seed=0)
    while env.episode_count < 48:
        _, _, ended, _, info = env.step(random_actions(info["action_mask"], rng))
        if ended.any():
            assert (info["episode"]["r"][ended] == info["total"][ended]).all()


def test_reset__counts_games_up():
    env = gymnasium.make(SOLO, observation="position")
    counted = [env.reset(seed=3)[0].tolist()] + [env.reset()[0].tolist() for _ in range(4)]
    assert counted == gymnasium.make_vec(SOLO, 5, observation="position").reset(seed=3)[0].tolist()


def test_observation__has_the_documented_columns():
    card = {"twos": 8, "sixes": 24, "yatzy": 50}
    position = Position("22346", 1, card, {"ones": 3, "threes": 6, "fours": 12, "chance": 20})
    seen, _ = gymnasium.make(DUEL).reset(options={"position": position.to_dict()})
    expected = [
        *[1, 0, 1, 1, 1, 0, 1, 1, 1, 1, 1, 0, 1, 32 / 63, 8 / 16, 0, 1, 3 / 13, 82 / 256],
        *np.array([0, 0, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0, 17]) / 50,
        *np.eye(6)[[1, 1, 2, 3, 5]].ravel(),
        *[0, 0.4, 0.2, 0.2, 0, 0.2, 0, 0, 1, 0],
        *[
            0,
            1,
            0,
            0,
            1,
            1,
            1,
            1,
            1,
            1,
            1,
            1,
            0,
            21 / 63,
            -3 / 16,
            0,
            0,
            4 / 13,
            41 / 256,
            41 / 64,
            1,
        ],
    ]
    assert seen == pytest.approx(expected)
    solo, _ = gymnasium.make(SOLO).reset(options={"position": Position("22346", 1, card)})
    assert (solo == seen[:72]).all()


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_env__copied_mid_game_plays_on_alike(name, clone):
    env = gymnasium.make(name, observation="raw")
    env.reset(seed=1)
    env.step(CHANCE)
    twin, done = clone(env), False
    while not done:
        action = env.action_space.sample(env.unwrapped.action_masks().view(np.int8))
        seen, reward, done, *_ = env.step(action)
        twins = twin.step(action)
        assert (seen.tolist(), reward, done) == (twins[0].tolist(), *twins[1:3])


@pytest.mark.parametrize(("name", "reward"), [(SOLO, 0), (DUEL, -1), (SELF_PLAY, -1)])
def test_illegal_action__ends_the_game_and_is_told_once(name, reward, caplog):
    env = gymnasium.make(name)
    for action in (CHANCE, 2**70):
        env.reset(seed=0)
        for _ in range(1 + (name == SELF_PLAY)):
            env.step(CHANCE)
        *_, got, done, _, info = env.step(action)
        assert (got, done, info["illegal_action"]) == (reward, True, True)
        assert info["action_mask"].all()
    (told,) = (line for line in caplog.records if line.levelno == logging.WARNING)
    assert "chance is already filled" in told.getMessage()


def test_illegal_action__can_raise_and_change_nothing():
    env = gymnasium.make(SOLO, on_illegal="raise")
    env.reset(seed=0)
    env.step(CHANCE)
    before = env.unwrapped.position
    with pytest.raises(IllegalActionError):
        env.step(CHANCE)
    assert env.unwrapped.position == before


@pytest.mark.parametrize(("theirs", "reward"), [(14, 1), (15, 0), (16, -1)])
def test_duel__rewards_the_second_seat(theirs, reward):
    env = gymnasium.make(DUEL, observation="position")
    env.reset(
        options={
            "position": Position("12345", 0, card_without("chance"), card_without(chance=theirs))
        }
    )
    row, *result = env.step(CHANCE)[:3]
    assert result == [reward, True]
    assert row[[0, 4, 5, 18, 32]].tolist() == [1, 5, 0, 15, theirs]


def test_duel__rewards_the_first_seat_and_asks_the_opponent_once_a_batch():
    opponent = Answers(CHANCE)
    env = gymnasium.make_vec(DUEL, 200, opponent=opponent)
    env.reset(
        seed=0,
        options={"position": Position("13455", 0, card_without("chance"), card_without("chance"))},
    )
    _, rewards, ended, _, info = env.step(np.full(200, CHANCE))
    assert ended.all()
    assert opponent.batches == [200]
    assert rewards.tolist() == np.sign(18 - info["opponent_total"]).tolist()
    assert set(rewards) == {-1, 0, 1}


def test_duel__draws_the_seat_unless_told():
    def seats(**chosen):
        return gymnasium.make_vec(DUEL, 1000, **chosen).reset(seed=0)[0][:, -1].mean()

    assert (seats(seat=0), seats(seat=1)) == (0, 1)
    assert 0.44 < seats() < 0.56


def test_duel__takes_a_new_opponent_and_reports_a_bad_one():
    env = gymnasium.make(DUEL, opponent=load("greedy"), seat=0)
    env.reset(seed=0)
    env.step(CHANCE)
    env.unwrapped.opponent = Answers(77)
    with pytest.raises(AgentError, match=r'Answers.*illegal action 77.*"dice"'):
        env.step(31)
    with pytest.raises(YatzyError, match="did you mean 'greedy'"):
        gymnasium.make(DUEL, opponent="gredy")
    with pytest.raises(YatzyError, match="must have act"):
        gymnasium.make(DUEL, opponent=7)
    with pytest.raises(YatzyError, match="is for the rules forced-joker"):
        gymnasium.make(DUEL, opponent="ppo", rules="scandinavian")


@pytest.mark.parametrize(("name", "rules"), [("heuristic", "scandinavian"), ("robot@190", None)])
def test_duel__plays_a_named_opponent_as_it_plays_that_object(name, rules):
    named, given, replaced = (
        gymnasium.make_vec(DUEL, 8, opponent=opponent, rules=rules, seat=1)
        for opponent in (name, load(name, rules=rules), None)
    )
    unlike = replaced.reset(seed=0)[0]
    replaced.unwrapped.call("set_opponent", name)
    first, *others = (env.reset(seed=0)[0] for env in (named, given, replaced))
    assert [np.array_equal(first, each) for each in (*others, unlike)] == [True, True, False]


@pytest.mark.parametrize("seat", [0, 1])
def test_single_duel__plays_as_a_batch_does_against_an_agent(seat):
    settings = {"opponent": load("heuristic"), "seat": seat}
    single, batch = gymnasium.make(DUEL, **settings), gymnasium.make_vec(DUEL, 2, **settings)
    rng, done = np.random.default_rng(0), False
    (seen, _), (expected, info) = single.reset(seed=2), batch.reset(seed=2)
    assert (seen == expected[0]).all()
    while not done:
        actions = random_actions(info["action_mask"], rng)
        seen, reward, done, _, told = single.step(actions[0])
        *expected, _, info = batch.step(actions)
        np.testing.assert_equal([seen, reward, done], [each[0] for each in expected])
    np.testing.assert_equal(told, {key: info[key][0] for key in told})
    assert single.step(CHANCE)[1:3] == (0, True)


def test_start_card__holds_for_every_game():
    env = gymnasium.make_vec(SOLO, 4, start_card=card_without("chance"), autoreset_mode="same_step")
    env.reset(seed=0)
    assert all(env.step(np.full(4, CHANCE))[2].all() for _ in range(3))


def test_render__shows_the_dice_and_both_cards():
    def frame(mode, dice="12346", theirs=23):
        env = gymnasium.make(DUEL, render_mode=mode)
        env.reset(options={"position": Position(dice, 2, {"chance": 17}, {"chance": theirs})})
        return env.render()

    assert "[1] [2] [3] [4] [6]" in frame("ansi")
    assert "chance 17 23" in " ".join(frame("ansi").split())
    assert (frame("rgb_array") != frame("rgb_array", dice="12345")).any()
    assert (frame("rgb_array") != frame("rgb_array", theirs=24)).any()


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_vector__ends_only_the_game_with_the_illegal_action(mode):
    env = gymnasium.make_vec(SOLO, 3, autoreset_mode=mode)
    env.reset(seed=0)
    _, rewards, ended, _, info = env.step([CHANCE, -1, 0])
    assert (rewards[0] >= 5, rewards[1], ended.tolist()) == (True, 0, [False, True, False])
    assert info.get("final_info", info)["illegal_action"].tolist() == [False, True, False]
    assert not env.step([0, 0, 0])[2].any()


@pytest.mark.parametrize("name", [SOLO, SELF_PLAY])
def test_vector__gives_the_same_on_two_threads(name):
    envs, rng = (
        [gymnasium.make_vec(name, 40_001, threads=n, rules=HOUSES["short"]) for n in (1, 2)],
        np.random.default_rng(0),
    )
    for env in envs:
        _, info = env.reset(seed=0)
    for _ in range(25):
        actions = random_actions(info["action_mask"], rng)
        (*one, info), (*two, told) = (env.step(actions) for env in envs)
        assert all((a == b).all() for a, b in zip(one, two, strict=True))
        assert all((info[key] == told[key]).all() for key in info)
    assert info["total"].any()


@pytest.mark.parametrize("observation", ["features", "raw", "position"])
def test_vector__has_the_space_that_gymnasium_would_batch(observation):
    env = gymnasium.make_vec(DUEL, 3, observation=observation)
    expected = gymnasium.vector.utils.batch_space(env.single_observation_space, 3)
    assert env.observation_space == pickle.loads(pickle.dumps(env.observation_space)) == expected
    assert env.observation_space.sample() in expected
    assert vector.NormalizeObservation(env).reset()[0].shape == expected.shape
