import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import refusal, yatzy_json
from tests.support.players import Slipping, recorded_games
from tests.support.samples import sample_rows
from tests.support.server import (
    Seat,
)
from yatzy_agents import load, recommend_strength
from yatzy_agents.players.robots import LEVELS
from yatzy_agents.practice.middleware import RateLimit
from yatzy_env import Position

POSITION = {"dice": [1, 1, 6, 6, 6], "rolls_left": 2}
SITE = "https://site.example"


@pytest.mark.parametrize("level", LEVELS)
def test_move__is_the_robots_alone_in_a_batch_or_in_a_crowd(server, level):
    rows = sample_rows(2, games=2)[::3]
    positions, robot = list(map(Position.from_row, rows)), load(level, seed=7)
    expected = [
        position.move(action).to_dict()
        for position, action in zip(positions, robot.act(rows), strict=True)
    ]
    bodies = [{"position": position.to_dict(), "level": level, "seed": 7} for position in positions]
    with ThreadPoolExecutor(8) as pool:
        answers = list(
            pool.map(lambda body: server.http.post("/api/v1/move", json=body).json(), bodies)
        )
    assert [(a["move"], a["robot"], a["seed"]) for a in answers] == [
        (move, robot.hash, 7) for move in expected
    ]
    batch = {"positions": [body["position"] for body in bodies], "level": level, "seed": 7}
    assert server.http.post("/api/v1/moves", json=batch).json()["moves"] == expected


def test_batch__gives_each_request_its_own_strength_and_its_own_error(server):
    rows = sample_rows(2, games=1)
    good = [
        {"position": Position.from_row(row).to_dict(), "strength": 120 + i, "id": i, "seed": i}
        for i, row in enumerate(rows)
    ]
    bad = [good[0] | {"strength": 99}, {"position": {}, "id": "x"}, 7, good[0] | {"level": "easy"}]
    plain = {"position": POSITION}
    body = {"requests": [*bad, *good, plain], "level": "beginner", "seed": 3, "id": "all"}
    batch = server.http.post("/api/v1/moves", json=body).json()
    refused, answers = batch["answers"][:4], batch["answers"][4:]
    assert [(each["code"], each.get("id")) for each in refused] == [
        ("bad_request", known_as) for known_as in (0, "x", None, 0)
    ]
    assert ("120 to 255" in refused[0]["detail"], batch["id"]) == (True, "all")
    for asked, answer in zip(
        [*good, plain | {"level": "beginner", "seed": 3}], answers, strict=True
    ):
        alone = server.http.post("/api/v1/move", json=asked).json()
        assert answer | {"robot": batch["robot"]} == alone
    actions = load("robot").act_at(rows, [each["strength"] for each in good], np.arange(len(rows)))
    moves = [Position.from_row(row).move(a).to_dict() for row, a in zip(rows, actions, strict=True)]
    assert [answer["move"] for answer in answers[:-1]] == moves


def test_batch__without_a_seed_draws_one_for_each_request(server):
    body = {"requests": [{"position": POSITION}] * 20, "strength": 150}
    answers = server.http.post("/api/v1/moves", json=body).json()["answers"]
    assert len({each["seed"] for each in answers}) == 20


def test_move__says_which_dice_to_hold_what_it_scores_and_how_hard_it_was(server):
    def answer(dice, rolls_left=2, **card):
        position = {"Dice": dice, "rolls_left": rolls_left, "card": card}
        return server.http.post("/api/v1/move", json={"position": position, "id": "a"}).json()

    assert answer([6, 1, 6, 3, 6])["hold"] == answer("۶۱۶۳۶")["hold"] == [0, 2, 4]
    assert answer("52343", small_straight=30)["hold"] == [0, 1, 2, 3]
    scored = answer("55555", 0, yatzy=50, sixes=24, fours=16)
    assert (scored["points"], scored["bonus"], scored["id"]) == (25, 135, "a")
    assert scored["difficulty"] == 0  # the joker has one box
    assert answer("11666")["difficulty"] == pytest.approx(
        0.5 ** ((265.113 - 261.275) / 2), abs=1e-3
    )


def test_strength__is_recommended_and_hints_say_whom_they_assume(server):
    records = recorded_games(Slipping(0.2), "easy", 5, seed=1)
    body = {"records": [record.to_dict() for record in records], "player": "player"}
    found = server.http.post("/api/v1/strength", json=body).json()
    assert found == recommend_strength(records, "player")
    assert server.http.post("/api/v1/strength", json=body | {"id": 4}).json() == found | {"id": 4}
    assert server.http.post("/api/v1/strength", json={"records": []}).json()["code"] == "no_games"
    seat = Seat(server, strength=found["strength"])
    assert (seat.game["strength"], seat.game["level"]) == (
        found["strength"],
        found["nearest_level"],
    )
    assert seat.get("/hint").json()["win_chance_against"] == f"robot@{found['strength']}"
    in_game = Seat(server, level="beginner").get("/hint").json()
    assert in_game["moves"][0]["win_chance"] > 0.8
    asked = {"position": in_game["position"], "level": "beginner"}
    alone = server.http.post("/api/v1/hint", json=asked).json()
    assert alone["moves"][0]["win_chance"] == in_game["moves"][0]["win_chance"]


def test_move__draws_a_seed_that_replays(server):
    body = {"position": POSITION, "level": "beginner"}
    answers = [server.http.post("/api/v1/move", json=body).json() for _ in range(20)]
    assert len({str(answer["move"]) for answer in answers}) > 1
    assert answers == [
        server.http.post("/api/v1/move", json=body | {"seed": a["seed"]}).json() for a in answers
    ]


