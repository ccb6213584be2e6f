import io

import numpy as np
import pytest
from PIL import Image

from tests.support.samples import card_without, sample_rows
from yatzy_env import Card, Games, Move, Position, YatzyError, action_masks
from yatzy_env.envs.agent import RandomAgent
from yatzy_env.text import rendering

CLEAN = {
    "dice": [1, 1, 6, 6, 6],
    "rolls_left": 2,
    "card": {"ones": 3, "full_house": 25, "yatzy": 50},
}


@pytest.mark.parametrize(
    "typed",
    [
        {"dice": "11666"},
        {"dice": "6 1 6 1 6"},
        {"dice": 11666},
        {"dice": "۱،۱،۶،۶،۶", "rolls_left": "۲"},
        {"dice": ["١", "١", 6.0, "6", "٦"]},
        {"card": {"ONES": 3, "Full House": "۲۵", "Yahtzee": 50, "twos": None}},
        {"card": {"يك ها": 3, "فول‌هاوس": 25, "یاتزی": 50.0}, "opponent": None},
        {"card": {"ones": 3, "full-house": 25, "yatzy": 50, "yahtzee bonuses": 0}},
    ],
)
def test_position__reads_what_people_type(typed):
    assert Position.from_dict(CLEAN | typed).to_dict() == CLEAN


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"dice": [1, 2, 3, 4]}, "five dice"),
        ({"dice": "123456"}, "more than five"),
        ({"dice": [0, 1, 2, 3, 4]}, "1 to 6"),
        ({"dice": [True] * 5}, "whole number"),
        ({"dice": 10**5000}, "five dice|whole number"),
        ({"rolls_left": 3}, "2, 1 or 0"),
        ({"rolls_left": float("nan")}, "whole number"),
        ({"card": {"fuor": 4}}, "unknown box 'fuor'"),
        ({"card": {"sixs": 6}}, "did you mean 'sixes'"),
        ({"card": {"twos": 3}}, "twos cannot hold 3"),
        ({"card": {"ones": -1}}, "ones cannot hold -1"),
        ({"card": {"chance": 0}}, "chance cannot hold 0"),
        ({"card": {"yatzy": 50, "Yahtzee": 50}}, "duplicate key 'yatzy'"),
        ({"card": {"yatzy": 0, "ones": 5, "yatzy_bonuses": 1}}, "needs 50"),
        ({"card": {"yatzy": 50, "ones": 4, "yatzy_bonuses": 1}}, "at most 0"),
        ({"card": {"yatzy": 50, "full_house": 25, "yatzy_bonuses": 1}}, "at most 0"),
        ({"card": {"yatzy": 50, "ones": 1, "chance": 30, "yatzy_bonuses": 1}}, "at most 0"),
        ({"card": card_without()}, "finished"),
        ({"card": {"yatzy": "-"}}, "write 0 if it is struck out"),
        ({"card": {"pair": 8}}, "only scandinavian has"),
        ({"card": [1]}, "must be an object"),
        ({"opponent": {}}, "must have 3 or 4"),
        ({"opponent": {"twos": 5}}, "opponent: twos"),
        ({"oponent": {}}, "did you mean 'opponent'"),
    ],
)
def test_position__refuses_what_no_game_reaches(change, words):
    with pytest.raises(YatzyError, match=words):
        Position.from_dict(CLEAN | change)


@pytest.mark.parametrize("seats", [1, 2])
def test_position__accepts_all_that_games_reach_and_agrees_with_the_mask(seats):
    rows = sample_rows(seats, games=40)
    assert rows[:, 19].max() >= 3
    for row, mask in zip(rows, action_masks(rows), strict=True):
        position = Position.from_dict(Position.from_row(row).to_dict())
        assert position.to_row().tolist() == row.tolist()
        assert [position.action(move) for move in position.legal_moves()] == mask.nonzero()[
            0
        ].tolist()


