"""Settings, the key, the log, the metrics, and what bad clients may cost."""

import asyncio
import contextlib
import json
import sqlite3
import time
import tracemalloc
from importlib import metadata
from itertools import chain
from pathlib import Path
from urllib.parse import urljoin

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.commands import refusal, wait_until
from tests.support.server import FROZEN, Seat, Server, ThreadServer, send_head
from yatzy_agents.practice.settings import Settings
from yatzy_agents.practice.workers import Jobs

POSITION = {"dice": "11666", "rolls_left": 2}


def test_health__shows_the_version_that_is_installed(server):
    health, document = (server.http.get(path).json() for path in ("/healthz", "/openapi.json"))
    assert health["version"] == document["info"]["version"] == metadata.version("yatzy-env")


def test_api_only__takes_variables_needs_its_key_and_keeps_a_released_robots_levels():
    variables = {
        "YATZY_SERVE_API_KEY": "open-sesame",
        "YATZY_SERVE_API_ONLY": "true",
        "YATZY_SERVE_ORIGIN": "https://a.example,HTTPS://B.example:443/",
        "YATZY_SERVE_ROBOT": str(FROZEN[1].parent / "training/finished/robot.onnx"),
    }
    with Server(None, **variables) as server:
        for route in ("move", "moves", "hint", "strength"):
            assert server.http.post(f"/api/v1/{route}").json()["code"] == "no_key"
            wrong = server.http.post(f"/api/v1/{route}", headers={"x-api-key": b"\xe9"})
            assert (wrong.status_code, wrong.json()["code"]) == (401, "wrong_key")
        for headers, status in (
            ({}, 401),
            ({"authorization": "Bearer open"}, 401),
            ({"authorization": "Bearer open-sesame"}, 200),
            ({"x-api-key": "open-sesame"}, 200),
        ):
            assert server.http.get("/metrics", headers=headers).status_code == status
        assert [server.http.head(path).status_code for path in ("/healthz", "/readyz")] == [200] * 2
        assert (
            server.http.get("/").status_code == server.http.post("/api/v1/games").status_code == 404
        )
        asks = {
            "access-control-request-method": "POST",
            "access-control-request-headers": "x-api-key",
        }
        preflight = server.http.options(
            "/api/v1/move", headers=asks | {"origin": "https://b.example"}
        )
        assert preflight.status_code == 200
        server.http.headers["x-api-key"] = "open-sesame"
        body = {"position": POSITION}
        assert server.http.post("/api/v1/move", json=body | {"level": "easy"}).is_success
        assert psutil.Process(server.process.pid).children() == []  # no job has needed the pool
        refused = server.http.post("/api/v1/move", json=body | {"strength": 190})
        assert (refused.status_code, "takes no strength" in refused.text) == (422, True)
    assert "sesame" not in server.log_text()
    assert list(Path().iterdir()) == []


def test_create_app__reads_the_variables_too(monkeypatch):
    monkeypatch.setenv("YATZY_SERVE_API_KEY", "k")
    monkeypatch.setenv("YATZY_SERVE_ORIGIN", "http://localhost:3000 https://bücher.example")
    monkeypatch.setenv("YATZY_SERVE_DELETE_AFTER", "1.5")
    origins = ["http://localhost:3000", "https://xn--bcher-kva.example"]
    assert Settings.published() == Settings(api_key="k", origins=origins, delete_after=1.5)


