"""How people fare against each strength, and what a record says of it."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import ROOT, refusal, yatzy, yatzy_json
from yatzy_agents import duel, review, review_players
from yatzy_agents.evaluation.records import Record
from yatzy_env import Rules, YatzyError


def played(count, rules=None):
    result = duel(("Mina", "greedy"), ("robot", "random"), count, recorded_games=count, rules=rules)
    return [record.to_dict() for record in result.records]


@pytest.fixture(scope="module")
def games():
    """Mina has each seat in turn."""
    result = duel(("Mina", "robot@190"), ("robot", "easy"), 12, recorded_games=12)
    return [x.to_dict() | {"against_seat": x.players.index("robot")} for x in result.records]


def rows_of(records, **options):
    data = review_players(records, by="strength", **options)
    assert data["skipped"] == []
    return {row["strength"]: row for row in data["strengths"]}


def cut(game, **marks):
    return game | {"steps": game["steps"][:9], "totals": None} | marks


def test_figures__are_those_of_the_persons_games_one_by_one(games):
    seats = [game["players"].index("Mina") for game in games]
    leads = np.array(
        [x["totals"][s] - x["totals"][1 - s] for x, s in zip(games, seats, strict=True)]
    )
    lost = [
        -review(x, against="points")["players"][s]["skill"]
        for x, s in zip(games, seats, strict=True)
    ]
    records = [game | {"strength": "easy"} for game in games]
    expected = [(leads > 0).sum(), (leads == 0).sum(), (leads < 0).sum()]
    assert expected[0] != expected[2]
    mina, robot = review_players(records)["players"]
    for row in (rows_of(records)["easy"], rows_of(games)["unknown"], mina):
        assert [row[key] for key in ("games", "wins", "draws", "losses")] == [12, *expected]
        assert row["win_share"] == pytest.approx((np.sign(leads).mean() + 1) / 2)
        assert row["points_lost"] == pytest.approx(np.mean(lost))
        for key in ("win_share", "points_lost"):
            assert row[f"{key}_ci95"][0] < row[key] < row[f"{key}_ci95"][1]
    assert (robot["name"], robot["wins"]) == ("robot@easy", expected[2])


def test_early_ends_and_help__are_counted_apart(games):
    won = next(x for x in games if x["against_seat"] == 1 and x["totals"][0] > x["totals"][1])
    records = [
        won,
        won | {"take_backs": 1},
        won | {"advised": [{"step": 1}]},
        cut(won, ending="resigned", ended_by=0),
        cut(won, ending="cancelled", ended_by=0),
        cut(won),
    ]
    row = rows_of([each | {"strength": 190} for each in records])["190"]
    expected = {"games": 6, "finished": 3, "resigned": 1, "cancelled": 1, "unfinished": 1}
    expected |= {"wins": 3, "losses": 1, "helped": 2, "cards_measured": 2}
    expected |= {"win_share": 3 / 4, "worst_win_share": 3 / 5, "unhelped_win_share": 1 / 2}
    assert {key: row[key] for key in expected} == expected


def test_rooms__measure_both_cards_and_give_wins_only_to_players():
    game = played(4)[0]
    records = [game | {"room": True}, cut(game, room=True, ending="abandoned", ended_by=1)]
    room = rows_of(records)["room"]
    assert (room["games"], room["cards_measured"], room["wins"]) == (2, 2, None)
    assert room["points_lost"] == pytest.approx(np.mean(review(game)["points_lost"]))
    players = {each["name"]: each for each in review_players(records[1:])["players"]}
    assert [players[name]["wins"] for name in game["players"]] == [0, 1]


def test_strengths__are_in_bands_and_never_come_from_a_name(games):
    game = cut(games[0], against_seat=None)
    records = [game | {"strength": n, "players": ["a", f"robot@{n}"]} for n in range(205, 184, -1)]
    records += [game | {"strength": x, "players": ["a", x]} for x in ("hard", "easy")]
    records += [game | {"players": ["easy", "robot@190"], "against": "easy"}]
    records += [Record(["a"]).to_dict()]
    expected = {"easy": 1, "hard": 1, "185 to 189": 5, "190 to 199": 10, "200 to 205": 6}
    found = [(name, row["games"]) for name, row in rows_of(records).items()]
    assert found == [*expected.items(), ("unknown", 1), ("solo", 1)]
    players = review_players(records)["players"]
    assert {x["name"]: x["unfinished"] for x in players if x["strength"]} == {
        f"robot@{name}": count for name, count in expected.items()
    }


@pytest.mark.parametrize(("by", "key"), [("strength", "strengths"), ("player", "players")])
def test_rule_sets__keep_their_own_rows(by, key):
    one = Rules.named({"name": "=Club", "boxes": ["ones", "chance"]})
    other = Rules.named({"name": "=Club", "boxes": ["twos", "chance"]})
    old, new = ([x | {"strength": "easy"} for x in played(4, rules)] for rules in (one, other))
    old[-1]["rules"]["name"] = "Renamed"
    Path("all.jsonl").write_text("\n".join(map(json.dumps, [old[0], *new, *old[1:]])))
    command = ("review", "all.jsonl", "--by", by)
    data = yatzy_json(*command, "--csv", "all.csv", "--report", "all.html")
    apart = [row for own in (old, new) for row in review_players(own, by=by)[key]]
    for row, alone in zip(data[key], apart, strict=True):
        assert (row["games"], row["wins"]) == (alone["games"], alone["wins"])
        assert row["points_lost"] == pytest.approx(alone["points_lost"])
    assert ([x["records"] for x in data["rule_sets"]], data["skipped"]) == ([4, 4], [])
    lines = list(csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines()))
    assert [int(line["wins"]) for line in lines] == [row["wins"] for row in apart]
    assert len({line["rules"] for line in lines} - {"'=Club"}) == 1
    assert Path("all.html").read_text().count("<img") == 2 * (by == "strength")
    assert yatzy(*command).stdout.count("4 records, under") == 2
    assert review_players("all.jsonl", other, by=by)["skipped_count"] == 4


def test_review__takes_one_record_and_refuses_what_it_cannot_do(games):
    Path("one.json").write_text(json.dumps(games[0]))
    assert yatzy_json("review", "one.json", "--by", "strength")["strengths"][0]["games"] == 1
    assert "--by must be 'player' or 'strength'" in refusal("review", "one.json", "--by", "level")
    assert "leave out --by" in refusal("review", "one.json", "--by", "strength", "--all")
    many = [
        Record(["a"], rules={"boxes": ["ones"], "upper_goal": 3, "upper_bonus": n})
        for n in range(1, 10)
    ]
    (skipped,) = review_players(many, by="strength")["skipped"]
    assert "up to 8 rule sets" in skipped["reason"]


EMPTY = {"format": "yatzy-game", "version": 1, "players": ["a", "b"], "steps": []}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ({"Strength": " Easy "}, {"strength": "easy"}),
        ({"strength": "۱۹۰", "room": "no"}, {"strength": 190}),
        ({"strength": "robot@187.5", "room": 0}, {"strength": 187.5}),
        ({"strength": None, "room": "TRUE"}, {"room": True}),
        ({"room": 1}, {"room": True}),
        ({"room": "false"}, {}),
    ],
)
def test_record__reads_its_strength_and_room_as_typed(typed, meant):
    assert Record.from_dict(EMPTY | typed).to_dict() == EMPTY | {"totals": [0, 0]} | meant


@pytest.mark.parametrize(
    "wrong",
    [
        *({"strength": x} for x in ("expert", "points", True, 0, 10**400, float("nan"), [190])),
        *({"room": x} for x in ("lobby", 17, [])),
        {"room": True, "strength": "easy"},
        {"players": ["a"], "strength": "easy"},
        {"players": ["a"], "room": True},
    ],
)
def test_record__refuses_what_a_review_takes_for_a_sites_own_key(wrong):
    key = [*wrong][-1]
    with pytest.raises(YatzyError, match=f'"{key}"'):
        Record.from_dict(EMPTY | wrong)
    with pytest.raises(YatzyError, match=f'"{key}"'):
        Record(**{"players": ["a", "b"]} | wrong)
    assert review_players([EMPTY | wrong], by="strength")["ignored_keys"] == [key]


@pytest.mark.parametrize(
    ("agent", "row"), [("easy", "easy"), ("robot@190", "190"), ("greedy", "unknown")]
)
def test_play__records_the_robots_strength(agent, row):
    yatzy("play", agent, "--seat", 1, "--seed", 1, "--save", "game.json", typed="chance\n")
    assert list(rows_of("game.json")) == [row]


def test_frozen_export__opens_whole():
    path = ROOT / "tests/released/new-formats/exported-games.jsonl"
    lines = list(map(json.loads, path.read_text().splitlines()))
    assert [Record.from_dict(line).to_dict() for line in lines] == lines
    assert list(rows_of(path)) == ["187", "room"]