def test_row__has_the_documented_columns():
    position = Position("44416", 1, {"twos": 6}, {"ones": 5, "yatzy": 50, "yatzy_bonuses": 1})
    own, other = [-1, 6, *[-1] * 11, 0], [5, *[-1] * 10, 50, -1, 1]
    assert position.to_row().tolist() == [1, 4, 4, 4, 6, 1, *own, *other]
    assert position.seat == 1


def test_move__takes_the_leftmost_of_equal_dice():
    position = Position("44416")
    assert position.action(Move.from_dict({"keep": [4, 4]})) == 0b00110
    assert position.move(0b01100).to_dict() == {"keep": [4, 4]}
    for keep, words in (("55", "the dice are"), ("14446", "at least one die")):
        with pytest.raises(YatzyError, match=words):
            position.action(Move(keep=keep))


SHEET = {
    "Aces": 3,
    "Twos": 6,
    "Threes": 9,
    "Fours": 12,
    "Fives": 15,
    "Sixes": 30,
    "TOTAL SCORE": 75,
    "BONUS": 35,
    "TOTAL of upper section": 110,
    "3 of a kind": 20,
    "4 of a Kind": "",
    "Full House": 25,
    "Sm. Straight": 30,
    "Lg. Straight": 0,
    "YAHTZEE": 50,
    "Chance": " ",
    "YAHTZEE BONUS": 100,
    "TOTAL of lower section": 225,
    "GRAND TOTAL": 335,
}


def test_card__reads_a_printed_sheet_and_checks_its_sums():
    card = Card.from_dict(SHEET)
    assert (card["ones"], card["small_straight"], card.yatzy_bonuses, len(card)) == (3, 30, 1, 11)
    with pytest.raises(YatzyError, match="says 353, but the boxes give 335"):
        Card.from_dict(SHEET | {"GRAND TOTAL": 353})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("acess", "ones"),
        ("chanse", "chance"),
        ("smal straight", "small_straight"),
        ("yahtze", "yatzy"),
        *((typed, None) for typed in ("nines", "straight", "6 of a kind", "change it", "races")),
    ],
)
def test_unknown_box__gets_its_own_box_suggested_or_none(typed, meant):
    with pytest.raises(YatzyError, match=f"did you mean '{meant}'" if meant else "choose from"):
        Card.from_dict({typed: 0})


@pytest.mark.parametrize("rules", ["forced-joker", "scandinavian"])
def test_text__of_every_move_and_position_reads_back(rules):
    games, agent = Games(1, 2, seed=1, rules=rules), RandomAgent(rules=rules)
    while not games.done[0]:
        position = games.position()
        for thing in (position, position.card, *position.legal_moves()):
            assert eval(repr(thing)) == thing
        for move in position.legal_moves():
            assert Move.parse(str(move)) == move
            assert position.move(position.action(str(move))) == move
        games.step(agent.act(games.rows()))


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("Keep 6, 6, 1\r\n", Move(keep=[1, 6, 6])),
        ("۶۶", Move(keep=[6, 6])),
        ("roll", Move(keep=[])),
        ("  SCORE\tFull House ", Move(score="full_house")),
        ("3 of a kind", Move(score="three_of_a_kind")),
    ],
)
def test_parse__reads_moves_as_people_type_them(text, move):
    assert Move.parse(text) == move


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "a move reads like"),
        (None, "a move reads like"),
        ("keep " + "6" * 10**6, "a move reads like"),
        ("keep", "which dice"),
        ("keep 7", "1 to 6"),
        ("keep 1 2 3 4 5 6", "more than five"),
        ("score chanec", "did you mean 'chance'"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_parse__refuses_what_is_no_move(text, words):
    with pytest.raises(YatzyError, match=words):
        Move.parse(text)


def test_picture__of_a_position_is_that_of_its_game():
    games = Games(1, 2, seed=1)
    games.step([31])  # so that the second seat moves
    position = games.position()
    shown, card = (Image.open(io.BytesIO(x._repr_png_())) for x in (position, position.opponent))
    assert np.array_equal(shown, rendering.image(games))
    assert card.height < shown.height
