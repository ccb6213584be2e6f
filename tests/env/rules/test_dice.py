import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from yatzy_env import KEEPS, ROLL_CHANCES, ROLLS, Games

N = 30_000
UNLIKELY = 1e-5  # each test makes up to a few hundred comparisons, all on fixed seeds


def faces(games):
    return (games.rows()[:, :5, None] == np.arange(1, 7)).sum(1)


def slots(seed=0, seat=0, round_=0, roll=1):
    """[N, 5]: the dice of a reroll, in order. Rolling one more die shows which is new."""
    games = Games(N, 2, seed)
    for turn in range(2 * round_ + seat):
        games.step(np.full(N, 31 + turn // 2))
    for _ in range(roll - 1):
        games.step(np.zeros(N, int))
    games.show_dice(np.ones((N, 5), int))
    counts = [np.zeros((N, 6), int)]
    for rolled in range(1, 6):
        trial = games.copy()
        trial.step(np.full(N, 2 ** (5 - rolled) - 1))
        counts.append(faces(trial) - (5 - rolled) * np.eye(6, dtype=int)[0])
    new = np.diff(counts, axis=0)
    assert (new >= 0).all()  # a slot's die does not depend on how many are rolled
    return new.argmax(2).T


def assert_independent(first, second):
    assert stats.chisquare(np.bincount(first * 6 + second, minlength=36)).pvalue > UNLIKELY


def test_dice__are_uniform_and_independent_across_slots():
    dice = slots()
    assert (
        stats.chisquare(np.bincount(dice[:, :4] @ 6 ** np.arange(4), minlength=1296)).pvalue
        > UNLIKELY
    )
    for first, second in itertools.combinations(dice.T, 2):
        assert_independent(first, second)


@pytest.mark.parametrize("change", [{"roll": 2}, {"round_": 1}, {"seat": 1}, {"seed": 1}])
def test_dice__are_independent_across_coordinates(change):
    base, other = slots(), slots(**change)
    for first, second in itertools.product(base.T, other.T):
        assert_independent(first, second)
        assert_independent(first[1:], second[:-1])  # nor is one the other, a game further on


def test_first_roll__has_the_chances_of_five_dice_and_tells_nothing_of_the_next():
    games = Games(N, seed=3)
    seen = Counter(map(tuple, games.rows()[:, :5].tolist()))
    assert stats.chisquare([seen[roll] for roll in ROLLS], ROLL_CHANCES[0] * N).pvalue > UNLIKELY
    sums = games.rows()[:, :5].sum(1)
    games.step(np.zeros(N, int))
    assert stats.pearsonr(sums, games.rows()[:, :5].sum(1)).pvalue > UNLIKELY
    assert stats.pearsonr(sums[1:], sums[:-1]).pvalue > UNLIKELY


def test_roll_chances__match_a_count_of_all_throws():
    for keep, chances in zip(KEEPS, ROLL_CHANCES, strict=True):
        throws = list(itertools.product(range(1, 7), repeat=5 - len(keep)))
        counts = Counter(tuple(sorted(keep + throw)) for throw in throws)
        assert chances.tolist() == [counts[roll] / len(throws) for roll in ROLLS]


def test_dice__follow_the_documented_formula():
    """The `-v0` ids promise these dice for good."""

    def mix(key, counter):
        bits = (key + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    assert mix(0, 0) == 0xE220A8397B1DCDAF  # SplitMix64's first output from seed 0
    dice = slots(seed=5, seat=1, round_=2, roll=2)
    for game in range(50):
        fraction = mix(mix(mix(5, 0), game), 8 * 2 + 4 * 1 + 0) >> 16
        assert dice[game].tolist() == [(fraction * 6 ** (slot + 1) >> 48) % 6 for slot in range(5)]
