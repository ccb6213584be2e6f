"""How a server's processes start, fail and end."""

import contextlib
import json
import shutil
import signal
import time
from pathlib import Path

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.commands import refusal, wait_until
from tests.support.postgres import PASSWORD
from tests.support.server import Seat, Server, ThreadServer, is_listening, send_head
from yatzy_agents import load
from yatzy_agents.players.loading import SHIPPED
from yatzy_agents.practice.store.queries import Store

SMALL_ROBOT = SHIPPED / "ppo.onnx"
POSITION = {"dice": "11666", "rolls_left": 2}


def processes_of(server, command=""):
    children = psutil.Process(server.process.pid).children(recursive=True)
    return [each for each in children if not has_ended(each) and command in str(each.cmdline())]


def workers(server):
    return processes_of(server, "spawn_main")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill_and_see_all_end(server):
    processes = processes_of(server)
    server.process.kill()
    try:
        wait_until(lambda: all(map(has_ended, processes)), 30)
    finally:
        for process in processes:
            if not has_ended(process):
                process.kill()
    assert not is_listening(server.port)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two workers. Their socket is IPv6, so an IPv4 client has a mapped address, as on `::`."""
    flags = ("--workers", 2, "--threads", 2, "--host", "::ffff:127.0.0.1", "--rate-limit", 0)
    data, temporary = tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("temporary")
    with Server(data, *flags, "--robot", SMALL_ROBOT, TMPDIR=str(temporary)) as server:
        server.http.headers["connection"] = "close"
        yield server


def test_serving_on__is_printed_once_the_port_answers(pair, server):
    assert (pair.was_listening_when_announced, server.was_listening_when_announced) == (True, True)


def test_default_proxies__hold_127_0_0_1_in_its_ipv6_form(pair):
    pair.http.get("/healthz", headers={"x-forwarded-for": "203.0.113.9", "x-request-id": "far"})
    (line,) = wait_until(lambda: [each for each in pair.log() if each.get("request_id") == "far"])
    assert line["client"] == "203.0.113.9"


def test_workers__share_their_games_and_count_each_request_once(pair):
    seats, folder = [], Path(workers(pair)[0].environ()["PROMETHEUS_MULTIPROC_DIR"])

    def both_have_served():
        seats.append(Seat(pair, name="a secret name"))
        assert seats[-1].get(f"?token={seats[-1].token}").is_success
        return sum(b"yatzy_games" in path.read_bytes() for path in folder.glob("counter_*")) == 2

    wait_until(both_have_served)
    for _ in range(4):
        families = text_string_to_metric_families(pair.http.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        counts = {(s.name, *sorted(s.labels.values())): s.value for s in samples}
        assert counts["yatzy_games_total", "begun", "practice"] == len(seats)
        assert counts["yatzy_requests_total", "/api/v1/games", "201", "POST"] == len(seats)

    def lines(**facts):
        return [line for line in pair.log() if line.items() >= facts.items()]

    wait_until(lambda: len(lines(route="/api/v1/games/{game_id}", status=200)) == len(seats))
    pair.http.get(f"/{seats[0].token}", headers={"x-request-id": "abc-1"})
    (lost,) = wait_until(lambda: lines(status=404))
    assert (lost["route"], lost["code"], lost["request_id"]) == ("unmatched", "no_route", "abc-1")
    for secret in (seats[0].token, seats[0].game["id"], "secret name"):
        assert secret not in pair.log_text()
    for _ in range(13):
        seats[0].score_best()
    assert seats[0].game["status"] == "finished"


@pytest.mark.full  # for its wait alone
def test_workers__outlive_a_stall(pair):
    for worker in (stalled := workers(pair)):
        worker.suspend()
    time.sleep(6)  # uvicorn's own patience is 5 seconds
    for worker in (survivors := workers(pair)):
        worker.resume()
    assert set(survivors) == set(stalled)
    assert pair.http.post("/api/v1/move", json={"position": POSITION}).is_success


def test_killed_worker__is_replaced_and_a_killed_server_leaves_nothing_after_the_next_start(pair):
    """The last test of `pair`. The server that follows it loses its robot's file."""
    (killed := workers(pair)[0]).kill()
    (line,) = wait_until(lambda: [each for each in pair.log() if each["level"] == "warning"])
    assert (line["event"], line["pid"]) == ("worker_replaced", killed.pid)
    wait_until(lambda: len(workers(pair)) == 2)
    kill_and_see_all_end(pair)

    temporary, robot = Path(pair.variables["TMPDIR"]), Path(shutil.copy(SMALL_ROBOT, "mine.onnx"))
    leftovers = set(temporary.glob(".yatzy-*"))
    assert leftovers
    flags = ("--api-only", "--workers", 2, "--robot", robot, "--quiet")
    with Server(None, *flags, TMPDIR=str(temporary)) as server:
        assert not leftovers & set(temporary.iterdir())
        robot.unlink()
        workers(server)[0].kill()
        assert server.process.wait(180) == 3
    assert "mine.onnx" in server.log_text()
    assert "request" not in {line["event"] for line in server.log()}
    assert not list(temporary.glob(".yatzy-*"))


