import itertools

import numpy as np
import pytest

from tests.support import plain_rules
from tests.support.samples import card_without
from yatzy_env import BOXES, ROLLS, Card, Games, IllegalActionError, Move, Position

UPPER_51 = {"ones": 3, "twos": 6, "threes": 9, "fives": 15, "sixes": 18}
LOWER_FULL = card_without(*plain_rules.UPPER, yatzy=50)


def scored(dice, card, box):
    games = Games.from_rows([Position(dice, 0, card).to_row()])
    return games.step([31 + BOXES.index(box)])[0], games.card()


@pytest.mark.parametrize(
    ("dice", "card", "box", "gain"),
    [
        ("44416", {}, "three_of_a_kind", 19),
        ("44416", {}, "fours", 12),
        ("44416", UPPER_51, "fours", 47),
        ("44422", {}, "full_house", 25),
        ("23455", {}, "small_straight", 30),
        ("23455", {}, "large_straight", 0),
        ("66662", {}, "four_of_a_kind", 26),
        ("66662", {}, "sixes", 24),
        ("12334", {}, "small_straight", 30),
        ("12346", {}, "small_straight", 30),
        ("14444", {}, "full_house", 0),
        ("33333", {}, "four_of_a_kind", 15),
        ("33333", {}, "full_house", 0),
        ("55555", {"yatzy": 50}, "fives", 125),
        ("55555", {"yatzy": 0, "fives": 10}, "large_straight", 40),
        ("55555", LOWER_FULL | {"fives": 10}, "ones", 100),
    ],
)
def test_scoring__worked_cases(dice, card, box, gain):
    assert scored(dice, card, box)[0] == gain
    assert Position(dice, 0, card).gains()[box] == gain


@pytest.mark.parametrize(
    "card",
    [
        {},
        UPPER_51,
        {"yatzy": 50},
        {"yatzy": 0, "twos": 4, "fives": 10, "chance": 20},
        UPPER_51 | {"yatzy": 50, "fours": 12},
        LOWER_FULL | {"threes": 9, "sixes": 30, "yatzy_bonuses": 1},
    ],
)
def test_scoring__every_roll_in_every_box_matches_the_plain_scorer(card):
    games = Games.from_rows([Position(dice, 0, card).to_row() for dice in ROLLS])
    for action, box in enumerate(BOXES, 31):
        legal = [box in plain_rules.legal_boxes(dice, card) for dice in ROLLS]
        assert games.masks()[:, action].tolist() == legal
        played = games.copy()
        gains = played.step(np.full(len(ROLLS), action), on_illegal="end")
        for slot, dice in itertools.compress(enumerate(ROLLS), legal):
            after = plain_rules.scored(dice, box, card)
            assert played.card(slot) == after
            assert gains[slot] == plain_rules.total(after) - plain_rules.total(card)


def test_joker__forces_a_box_but_not_the_end_of_the_turn():
    position = Position("55555", 1, {"yatzy": 50})
    assert [move.score for move in position.legal_moves() if move.score] == ["fives"]
    assert Move(keep=(5, 5, 5, 5)) in position.legal_moves()
    with pytest.raises(IllegalActionError, match="must go in fives"):
        position.action(Move(score="chance"))


def test_total__reaches_1575():
    games = Games(1)
    for box in [11, *range(11), 12]:
        games.show_dice([[box + 1 if box < 6 else 6] * 5])
        games.step([31 + box])
    assert games.totals[0, 0] == Card.from_dict(games.card().to_dict()).total == 1575
