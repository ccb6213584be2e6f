"""Every move is judged by the points that it wastes or the chance that it gives up."""

import pytest

from tests.support.samples import FINISHED, FOURS_OPEN, LONG_SHOT, sample_rows
from yatzy_agents.coaching.grades import graded, graded_hint
from yatzy_agents.coaching.hints import move_to_play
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
    for keep, free_dice, grade in (("2", 4, "mistake"), ("555", 2, "blunder")):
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


def test_nearly_lost_game__still_makes_a_blunder_of_a_needless_zero():
    moves = {
        str(LONG_SHOT.move(LONG_SHOT.action(m["move"]))): m for m in graded_hint(LONG_SHOT)["moves"]
    }
    straight, zero = moves["score large_straight"], moves["score four_of_a_kind"]
    assert zero["win_chance"] == pytest.approx(straight["win_chance"])
    assert (straight["grade"], zero["grade"], zero["loss_unit"]) == ("good", "blunder", "points")
    assert zero["loss"] == pytest.approx(straight["expected_total"] - zero["expected_total"])


def test_move_that_passes__loses_under_two_percent_and_under_two_points_for_nothing():
    units = set()
    for row in sample_rows(2, games=4)[::3]:
        moves = graded_hint(Position.from_row(row))["moves"]
        (to_play,) = (each for each in moves if each["play"])
        units |= {each["loss_unit"] for each in moves}
        assert to_play["loss"] == pytest.approx(0)
        for passed in (each for each in moves if ORDER[each["grade"]] < 2):
            assert passed["win_chance"] > to_play["win_chance"] - 0.02
            as_likely = (each for each in moves if each["win_chance"] >= passed["win_chance"])
            assert passed["cost"] - min(each["cost"] for each in as_likely) < 2
    assert units == {"points", "percent"}


def ranked(*pairs, is_exact=False):
    return [{"cost": c, "win_chance": w, "win_chance_is_exact": is_exact} for c, w in pairs]


def test_move_to_play__gives_up_no_points_for_a_gain_that_is_not_real():
    assert move_to_play(ranked((0, 0.478), (1, 0.4829)))["cost"] == 0
    assert move_to_play(ranked((0, 0.5), (1, 0.55), (11, 0.5505)))["cost"] == 1
    assert move_to_play(ranked((0, 0.5), (1, 0.55), (11, 0.5505), is_exact=True))["cost"] == 11
    assert move_to_play(ranked((0, 0.5), (9, 0.502), (20, 0.506)))["cost"] == 20


def grades(*pairs, is_exact=False):
    return [each["grade"] for each in graded(ranked(*pairs, is_exact=is_exact))]


def test_wasted_points__count_although_another_move_loses_more_percent_than_points():
    assert grades((0, 0.007), (0.1, 0), (21, 0.007)) == ["best", "inaccuracy", "blunder"]


def test_for_the_win__excuses_only_a_real_gain():
    assert grades((0, 0.5), (9, 0.501)) == ["best", "blunder"]
    assert grades((0, 0.5), (9, 0.501), is_exact=True) == ["good", "for_the_win"]
    assert grades((0, 0.999), (51, 0.999), is_exact=True) == ["best", "blunder"]
    assert grades((0, 0.5), (3, 0.69), (9, 0.7), (12, 0.7)) == [
        "blunder",
        "inaccuracy",
        "for_the_win",
        "mistake",
    ]


def test_loss_at_a_limit__has_one_grade_however_it_is_rounded():
    moves = [{"cost": cost} for cost in (0, 2 - 1e-9, 2 + 1e-9)]
    assert [each["grade"] for each in graded(moves)] == ["best", "mistake", "mistake"]