def test_workers__that_start_while_postgresql_is_down_answer_503_and_recover(postgres):
    with Server(postgres.new_database(), "--workers", 2, "--robot", SMALL_ROBOT) as server:
        server.http.headers["connection"] = "close"
        seat = Seat(server)
        postgres.stop()
        try:
            for worker in (killed := workers(server)):
                worker.kill()
            wait_until(lambda: all(map(has_ended, killed)))
            assert server.http.get("/healthz").is_success  # it waits for a new worker
            assert [seat.get().status_code, server.http.get("/readyz").status_code] == [503, 503]
        finally:
            postgres.start()
        assert seat.send({"keep": []}).json()["step"] == 1
    assert PASSWORD not in server.log_text()


def test_pool__comes_back_when_killed_and_a_killed_server_takes_it_along_but_no_move(tmp_path):
    with Server(tmp_path, "--robot", SMALL_ROBOT) as server:
        seat = Seat(server)
        assert seat.get("/record").is_success
        (first,) = processes_of(server, "popen_loky")
        first.kill()
        seat.score_best()
        assert seat.get("/hint").is_success
        (second,) = processes_of(server, "popen_loky")
        assert second.nice() > psutil.Process().nice()
        kill_and_see_all_end(server)
    assert not any(seat.token.encode() in file.read_bytes() for file in tmp_path.iterdir())
    with ThreadServer(tmp_path) as seat.server:
        assert seat.game == seat.look()
    with contextlib.closing(Store(tmp_path)) as store:
        assert store.get(seat.game["id"]).is_advised


def test_serve__takes_its_flags_and_answers_the_requests_under_way_after_sigterm(tmp_path):
    flags = ("--robot", SMALL_ROBOT, "--host", "::1", "--rate-limit", 1, "--max-rooms", 1)
    body = json.dumps({"position": POSITION}).encode()
    with Server(tmp_path, *flags) as server:
        assert server.http.get("/healthz").json()["robot"] == load("ppo").hash
        assert "in use" in refusal("serve", "--host", "::1", "--port", server.port)
        host = Seat(server, "rooms")
        waiting = send_head(server, f"GET {host.path}?known=0&wait=50", host.headers)
        uploading = send_head(server, "POST /api/v1/move", {"content-length": len(body)})

        def code(player):  # the default --proxies believe ::1, so each has their own rate
            answer = server.http.post("/api/v1/rooms", headers={"x-forwarded-for": player})
            return answer.json()["code"]

        wait_until(lambda: code("203.0.113.1") == "rate_limit")
        assert [code("203.0.113.2") for _ in range(5)] == ["too_many_rooms"] * 5

        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: not is_listening(server.port, "::1"))
        uploading.sendall(body)
        with waiting, uploading, uploading.makefile("rb") as answer:
            assert waiting.recv(100).startswith(b"HTTP/1.1 204")
            assert b'"keep":[6,6,6]' in answer.read()
        assert server.process.wait(30) == 0
