"""Every move is judged against the one that is advised, in one unit."""

from tests.support.samples import FINISHED, FOURS_OPEN, sample_rows
from yatzy_agents.coaching.grades import graded, graded_hint
from yatzy_env import Position

ORDER = {"best": 0, "for_the_win": 0, "good": 0, "inaccuracy": 1, "mistake": 2, "blunder": 3}


def by_keep(rolls_left):
    position = Position("22555", rolls_left, FOURS_OPEN, FINISHED)
    assert (position.card.total, position.opponent.total) == (249, 252)
    moves = graded_hint(position)["moves"]
    return {"".join(map(str, each["move"].get("keep", "x"))): each for each in moves}


def test_last_turn__is_graded_by_the_chance_of_the_four_that_wins():
    moves = by_keep(2)
    assert moves[""]["play"]
    for keep, free_dice, grade in (("", 5, "best"), ("2", 4, "mistake"), ("555", 2, "blunder")):
        # One four in the two rolls left wins. The second roll can be of all five dice.
        # Five alike wins too, as a joker, which makes up to 1.2% of that good again.
        given_up = ((5 / 6) ** free_dice - (5 / 6) ** 5) * (5 / 6) ** 5
        assert (moves[keep]["grade"], moves[keep]["loss_unit"]) == (grade, "percent")
        assert -0.1 < 100 * given_up - moves[keep]["loss"] < 1.2


def test_move_that_wins_less__is_never_graded_better_while_the_win_is_at_stake():
    for rolls_left in (1, 2):
        moves = sorted(by_keep(rolls_left).values(), key=lambda each: -each["win_chance"])
        grades = [ORDER[each["grade"]] for each in moves]
        assert grades == sorted(grades)


def test_move_that_passes__gives_up_under_two_percent_of_a_win():
    units = set()
    for row in sample_rows(2, games=4)[::5]:
        moves = graded_hint(Position.from_row(row))["moves"]
        (to_play,) = (each for each in moves if each["play"])
        (unit,) = {each["loss_unit"] for each in moves}
        units.add(unit)
        passed = [each["win_chance"] for each in moves if ORDER[each["grade"]] < 2]
        assert to_play["loss"] == 0
        assert min(passed) > to_play["win_chance"] - 0.02
    assert units == {"points", "percent"}


def grades(*pairs, is_exact=False):
    moves = [{"cost": c, "win_chance": w, "win_chance_is_exact": is_exact} for c, w in pairs]
    return [each["grade"] for each in graded(moves)]


def test_for_the_win__excuses_only_a_real_gain():
    assert grades((0, 0.5), (9, 0.501)) == ["best", "blunder"]
    assert grades((0, 0.5), (9, 0.501), is_exact=True) == ["best", "for_the_win"]
    assert grades((0, 0.999), (51, 0.999), is_exact=True) == ["best", "blunder"]
    assert grades((0, 0.5), (3, 0.69), (9, 0.7), (12, 0.7)) == [
        "blunder",
        "inaccuracy",
        "for_the_win",
        "good",
    ]


def test_loss_at_a_limit__has_one_grade_however_it_is_rounded():
    moves = [{"cost": cost} for cost in (0, 2 - 1e-9, 2 + 1e-9)]
    assert [each["grade"] for each in graded(moves)] == ["best", "mistake", "mistake"]
