"""How a server's processes start, fail and end."""

import shutil
from pathlib import Path

import psutil
import pytest

from tests.support.commands import wait_until
from tests.support.postgres import PASSWORD
from tests.support.server import Seat, Server, is_listening
from yatzy_agents.players.loading import SHIPPED


def workers(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def temporary(tmp_path_factory):
    return tmp_path_factory.mktemp("temporary")


@pytest.fixture(scope="module")
def pair(postgres, temporary):
    """Two workers. Their socket is IPv6, so an IPv4 client has a mapped address, as on `::`."""
    flags = ("--workers", 2, "--host", "::ffff:127.0.0.1")
    with Server(postgres.new_database(), *flags, TMPDIR=str(temporary)) as server:
        server.http.headers["connection"] = "close"
        yield server


def test_serving_on__is_printed_once_the_port_answers(pair, server):
    assert (pair.was_listening_when_announced, server.was_listening_when_announced) == (True, True)


def test_default_proxies__hold_127_0_0_1_in_its_ipv6_form(pair):
    pair.http.get("/healthz", headers={"x-forwarded-for": "203.0.113.9", "x-request-id": "far"})
    (line,) = wait_until(lambda: [each for each in pair.log() if "request_id" in each])
    assert line["client"] == "203.0.113.9"


def test_default_proxies__give_each_player_behind_ipv6_loopback_their_own_rate():
    with Server(None, "--api-only", "--host", "::1", "--rate-limit", 1) as server:

        def status(player):
            return server.http.get("/docs", headers={"x-forwarded-for": player}).status_code

        wait_until(lambda: status("203.0.113.1") == 429)
        assert [status("203.0.113.2") for _ in range(5)] == [200] * 5


def test_killed_server__leaves_no_process_and_its_folder_only_until_the_next_start(pair, temporary):
    (running,) = temporary.glob("yatzy-metrics-*")
    with Server(None, "--api-only", "--workers", 2, TMPDIR=str(temporary)) as doomed:
        processes = psutil.Process(doomed.process.pid).children(recursive=True)
        assert len(processes) >= 4
        doomed.process.kill()
        try:
            wait_until(lambda: all(map(has_ended, processes)), 30)
        finally:
            for process in processes:
                if not has_ended(process):
                    process.kill()
    assert not is_listening(doomed.port)
    assert len(list(temporary.glob("yatzy-metrics-*"))) == 2
    with Server(None, "--api-only", TMPDIR=str(temporary)):
        assert list(temporary.glob("yatzy-metrics-*")) == [running]
    assert "yatzy_requests_total" in pair.http.get("/metrics").text


def test_workers__that_start_while_postgresql_is_down_answer_503_and_recover(pair, postgres):
    seat = Seat(pair)

    def is_healthy():
        assert pair.process.poll() is None
        return pair.http.get("/healthz").is_success

    postgres.stop()
    try:
        for worker in (killed := workers(pair)):
            worker.kill()
        wait_until(lambda: all(map(has_ended, killed)))
        wait_until(is_healthy)
        assert [seat.get().status_code, pair.http.get("/readyz").status_code] == [503, 503]
    finally:
        postgres.start()
    assert seat.send({"keep": []}).json()["step"] == 1
    assert PASSWORD not in pair.log_text()


def test_server__whose_worker_cannot_start_again_exits_with_a_failure():
    robot = Path(shutil.copy(SHIPPED / "ppo.onnx", "mine.onnx"))
    with Server(None, "--api-only", "--workers", 2, "--robot", robot) as server:
        robot.unlink()
        workers(server)[0].kill()
        assert server.process.wait(180) == 3
    assert "mine.onnx" in server.log_text()