@pytest.mark.parametrize(
    ("flags", "variables", "words"),
    [
        (["--origin", "b.example"], {}, "write it as https://b.example"),
        (["--origin", "localhost:3000"], {}, "https://localhost:3000"),
        (["--origin", "https://*.example"], {}, "no site's origin"),
        (["--origin", "https://b.example/game"], {}, "write https://b.example"),
        (["--proxies", "nginx"], {}, "addresses and networks"),
        (["--api-only", "--delete-after", "3"], {}, "leave out --delete-after"),
        (["--delete-after", "0"], {}, "more than 0"),
        (["--delete-after", "nan"], {}, "more than 0"),
        (["--database", "postgresql://x/y", "--data", "z"], {}, "one of them"),
        (["--robot", "easy"], {}, "whole robot"),
        ([], {"YATZY_SERVE_APIKEY": "k"}, "did you mean 'YATZY_SERVE_API_KEY'"),
        ([], {"YATZY_SERVE_API_KEY": ""}, "is empty"),
    ],
)
def test_serve__refuses_a_setting_that_could_not_work(flags, variables, words, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert words in refusal("serve", "--port", 0, *flags)


def test_log_and_metrics__name_only_templates_whatever_is_sent(server):
    seat = Seat(server, "rooms")
    game_id, start = seat.game["id"], len(server.log())
    paths = [seat.path + tail for tail in ("", "/", "/moves", "/moves/", "/join", "/static/a")]
    paths += [f"{head}/{game_id}" for head in ("", "/static", "/static/viewer", "/docs", "/api")]
    for path in (*paths, "/", "/docs", "/worker.js", "/openapi.json", "/static/table.js"):
        for method in ("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "PROPFIND"):
            server.http.request(method, path)
    server.http.put(seat.path, headers={"x-request-id": "last"})
    wait_until(lambda: any(line.get("request_id") == "last" for line in server.log()[start:]))
    (last,) = (line for line in server.log()[start:] if line.get("request_id") == "last")
    assert (last["status"], last["route"]) == (405, "/api/v1/games/{game_id}")
    metrics = server.http.get("/metrics").text
    samples = (each for one in text_string_to_metric_families(metrics) for each in one.samples)
    labels = {each.labels["route"] for each in samples if "route" in each.labels}
    others = {"/", "/docs", "/worker.js", "/openapi.json", "/static", "unmatched"}
    assert labels - server.http.get("/openapi.json").json()["paths"].keys() == others
    assert game_id not in metrics + server.log_text()


def test_log__has_a_failures_traceback_without_the_values_that_it_quotes(server):
    seat = Seat(server, "rooms")
    game_id = seat.game["id"]
    with contextlib.closing(sqlite3.connect(server.data / "yatzy.sqlite3")) as file, file:
        damage = ('"steps": []', f'"steps": ["0 11111 {game_id} 0"]', game_id)
        file.execute("UPDATE games SET state = replace(state, ?, ?) WHERE id = ?", damage)
    hang_up = seat.headers | {"connection": "close"}
    for path in ("", "/record"):  # one fails in the worker, and one in the pool
        assert server.http.get(seat.path + path, headers=hang_up).status_code == 500

    def notes():
        return [line["text"] for line in server.log() if "_read_step" in line.get("text", "")]

    wait_until(lambda: len(notes()) == 2)
    assert all("ValueError" in text for text in notes())
    assert game_id not in server.log_text()


@pytest.mark.parametrize("path", ["/docs/", "/healthz/?a=1", "/api/v1/move/", "/static"])
def test_redirect__keeps_a_proxys_prefix(server, path):
    location = server.http.get(path).headers["location"]
    bare, mark, query = path.partition("?")
    wanted = bare.rstrip("/") if bare.endswith("/") else bare + "/"
    outside = "https://site.example/yatzy"
    assert urljoin(outside + path, location) == outside + wanted + mark + query


def test_stalled_uploads__give_way_to_a_live_one(server):
    process, stalled = psutil.Process(server.process.pid), []
    before = process.memory_info().rss
    for _ in range(150):
        stalled.append(send_head(server, "POST /api/v1/moves", {"content-length": 2**20}))
        stalled[-1].sendall(b" " * 10**6)
    assert server.http.post("/api/v1/moves", json={"positions": [POSITION] * 512}).is_success
    assert process.memory_info().rss - before < 100e6
    assert stalled[0].recv(100).startswith(b"HTTP/1.1 408")
    for each in stalled:
        each.close()


def test_huge_text__is_refused_at_little_cost_wherever_it_stands():
    def bodies(text):
        changes = [{key: text} for key in ("dice", "rolls_left", "card", "rules")]
        changes += [
            {text: 1},
            {"card": {text: 1}},
            {"opponent": {"ones": text + "x"}},
            {"rules": {text: 1}},
        ]
        changes += [{"rules": {key: text}} for key in ("joker", "boxes", "base", "upper_bonus")]
        yield from (("/api/v1/move", {"position": POSITION | change}) for change in changes)
        for move in ({"score": text}, {text: 1}):
            yield seat.path + "/moves", {"step": 0, "move": move}
        for key, value in (("name", text), ("level", text), ("strength", text), (text, 1)):
            yield "/api/v1/games", {key: value}

    with ThreadServer("data") as server:
        seat = Seat(server)
        for path, body in chain(*map(bodies, ["\ufdfa" * 340_000, "\t" * 500_000, "1" * 10**6])):
            raw = json.dumps(body, ensure_ascii=False).encode()
            tracemalloc.start()
            refused = server.http.post(path, content=raw, headers=seat.headers)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert (refused.status_code, peak < 20e6, len(refused.text) < 800) == (422, True, True)


def test_jobs__that_wait_are_limited_and_a_players_goes_first(monkeypatch):
    monkeypatch.setattr("yatzy_agents.practice.workers.MOST_WAITING", 2)

    async def times():
        with contextlib.closing(Jobs(None, {}, 1)) as jobs:
            asked = [jobs.run(time.monotonic_ns, urgent=each) for each in [False] * 3 + [True]]
            in_order = await asyncio.gather(*asked, return_exceptions=True)
            asked = [jobs.run(time.monotonic_ns, held=2**25 + 1) for _ in range(2)]
            return in_order + await asyncio.gather(*asked, return_exceptions=True)

    first, second, third, urgent, large, after_it = asyncio.run(times())
    assert urgent < first < second < large
    assert (third.status_code, third.code, after_it.code) == (429, "busy", "busy")


def test_name__cannot_turn_the_text_around_it(server):
    seat = Seat(server, "rooms", name="\u202eعلی\u200cرضا\u2069")
    assert seat.game["names"] == ["علی\u200cرضا"]
