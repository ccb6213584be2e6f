"""What a hint says beside its figures, and the strength that it recommends."""

import re
from collections import Counter

import numpy as np
import pytest

from tests.support.commands import refusal, yatzy
from tests.support.players import Slipping, recorded_games
from tests.support.samples import LONG_SHOT, card_without, sample_rows
from yatzy_agents import hint, load, recommend_strength, review
from yatzy_agents.coaching.grades import graded
from yatzy_agents.exact.solver import solution
from yatzy_env import BOXES, Games, Position, YatzyError
from yatzy_env.rules.actions import FIRST_SCORE


@pytest.mark.parametrize("place", [0, 3, -1])
@pytest.mark.parametrize("rules", ["forced-joker", "no-bonus"])
def test_why__is_what_optimal_play_then_brings(place, rules):
    card = card_without(
        "twos", "fours", "sixes", "yatzy", "full_house", fives=20, threes=12, ones=3
    )
    position = Position("24466", 2, card, rules=rules)
    entry, n = hint(position)["moves"][place], 20_000
    games = Games.from_rows(np.tile(position.to_row(), (n, 1)), seed=1, rules=rules)
    actions, boxes, gains = np.full(n, position.action(entry["move"])), np.full(n, -1), np.zeros(n)
    while len(live := np.flatnonzero(~games.done)):
        gained, is_first = games.step(actions[live], which=live), boxes[live] < 0
        gains[live] += gained * is_first
        boxes[live[is_first]] = actions[live[is_first]] - FIRST_SCORE
        actions[~games.done] = load("optimal", rules=rules).act(games.rows()[~games.done])
    why, seen = entry["why"], Counter(BOXES[box] for box in boxes)
    told = {each["box"]: each["chance"] for each in why["boxes"]}
    assert told == pytest.approx({box: seen[box] / n for box in {*told, *seen}}, abs=0.012)
    assert why["points"] == pytest.approx(gains.mean(), abs=0.3)
    assert why["upper_bonus"] == pytest.approx(
        (games.scorecards()["upper"] == 63).mean(), abs=0.012
    )


def test_why__is_exact_on_a_last_turn():
    moves = hint(Position("12666", 1, card_without("sixes", fives=25, fours=8, threes=6)))["moves"]
    four_sixes = 1 - (5 / 6) ** 2
    assert moves[0]["why"] == {
        "boxes": [{"box": "sixes", "chance": 1, "with_points": 1}],
        "points": pytest.approx(20 + 35 * four_sixes),
        "upper_bonus": pytest.approx(four_sixes),
    }


def test_reason__never_counts_a_zero_as_making_a_box():
    position = Position("23455", 1, card_without("large_straight"))
    assert hint(position, languages=["en"])["moves"][0]["reason"]["en"] == (
        "This turn then brings 13.3 points on average, most often in Large straight (33%), "
        "and the risk of a zero is 67%."
    )


def test_hint__marks_one_move_and_has_a_sentence_for_each():
    for row in sample_rows(2, games=3)[::7]:
        moves = hint(Position.from_row(row), languages=["en", "fa"])["moves"]
        (to_play,) = (entry for entry in moves if entry["play"])
        assert graded(moves)[moves.index(to_play)]["grade"] in ("best", "for_the_win")
        for entry in moves:
            assert sum(each["chance"] for each in entry["why"]["boxes"]) == pytest.approx(1)
            assert not re.search("[a-zA-Z0-9{]", entry["reason"]["fa"])
            assert not re.search(r"\. | 0%", entry["reason"]["en"])


def advice(position):
    moves = hint(position, languages=["en", "fa"])["moves"]
    return moves, next(entry["reason"] for entry in moves if entry["play"])


def test_reason__says_what_chance_the_points_buy():
    _, said = advice(LONG_SHOT)
    assert said["en"].endswith(
        "35.63 points on average to raise the chance of winning from 4.39% to 4.46%."
    )
    assert "از ۴٫۳۹٪ به ۴٫۴۶٪" in said["fa"]


def test_reason__names_a_higher_chance_that_it_passes_over():
    told = []
    for row in sample_rows(2, games=3)[::2]:
        moves, said = advice(Position.from_row(row))
        shown = [f"{entry['win_chance']:.2%}" for entry in moves]
        most = max(shown, key=lambda text: float(text[:-1]))
        told.append(f"another move's {most} chance of winning" in said["en"])
        assert told[-1] == (shown[[entry["play"] for entry in moves].index(True)] != most)
        assert not re.search("[a-zA-Z0-9{]", said["fa"])
    assert any(told)


def test_terminal__gives_the_reason_in_either_language():
    flags = ("hint", "--dice", 44416, "--rolls-left", 0, "--card", "fives=25,sixes=30")
    assert "This scores 12 in Fours and a bonus of 35." in yatzy(*flags).stdout
    assert "۱۲ امتیاز در چهارها و ۳۵ امتیاز پاداش" in yatzy(*flags, "--lang", "fa").stdout
    assert "'en' or 'fa'" in refusal(*flags, "--lang", "de")
    assert "needs their card" in refusal(*flags, "--against", "easy")
    assert "win chance against beginner" in yatzy("play", "beginner", typed="hint\nquit\n").stdout


@pytest.mark.parametrize(
    ("level", "open_boxes"),
    [("beginner", BOXES), ("robot@130", BOXES[3:9]), ("easy", ("sixes", "yatzy"))],
)
def test_win_chance__against_a_level_is_how_often_the_hints_beat_it(level, open_boxes):
    card = card_without(*open_boxes)
    position, n = Position("23446", 2, card, card), 2000
    answer = hint(position, against=level)
    games, players = Games.from_rows(np.tile(position.to_row(), (n, 1)), 9), ("optimal", level)
    players = list(map(load, players))
    while len(live := np.flatnonzero(~games.done)):
        rows, seats = games.rows(live), games.seat[live]
        robots = players[1].act_with(rows, live + 10**6)
        games.step(np.where(seats == 0, players[0].act(rows), robots), which=live)
    won = (np.sign(games.totals[:, 0] - games.totals[:, 1]).mean() + 1) / 2
    assert answer["win_chance_against"] == level
    assert answer["moves"][0]["win_chance"] == pytest.approx(won, abs=0.035)
    assert hint(position)["win_chance_against"] in ("champion", "perfect")


def test_recommendation__is_the_players_mean_without_their_luck():
    records = recorded_games(Slipping(0.25), "easy", 12, seed=3)
    lost = [-review(record, against="points")["players"][0]["skill"] for record in records[2:]]
    found = recommend_strength(records, "player")
    assert found["player_mean"] == pytest.approx(solution().expected_score - np.mean(lost))
    assert (found["strength"], found["games"]) == (round(found["player_mean"]), 10)
    assert recommend_strength([record.to_dict() for record in records], seat=0) == found
    assert recommend_strength(records, "robot")["nearest_level"] == "easy"
    assert recommend_strength(recorded_games(Slipping(1), "easy", 1, 3), seat=0)["strength"] == 120

    assert recommend_strength([records[0].to_dict() | {"id": 7}] * 5, seat=0)["games"] == 1
    records[0].take_backs, records[1].steps = 1, records[1].steps[:9]
    assert recommend_strength(records[:3], "player")["passed_over"] == 2
    for arguments, words in (
        ((records,), "say which one"),
        ((records, "nobody"), "no finished game by 'nobody'.*players are .*'player'"),
        (([records[2], {}], "player"), "record 2"),
    ):
        with pytest.raises(YatzyError, match=words):
            recommend_strength(*arguments)