def test_hint__is_the_commands(server):
    answer = server.http.post("/api/v1/hint", json={"position": POSITION})
    assert answer.json() == yatzy_json("hint", "--dice", 11666)


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "text/plain", None])
def test_body__is_read_as_typed_whatever_its_content_type(server, kind):
    typed = "{“position”: {“dice”: [۱، ۱، ۶، ۶، ۶], “rolls_left”: ۲, “card”: {“Aces”: ۳}}}"
    for body in (typed.encode(), typed.encode("utf-8-sig"), typed.encode("utf-16")):
        answer = server.http.post(
            "/api/v1/move", content=body, headers={"content-type": kind} if kind else {}
        )
        assert answer.json()["move"] == {"keep": [6, 6, 6]}
        assert answer.headers["cache-control"] == "no-store"


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("move", b"{", 400, "not valid JSON"),
        ("move", b"\xff\xfe\xfd", 400, "Unicode"),
        ("move", b"[]", 422, "object"),
        ("move", b"", 422, "position"),
        ("move", b'{"seed": 1, "seed": 2}', 400, "duplicate key"),
        ("move", b'{"\\ud800": 1}', 422, "unknown key"),
        ("move", b'{"seed": ' + b"9" * 5000 + b"}", 400, "huge number"),
        ("move", b'{"position": ' + b"[" * 20 + b"]" * 20 + b"}", 400, "nests"),
        ("move", b"[" * 100_000, 400, "nests"),
        ("move", {"position": POSITION, "level": "optimal"}, 422, "beginner"),
        ("move", {"position": POSITION, "level": "os:getcwd"}, 422, "level"),
        ("move", {"position": POSITION, "levl": "easy"}, 422, "did you mean 'level'"),
        ("move", {"position": POSITION, "seed": -1}, 422, "seed"),
        ("move", {"position": POSITION, "seed": True}, 422, "seed"),
        ("move", {"position": POSITION | {"card": {"twos": 3}}}, 422, "twos cannot hold 3"),
        ("move", {"position": POSITION | {"card": {"\ud800": 3}}}, 422, "unknown box"),
        ("hint", {"position": POSITION | {"rolls_left": float("inf")}}, 422, "rolls_left"),
        ("moves", {"positions": [POSITION, {}]}, 422, "positions.1"),
        ("moves", {"positions": [POSITION] * 513}, 422, "512"),
        ("move", {"position": POSITION, "strength": "190"}, 422, "strength"),
        ("move", {"position": POSITION, "strength": float("nan")}, 422, "strength"),
        ("move", {"position": POSITION, "id": [1]}, 422, "id"),
        ("move", {"position": POSITION, "id": "\ud800"}, 422, "id"),
        ("summaries", {"games": [{"id": "a"}]}, 422, "games.0.token"),
        ("moves", {"positions": [], "requests": []}, 422, "either"),
        ("hint", {"position": POSITION, "level": "easy"}, 422, "opponent"),
        ("strength", {"records": []}, 422, "no finished game"),
        ("games", {"strength": 256}, 422, "120 to 255"),
        ("rooms", {"name": "x" * 41}, 422, "40"),
        ("rooms", {"name": "a\0b"}, 422, "control"),
        ("rooms", {"name": "\ud800"}, 422, "name"),
        ("games/%00%ff'/join", {}, 404, "no such game"),
        ("nothing", {}, 404, "openapi"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_request__gets_a_4xx_that_names_the_cause(server, path, body, status, words):
    answer = server.http.post(
        f"/api/v1/{path}", content=body if isinstance(body, bytes) else json.dumps(body)
    )
    assert (answer.status_code, list(answer.json())) == (status, ["code", "detail"])
    assert words in answer.json()["detail"]


def test_body__is_limited_whether_or_not_its_length_is_told(server):
    for body in (b" " * (2**20 + 1), iter([b" " * 2**19] * 3)):
        answer = server.http.post("/api/v1/move", content=body, headers={"origin": SITE})
        assert (answer.status_code, answer.json()["code"]) == (413, "too_large")
        assert answer.headers["access-control-allow-origin"] == SITE
    assert server.http.post("/api/v1/rooms", content=b"{}".ljust(2**20)).status_code == 201


def test_cors__admits_the_named_origins_only(server):
    def allowed(origin):
        return server.http.get("/healthz", headers={"origin": origin}).headers.get(
            "access-control-allow-origin"
        )

    assert (allowed(SITE), allowed("https://other.example")) == (
        SITE,
        None,
    )


def test_rate_limit__refills_with_time_for_each_client():
    limit = RateLimit(app=None, rate=2)
    assert [limit.wait("a", 0) for _ in range(21)] == [0] * 20 + [0.5]
    assert (limit.wait("b", 0), limit.wait("a", 0.5), limit.wait("a", 0.5)) == (0, 0, 0.5)


def test_serve__refuses_to_start_in_one_line():
    Path("file").write_text("")
    assert "another --data" in refusal("serve", "--port", 0, "--data", "file/data")
    assert "no robot file" in refusal("serve", "--port", 0, "--robot", "greedy")
    Path("yatzy.sqlite3").write_text("not a database, but someone's file" * 9)
    assert "not a database" in refusal("serve", "--port", 0, "--data", ".")
    Path("later").mkdir()
    sqlite3.connect("later/yatzy.sqlite3").execute("PRAGMA user_version = 99").connection.close()
    assert "schema version 99" in refusal("serve", "--port", 0, "--data", "later")
