"""A record says whom its chances of winning assume."""

import json
import re
from pathlib import Path

import pytest

from tests.support.commands import refusal, yatzy, yatzy_json
from tests.support.players import Slipping, recorded_games
from yatzy_agents import hint, review
from yatzy_agents.evaluation.records import Record


@pytest.fixture(scope="module")
def opening():
    """The first round of a game."""
    (record,) = recorded_games(Slipping(0.5), "easy", 1, 0)
    ends = [number for number, step in enumerate(record.steps, 1) if step.move.score]
    return Record(record.players, record.steps[: ends[1]]).to_dict()


def assumed(data, seat):
    return {each.get("win_chance_against") for each in data["decisions"] if each["seat"] == seat}


@pytest.mark.parametrize(
    ("against", "flag", "name"),
    [
        ("easy", "easy", "easy"),
        (190, "190", "robot@190"),
        ("robot@190", "robot@190", "robot@190"),
        ("champion", "robot", "champion"),
        ("points", "points", None),
    ],
)
def test_review__assumes_the_records_opponent_unless_told_another(opening, against, flag, name):
    own = review(opening | {"against": against})
    assert assumed(own, 0) == {name}
    Path("game.json").write_text(json.dumps(opening | {"against": "beginner"}))
    assert yatzy_json("review", "game.json", "--against", flag) == own
    assert yatzy("review", "game.json", "--against", flag, "--all").returncode == 0


def test_points__grades_a_trade_for_the_win_by_its_cost():
    record = Record.load(Path(__file__).parents[2] / "released/new-formats/game-with-advice.json")
    by_chances, by_points = review(record, against="champion"), review(record, against="points")
    grades = {
        points["grade"]
        for chances, points in zip(by_chances["decisions"], by_points["decisions"], strict=True)
        if chances["grade"] == "for_the_win"
    }
    assert grades
    assert grades <= {"inaccuracy", "mistake", "blunder"}
    assert "win_chance" not in json.dumps(by_points)
    position = record.replay().positions[0]
    assert "win_chance" not in json.dumps(hint(position, against="points"))


@pytest.mark.parametrize("keys", [{"against_seat": 0}, {"players": ["easy", "you"]}])
def test_review__finds_the_robot_in_the_first_seat(opening, keys):
    data = review(opening | keys, against="easy")
    assert (assumed(data, 0), assumed(data, 1)) == ({"champion"}, {"easy"})


@pytest.mark.parametrize(
    "against",
    ["bot.py", "bot:Bot", "cmd:touch ran", "bot.py@easy", "ppo", "", 999, 10**400, True, ["easy"]],
    ids=lambda against: str(against)[:20],
)
def test_bad_against__is_refused_and_runs_nothing(opening, against):
    Path("bot.py").write_text("open('ran', 'w')")
    Path("game.json").write_text(json.dumps(opening | {"against": against}))
    assert re.search('"against".*(a strength such as|from 120 to)', refusal("review", "game.json"))
    assert not Path("ran").exists()


def test_against_a_level__is_optimal_at_that_level_under_other_rules(opening):
    chances = []
    for against in ("beginner", "hard", 230):
        Path("game.json").write_text(
            json.dumps(opening | {"rules": "no-bonus", "against": against})
        )
        chances.append(yatzy_json("review", "game.json")["decisions"][0]["best_win_chance"])
    assert chances[0] > 0.8 > chances[2] > chances[1] - 0.05 > 0.3
    Path("game.json").write_text(json.dumps(opening | {"rules": "no-bonus", "against": 250}))
    assert "118 to 246" in refusal("review", "game.json")


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(("agent", "name"), [("beginner", "beginner"), ("greedy", "champion")])
def test_play__saves_a_record_whose_review_has_its_hints_chances(agent, name, seat):
    flags = ("--seed", 1, "--seat", seat, "--save", "game.json")
    shown = yatzy("play", agent, *flags, typed="hint\nroll\nquit\n").stdout
    data = yatzy_json("review", "game.json")
    assert assumed(data, seat) == {name}
    assert f"{data['decisions'][-1]['play_win_chance']:.2%}" in shown


def test_chance__holds_when_one_turn_can_gain_hundreds_of_points():
    rules = {"boxes": ["ones", "yatzy"], "upper_goal": 1, "upper_bonus": 500, "yatzy_bonus": 200}
    cards = {"card": {}, "opponent": {}, "rules": rules}
    moves = hint({"dice": "66666", "rolls_left": 0} | cards, against="easy")["moves"]
    chances = {each["move"]["score"]: each["win_chance"] for each in moves}
    assert chances["yatzy"] > 0.85 > 0.15 > chances["ones"]  # a zero there loses the bonus
