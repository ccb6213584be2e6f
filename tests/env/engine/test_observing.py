import numpy as np
import pytest

from tests.support.plain_rules import EVERY, UPPER, total
from tests.support.samples import sample_rows
from yatzy_env import ACTION_KEEP, KEEPS, ROLLS, Games, Move, Position, YatzyError, observations


@pytest.mark.parametrize("name", EVERY)
def test_observations__are_those_of_the_games(name):
    rules = EVERY[name]
    for seats in (1, 2):
        rows = sample_rows(seats, rules=rules)
        expected = Games.from_rows(rows, rules=rules).observations()
        assert (observations(rows, seats, rules) == expected).all()
    solo = observations(rows, 1, rules)
    assert (solo == expected[:, : solo.shape[1]]).all()


def plain_raw(position, rules):
    def figures(card):
        upper = min(sum(card.get(box, 0) for box in UPPER), goal := rules["upper_goal"])
        open_boxes = [box not in card for box in position.rules.boxes]
        return [*open_boxes, upper * np.float32(1 / goal), upper == goal, card.get("yatzy") == 50]

    dice, card = position.dice, position.card.to_dict()
    seen = figures(card) + [die == face for die in dice for face in range(1, 7)]
    seen += [dice.count(face) == count for face in range(1, 7) for count in range(6)]
    seen += [position.rolls_left == left for left in range(3)]
    if position.opponent is not None:
        other = position.opponent.to_dict()
        seen += [*figures(other), (total(card, rules) - total(other, rules)) / 64]
    return seen


@pytest.mark.parametrize("seats", [1, 2])
@pytest.mark.parametrize("name", EVERY)
def test_raw_observation__has_the_documented_columns(name, seats):
    rules = EVERY[name]
    rows = sample_rows(seats, games=6, rules=rules)
    games = Games.from_rows(rows, rules=rules, observation="raw")
    expected = [plain_raw(Position.from_row(row, games.rules), rules) for row in rows]
    seen, masks = games.observations_and_masks()
    for each in (seen, observations(rows, seats, rules, "raw")):
        np.testing.assert_array_equal(each, np.array(expected, np.float32), strict=True)
    assert (masks == games.masks()).all()


def test_observations__refuse_what_is_no_row():
    with pytest.raises(YatzyError, match="row 1 is no position"):
        observations(np.vstack([Games(1).rows(), np.full((1, 34), 7)]))


def test_action_keep__is_the_keep_of_each_move():
    for dice, keeps in zip(ROLLS, ACTION_KEEP, strict=True):
        assert [KEEPS[keep] for keep in keeps] == [
            Move.from_action(a, dice).keep for a in range(31)
        ]
