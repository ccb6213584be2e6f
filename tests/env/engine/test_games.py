import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import plain_rules
from tests.support.samples import random_actions
from yatzy_env import Games, IllegalActionError, YatzyError, action_masks

seeded = settings(derandomize=True, max_examples=12, deadline=None, database=None)
whole_games = given(st.integers(0, 2**64 - 1), st.sampled_from([1, 2]))


def kept(row, action):
    return [die for slot, die in enumerate(row[:5].tolist()) if action >> slot & 1]


@seeded
@whole_games
def test_step__accepts_exactly_the_mask_and_its_twins(seed, seats):
    games, rng = Games(1, seats, seed), np.random.default_rng(seed)
    while not games.done[0]:
        (row,), (mask,) = games.rows(), games.masks()
        assert mask.any()
        assert (action_masks([row])[0] == mask).all()
        results = {}
        for action in range(-1, 45):
            twins = (
                [a for a in range(31) if kept(row, a) == kept(row, action)]
                if 0 <= action < 31
                else [action]
            )
            trial = games.copy()
            if 0 <= action < 44 and mask[twins[0]]:
                assert mask[twins].sum() == 1
                trial.step([action])
                assert results.setdefault(twins[0], trial.rows().tolist()) == trial.rows().tolist()
            else:
                with pytest.raises(IllegalActionError):
                    trial.step([action])
        games.step(random_actions(games.masks(), rng))


@seeded
@whole_games
def test_step__gains_sum_to_the_cards_and_kept_dice_stay(seed, seats):
    games, rng, gained = Games(8, seats, seed), np.random.default_rng(seed), np.zeros((8, seats))
    while not games.done.all():
        rows, seat, done, actions = (
            games.rows(),
            games.seat,
            games.done,
            random_actions(games.masks(), rng),
        )
        gained[range(8), seat] += games.step(actions)
        for slot in np.flatnonzero((actions < 31) & ~done):
            assert Counter(kept(rows[slot], actions[slot])) <= Counter(
                games.rows()[slot, :5].tolist()
            )
    totals = [
        [plain_rules.total(games.card(slot, seat).to_dict()) for seat in range(seats)]
        for slot in range(8)
    ]
    assert gained.tolist() == games.totals.tolist() == totals
    assert games.masks().all()
    assert (games.rows()[:, 5] == 0).all()


@seeded
@whole_games
def test_copy__plays_on_alike_until_it_is_reseeded(seed, seats):
    games, rng = Games(16, seats, seed), np.random.default_rng(seed)
    for _ in range(9):
        games.step(random_actions(games.masks(), rng))
    copies, hidden = [games.copy(), pickle.loads(pickle.dumps(games))], games.copy()
    hidden.reseed(seed ^ 1)
    assert (hidden.rows() == games.rows()).all()
    hidden.step(actions := random_actions(games.masks(), rng))
    for each in (games, *copies):
        each.step(actions)
    assert (hidden.rows() != games.rows()).any()
    while not games.done.all():
        actions = random_actions(games.masks(), rng)
        for each in (games, *copies):
            each.step(actions)
    assert all((each.rows() == games.rows()).all() for each in copies)


def test_step__takes_given_dice_by_slot():
    games = Games(1)
    games.show_dice([[6, 1, 6, 1, 6]])
    games.step([0b11100], [[3, 2, 5, 5, 5]])
    assert games.position().dice == (2, 3, 6, 6, 6)
    assert games.step([31 + 5], [[5, 4, 3, 2, 1]])[0] == 18
    assert games.position().dice == (1, 2, 3, 4, 5)


def test_step__changes_no_game_when_one_action_is_illegal():
    games = Games(3)
    before = games.rows()
    with pytest.raises(IllegalActionError, match=r'illegal action 99 .*"dice"'):
        games.step([31, 0, 99])
    assert (games.rows() == before).all()


def test_threads__change_no_result():
    one, two = (Games(70_000, seed=1, threads=threads) for threads in (1, 2))
    for action in (3, 0, 43):
        assert (one.step(np.full(70_000, action)) == two.step(np.full(70_000, action))).all()
    assert (one.observations() == two.observations()).all()
    assert (one.masks() == two.masks()).all()


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Games(0),
        lambda: Games(1).restore(Games(1, rules="scandinavian").saved()),
        lambda: Games(1).restore(Games(1).saved() | {"roll": [252]}),
        lambda: Games(1, seats=3),
        lambda: Games(1, seed=-1),
        lambda: Games(2).step([0]),
        lambda: Games(1).step([0.5]),
        lambda: Games(1).step([0], [[7] * 5]),
        lambda: Games(1).rows([5]),
        lambda: Games(1).rows(seat=1),
        lambda: Games(1).set_rows(Games(1, 2).rows()),
        lambda: Games.from_rows(np.zeros((1, 34), int)),
        lambda: action_masks(np.full((1, 34), 99)),
        lambda: action_masks(Games(1).observations()),
    ],
)
def test_games__refuse_what_would_reach_outside_their_tables(misuse):
    with pytest.raises(YatzyError):
        misuse()


def test_outputs__are_recycled_only_once_nothing_holds_them():
    games = Games(5000)
    part = games.observations()[::2, 30:]
    expected, places = part.copy(), set()
    for box in range(10):
        games.step(np.full(5000, 31 + box))
        places.add(games.observations().ctypes.data)
    assert (part == expected).all()
    assert len(places) == 1


def test_which__may_name_a_slot_twice_only_to_read_it():
    games = Games(3)
    before = games.rows()
    assert (games.rows([1, 1]) == before[1]).all()
    for change in (
        lambda: games.step([43, 43], which=[1, -2], on_illegal="end"),
        lambda: games.step([43, 0, 43], which=np.array([2, 0, 2])),
        lambda: games.show_dice([[1] * 5, [2] * 5], [0, 0]),
        lambda: games.set_rows(before[:2], [2, 2]),
    ):
        with pytest.raises(YatzyError, match="twice"):
            change()
    assert (games.rows() == before).all()
    games.reset([1, 1])
    assert games.numbers.tolist() == [0, 4, 2]


@pytest.mark.parametrize("seats", [1, 2])
def test_step_and_observe__is_the_separate_calls(seats):
    games, twin, rng = Games(50, seats), Games(50, seats), np.random.default_rng(0)
    for _ in range(90):
        actions, were_over = random_actions(games.masks(), rng), twin.done
        gains = twin.step(actions)
        twin.reset(were_over)
        expected = (gains, twin.done, twin.observations(), twin.masks())
        assert all(map(np.array_equal, games.step_and_observe(actions), expected))
    assert games.numbers.min() >= 50
