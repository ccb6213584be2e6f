import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest

from tests.support.commands import refusal, wait_until, yatzy_json
from tests.support.samples import sample_rows
from tests.support.server import Seat, Server
from yatzy_agents import load
from yatzy_agents.players.loading import SHIPPED
from yatzy_agents.players.robots import LEVELS
from yatzy_agents.practice.guards import RateLimit
from yatzy_env import Position

POSITION = {"dice": [1, 1, 6, 6, 6], "rolls_left": 2}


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
    assert answers == [{"move": move, "robot": robot.hash, "seed": 7} for move in expected]
    batch = {"positions": [body["position"] for body in bodies], "level": level, "seed": 7}
    assert server.http.post("/api/v1/moves", json=batch).json()["moves"] == expected


def test_move__draws_a_seed_that_replays(server):
    body = {"position": POSITION, "level": "beginner"}
    answers = [server.http.post("/api/v1/move", json=body).json() for _ in range(20)]
    assert len({str(answer["move"]) for answer in answers}) > 1
    assert answers == [
        server.http.post("/api/v1/move", json=body | {"seed": a["seed"]}).json() for a in answers
    ]


def test_routes__answer_as_openapi_describes(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    one = {"position": POSITION}
    for name, body in (
        ("move", one),
        ("moves", {"positions": [POSITION]}),
        ("hint", one),
        ("games", {}),
    ):
        answer, route = (
            server.http.post(f"/api/v1/{name}", json=body),
            paths[f"/api/v1/{name}"]["post"],
        )
        for data, part in (
            (body, route["requestBody"]),
            (answer.json(), route["responses"][str(answer.status_code)]),
        ):
            jsonschema.validate(data, part["content"]["application/json"]["schema"])
    assert server.http.post("/api/v1/hint", json=one).json() == yatzy_json("hint", "--dice", 11666)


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
        ("move", b" " * (2**20 + 1), 413, "larger than"),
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
    assert answer.status_code == status
    assert words in answer.json()["detail"]


def test_body__is_limited_when_its_length_is_not_told(server):
    assert server.http.post("/api/v1/move", content=iter([b" " * 2**19] * 3)).status_code == 413


def test_cors__admits_the_named_origins_only(server):
    def allowed(origin):
        return server.http.get("/healthz", headers={"origin": origin}).headers.get(
            "access-control-allow-origin"
        )

    assert (allowed("https://site.example"), allowed("https://other.example")) == (
        "https://site.example",
        None,
    )


def test_rate_limit__refills_with_time_for_each_client():
    limit = RateLimit(2)
    assert [limit.wait("a", 0) for _ in range(21)] == [0] * 20 + [0.5]
    assert (limit.wait("b", 0), limit.wait("a", 0.5), limit.wait("a", 0.5)) == (0, 0, 0.5)


def test_serve__takes_its_flags_and_finishes_a_request_after_sigterm(tmp_path):
    with Server(
        tmp_path, "--robot", SHIPPED / "ppo.onnx", "--rate-limit", 1, "--max-rooms", 2
    ) as server:
        assert server.http.get("/healthz").json()["robot"] == load("ppo").hash
        body, under_way = (
            json.dumps({"position": POSITION}).encode(),
            socket.create_connection(("127.0.0.1", server.port)),
        )
        under_way.sendall(
            b"POST /api/v1/move HTTP/1.1\r\nhost: x\r\ncontent-length: %d\r\n\r\n" % len(body)
        )
        answers = [server.http.post("/api/v1/rooms") for _ in range(30)]
        assert [answer.json().get("code") for answer in answers[:3]] == [
            None,
            None,
            "too_many_rooms",
        ]
        assert "rate_limit" in [answer.json().get("code") for answer in answers]
        assert "already in use" in refusal("serve", "--port", server.port)

        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: not is_listening(server.port))
        under_way.sendall(body)
        with under_way, under_way.makefile("rb") as answer:
            assert b'"keep":[6,6,6]' in answer.read()
        assert server.process.wait(30) == 0


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_serve__shares_games_between_workers(tmp_path):
    with Server(tmp_path, "--workers", 2, "--threads", 2) as server:
        server.http.headers["connection"] = "close"
        seat = Seat(server)
        for _ in range(13):
            seat.score_best()
        assert seat.game["status"] == "finished"


def test_serve__refuses_to_start_in_one_line():
    import sqlite3

    Path("file").write_text("")
    assert "another --data" in refusal("serve", "--port", 0, "--data", "file/data")
    assert "no robot file" in refusal("serve", "--port", 0, "--robot", "greedy")
    Path("yatzy.sqlite3").write_text("not a database, but someone's file" * 9)
    assert "not a database" in refusal("serve", "--port", 0, "--data", ".")
    Path("later").mkdir()
    sqlite3.connect("later/yatzy.sqlite3").execute("PRAGMA user_version = 99").connection.close()
    assert "schema version 99" in refusal("serve", "--port", 0, "--data", "later")
