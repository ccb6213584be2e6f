import pytest

from tests.support.samples import card_without, sample_rows
from yatzy_env import Card, Move, Position, YatzyError, action_masks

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
