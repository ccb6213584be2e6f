"""A site's own games."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import refusal, yatzy, yatzy_json
from yatzy_agents import duel, hint, review, review_players, solve
from yatzy_agents.coaching.hints import ranked_moves
from yatzy_agents.coaching.mistakes import habit_of
from yatzy_agents.evaluation.records import Record
from yatzy_env import Games, Move, Position

NAME = "=1+1 <img src=x> سارا"


@pytest.fixture(scope="module")
def records():
    batches = []
    duel((NAME, "easy"), "robot", 10, recorded_games=10, on_batch=batches.append)
    plain = [record.to_dict() for record in batches[0].records]
    return [
        each | {"id": n, "ended": "2026-01-01", "steps": [s | {"ms": 5} for s in each["steps"]]}
        for n, each in enumerate(plain)
    ]


def lines(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def test_players__have_the_figures_of_their_games_reviewed_one_by_one(records):
    data = review_players(records)
    assert data["ignored_keys"] == ["ended", "id", "ms"]
    for player in data["players"]:
        lost, agreed = [], []
        for record in records:
            seat, reviewed = record["players"].index(player["name"]), review(record)
            lost.append(-reviewed["players"][seat]["skill"])
            plain = {key: record[key] for key in ("players", "format", "version")}
            steps = [{key: s[key] for key in ("seat", "dice", "move")} for s in record["steps"]]
            positions = Record.from_dict(plain | {"steps": steps}).replay().positions
            for decision, moves in zip(reviewed["decisions"], ranked_moves(positions), strict=True):
                if decision["seat"] == seat and len(moves) > 1 and moves[1]["cost"] < 2:
                    agreed.append(decision["cost"] < 0.005)
        assert (player["games"], player["close_decisions"]) == (10, len(agreed))
        assert player["points_lost"] == pytest.approx(np.mean(lost))
        assert player["agreement_with_optimal"] == pytest.approx(np.mean(agreed))
        assert 0 < sum(each["points_lost"] for each in player["habits"]) <= player["points_lost"]
    person, robot = data["players"]
    assert person["nearest_level"] == "easy"
    assert robot["nearest_level"] == ("champion" if robot["points_lost"] < 4.79 else "hard")
    assert person["agreement_with_robot"] < 0.5 < robot["agreement_with_optimal"] < 1
    assert robot["agreement_with_robot"] == 1


def test_review__names_and_skips_bad_records_and_keeps_names_as_text(records):
    Path("site/may").mkdir(parents=True)
    Path("site/may/one.json").write_text(json.dumps(records[0], indent=1))
    Path("site/broken.json").write_text("{")
    unfinished = records[3] | {"steps": records[3]["steps"][:9], "totals": None}
    bad = [records[0], records[2] | {"totals": [1, 2]}, 7, records[4] | {"rules": "no-bonus"}]
    text = lines([records[1], unfinished, *bad]) + "\n" + "x" * 2**21 + "\n" + lines(records[5:7])
    Path("more.jsonl").write_bytes(text.encode() + b'{"cut": "\xff')
    outputs = ("--csv", "p.csv", "--report", "p.html")
    data = yatzy_json("review", "site", "more.jsonl", "site/may", "--rules=forced-joker", *outputs)
    assert (data["records"], data["players"][0]["games"], data["players"][0]["unfinished"]) == (
        5,
        4,
        1,
    )
    expected = {
        "site/broken.json": "not valid JSON",
        "more.jsonl, line 3 (id 0)": "repeats",
        "more.jsonl, line 4 (id 2)": "but the steps give",
        "more.jsonl, line 5": "not a yatzy-game",
        "more.jsonl, line 6 (id 4)": "no-bonus",
        "more.jsonl, line 8": "too long",
        "more.jsonl, line 11": "not Unicode",
    }
    assert [each["source"] for each in data["skipped"]] == list(expected)
    assert all(expected[each["source"]] in each["reason"] for each in data["skipped"])
    rows = list(csv.DictReader(Path("p.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["player"], rows[0]["games"]) == ("'" + NAME, "4")
    assert "<img" not in Path("p.html").read_text()
    assert "&lt;img src=x&gt; سارا" in Path("p.html").read_text()
    assert "line 11" in yatzy("review", "more.jsonl").stdout
    assert "no file or folder" in refusal("review", "site", "missing.jsonl")
    assert "no game record" in refusal("review", "site/broken.json", "--csv", "p.csv")


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.jsonl", lambda games: lines(games).replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.ndjson", lambda games: lines(games).strip().encode("utf-16")),
        ("a.json", lambda games: lines(games).encode()),
        ("a.jsonl", lambda games: json.dumps(games, indent=1).encode()),
        ("a.json", lambda games: json.dumps(games, indent=1).encode()),
    ],
)
def test_archive__reads_as_it_was_saved(records, name, saved):
    Path(name).write_bytes(saved(records[:2]))
    assert yatzy_json("review", name) == review_players(records[:2])


@pytest.mark.parametrize(
    ("dice", "played", "habit"),
    [
        ("11666", {"score": "chance"}, "spends chance early"),
        ("11666", {"score": "full_house"}, "stops rolling too soon"),
        ("12345", {"keep": "2345"}, "rolls on instead of scoring"),
        ("34666", {"keep": "346"}, "chases straights"),
        ("23455", {"keep": "55"}, "passes up straights"),
        ("13666", {"keep": "3666"}, "keeps too many dice"),
        ("11666", {"keep": "11"}, "keeps the wrong faces"),
    ],
)
def test_habit__names_a_plain_mistake(dice, played, habit):
    best = Move.from_dict(hint(Position(dice))["moves"][0]["move"])
    assert habit_of(Position(dice), Move.from_dict(played), best) == habit


def test_functions__take_dicts_for_records_cards_positions_and_moves():
    typed = {"dice": "11666", "rolls_left": 1, "card": {"ones": 3}}
    position, games = Position.from_dict(typed), Games(1)
    games.set_position(typed)
    assert games.position() == position
    assert ranked_moves([typed]) == ranked_moves([position])
    assert position.action({"keep": [6, 6, 6]}) == 0b11100
    assert solve().expected_total({"ones": 3}) == solve().expected_total(position.card)
    record = Record(["a"], [{"seat": 0, "dice": "11666", "move": {"score": "sixes"}}])
    assert review(record.to_dict()) == review(record)
