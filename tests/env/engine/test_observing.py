import numpy as np
import pytest

from tests.support.plain_rules import EVERY
from tests.support.samples import sample_rows
from yatzy_env import ACTION_KEEP, KEEPS, ROLLS, Games, Move, YatzyError, observations


@pytest.mark.parametrize("name", EVERY)
def test_observations__are_those_of_the_games(name):
    rules = EVERY[name]
    for seats in (1, 2):
        rows = sample_rows(seats, rules=rules)
        expected = Games.from_rows(rows, rules=rules).observations()
        assert (observations(rows, seats, rules) == expected).all()
    solo = observations(rows, 1, rules)
    assert (solo == expected[:, : solo.shape[1]]).all()


def test_observations__refuse_what_is_no_row():
    with pytest.raises(YatzyError, match="row 1 is no position"):
        observations(np.vstack([Games(1).rows(), np.full((1, 34), 7)]))


def test_action_keep__is_the_keep_of_each_move():
    for dice, keeps in zip(ROLLS, ACTION_KEEP, strict=True):
        assert [KEEPS[keep] for keep in keeps] == [
            Move.from_action(a, dice).keep for a in range(31)
        ]
