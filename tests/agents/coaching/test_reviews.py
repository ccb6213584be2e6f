import json
from pathlib import Path

import pytest

from tests.support.commands import refusal, yatzy, yatzy_json
from yatzy_agents import review
from yatzy_agents.evaluation.records import Record, Step
from yatzy_env import Move

POSITION = (
    '{"dice": [1, 1, 6, 6, 6], "rolls_left": 1, "card": {"ones": 3}, "opponent": {"yatzy": 50}}'
)


@pytest.fixture
def saved():
    yatzy_json("duel", "heuristic", "optimal", "--games", 4, "--save", "games")
    return json.loads(Path("games/game-0001.json").read_text())


def test_review__splits_the_result_exactly(saved):
    data = yatzy_json("review", "games/game-0001.json")
    for player, total in zip(data["players"], saved["totals"], strict=True):
        assert data["optimum"] + player["skill"] + player["luck"] == pytest.approx(total, abs=1e-9)
    assert data["players"][0]["skill"] < 0 == data["players"][1]["skill"]
    assert data["margin"]["skill"] + data["margin"]["luck"] == pytest.approx(
        saved["totals"][0] - saved["totals"][1]
    )
    assert (
        data["decisions"][-1]["win_chance"]
        == (data["margin"]["result"] < 0) + (data["margin"]["result"] == 0) / 2
    )
    assert yatzy_json("review", "games/game-0002.json")["players"][0]["name"] == "optimal"
    yatzy_json("duel", "greedy", "random", "--games", 4, "--save", "games")
    assert json.loads(Path("games/game-0001.json").read_text()) == saved


def test_review__takes_players_that_are_numbers(saved):
    Path("game.json").write_text(json.dumps(saved | {"players": [7, 12]}))
    assert [each["name"] for each in yatzy_json("review", "game.json")["players"]] == ["7", "12"]


def test_review__prices_a_known_decision():
    (decision,) = review(Record(["solo"], [Step(0, (1, 1, 6, 6, 6), Move(score="full_house"))]))[
        "decisions"
    ]
    assert decision["cost"] == pytest.approx(265.113 - 253.909, abs=1e-3)
    assert decision["luck"] == pytest.approx(265.113 - 254.588, abs=1e-3)
    assert (decision["grade"], decision["best"]) == ("blunder", {"keep": [6, 6, 6]})


def test_record__reads_as_people_edit_it(saved):
    edited = json.loads(json.dumps(saved), parse_int=float)
    Path("edited.json").write_text(json.dumps(edited), "utf-16")
    assert Record.load("edited.json").to_dict() == saved


def step(dice, seat=0, **move):
    return {"seat": seat, "dice": dice, "move": move}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"steps": [step("12345", keep="12"), step("13456", keep="")]},
            "step 2 is impossible: the dice",
        ),
        ({"steps": [step("12345", keep="6"), "junk"]}, "step 1 is impossible: cannot keep 6"),
        ({"steps": [step("12345", keep="")] * 3}, "step 3 is impossible: no rolls"),
        ({"steps": [step("12345", score="ones")] * 2}, "step 2 is impossible: it is seat 1's"),
        ({"players": ["a"], "steps": [step("12345", score="ones")] * 2}, "ones is already filled"),
        ({"steps": [{"seat": 0}]}, 'lacks "dice"'),
        ({"totals": [1, 2]}, "but the steps give"),
        ({"players": [1, None]}, "one or two names"),
        ({"version": 2}, "upgrade"),
        ({"format": "other"}, "not a yatzy-game"),
        ({"players": ["a" * 2**20]}, "limit"),
    ],
)
def test_review__names_the_first_thing_wrong(change, words):
    record = {"format": "yatzy-game", "version": 1, "players": ["a", "b"], "steps": []}
    Path("game.json").write_text(json.dumps(record | change))
    assert words in refusal("review", "game.json")


@pytest.mark.parametrize(
    "data",
    [
        POSITION.encode("utf-8-sig"),
        POSITION.encode("utf-16"),
        POSITION.encode("utf-16-be"),
        POSITION.replace("6", "۶").replace(",", "،").replace('"ones"', "“یک‌ها”").encode(),
    ],
)
def test_hint__reads_a_file_as_it_reads_flags(data):
    Path("position.json").write_bytes(data)
    flags = (
        "--dice",
        "۶ 6 6 1 1",
        "--rolls-left",
        1,
        "--card",
        "Ones=3",
        "--opponent",
        "yahtzee: 50",
    )
    assert yatzy_json("hint", "position.json") == yatzy_json("hint", *flags)


def test_hint__marks_the_chance_of_winning_as_an_estimate():
    assert "estimate" in yatzy("hint", "--dice", 11666, "--opponent", "").stdout
    assert "win_chance" not in yatzy_json("hint", "--dice", 11666)["moves"][0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (POSITION.replace('"ones": 3', '"ones": 3, "ones": 2'), "duplicate key 'ones'"),
        (POSITION[:-1], "not valid JSON"),
        ("", "it is empty"),
        pytest.param("[" * 50_000, "not valid JSON", id="deep"),  # too deep before Python 3.14
        pytest.param(" " * 70_000, "limit is 65,536", id="large"),
    ],
)
def test_hint__refuses_a_bad_file(text, words):
    Path("position.json").write_text(text)
    assert words in refusal("hint", "position.json")
