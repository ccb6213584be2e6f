"""Invitations, endings, rematches, and changes that are pushed."""

import secrets
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.commands import wait_until
from tests.support.server import Seat, Server
from yatzy_agents import review
from yatzy_agents.evaluation.records import Record


def room(server):
    host = Seat(server, "rooms", name="host")
    return host, Seat(server, f"games/{host.game['id']}/join", name="guest")


def test_invitation__shows_its_host_only_while_the_seat_is_free(server):
    host = Seat(server, "rooms", name="مینا")

    def invitation(seat=host):
        return server.http.get(seat.path + "/invitation").json()

    assert invitation() == {"status": "waiting", "host": "مینا", "seat": None}
    assert host.get("/invitation").json()["seat"] == 0
    server.http.post(host.path + "/join")
    assert invitation() == {"status": "full", "host": None, "seat": None}
    host.post("/resign")
    assert invitation()["status"] == "over"
    assert invitation(Seat(server))["code"] == "no_room"


def test_joining__with_ones_own_token_is_safe_to_repeat(server):
    host, token = Seat(server, "rooms"), secrets.token_hex(32)

    def join(token):
        return server.http.post(host.path + "/join", json={"token": token})

    assert join("short").status_code == 422
    assert join(host.token).json()["game"]["status"] == "waiting"
    with ThreadPoolExecutor(8) as pool:
        answers = [answer.json() for answer in pool.map(join, [token] * 8)]
    assert answers == [{"token": token, "game": Seat.again(server, token, host.game).look()}] * 8
    assert join(secrets.token_hex(32)).json()["code"] == "room_full"


def test_resigning__loses_whatever_the_score_and_is_in_the_record(server):
    host, guest = room(server)
    host.score_best()
    assert host.post("/cancel").json()["code"] == "begun"
    assert host.post("/claim").json()["code"] == "not_left"
    assert host.post("/rematch").json()["code"] == "no_rematch"
    assert host.post("/resign").json() == host.post("/resign").json() == host.look()
    assert (host.game["outcome"], guest.look()["outcome"]) == (-1, 1)
    assert guest.post("/resign").json()["code"] == guest.send({"keep": []}).json()["code"]
    record = guest.get("/record").json()
    assert Record.from_dict(record).marks() == {"ending": "resigned", "ended_by": 0}
    assert (
        review(record)["decisions"][0]["move"]
        == guest.get("/review").json()["decisions"][0]["move"]
    )


def test_cancelled_room__seats_nobody_and_is_no_longer_open(tmp_path):
    with Server(tmp_path, "--max-rooms", 1) as server:
        host = Seat(server, "rooms")
        assert host.post("/cancel").json()["ending"] == "cancelled"
        assert server.http.post(host.path + "/join").json()["code"] == "finished"
        assert [host.get(path).status_code for path in ("/review", "/record")] == [200, 200]
        host, guest = room(server)
        guest.post("/resign")
        other = Seat(server, "rooms")
        assert (host.post("/rematch").status_code, host.look()["rematch"]) == (429, None)
        other.post("/cancel")
        with ThreadPoolExecutor(4) as pool:  # one room is enough for both to ask
            answers = pool.map(lambda seat: seat.post("/rematch").status_code, [host, guest] * 2)
            assert list(answers) == [200] * 4


def test_rematch__asked_by_both_at_once_is_one_game_that_the_other_begins(server):
    host, guest = room(server)
    guest.post("/resign")
    with ThreadPoolExecutor(4) as pool:
        games = list(pool.map(lambda seat: seat.post("/rematch").json(), [host, guest] * 2))
    assert {game["id"] for game in games} == {host.look()["rematch"]}
    assert [(game["seat"], game["names"]) for game in games[:2]] == [
        (1, ["guest", "host"]),
        (0, ["guest", "host"]),
    ]
    Seat.again(server, guest.token, games[1]).score_best()
    assert Seat.again(server, host.token, games[0]).post("/cancel").json()["outcome"] == 0
    anew = Seat.again(server, guest.token, guest.post("/rematch").json())
    assert anew.send({"keep": []}).status_code == 200


def test_waiting__is_checked_and_ends_with_its_time(server):
    host = Seat(server, "rooms")
    assert host.get("?known=0&wait=0.2").status_code == 204
    assert host.get("?known=9&wait=50").status_code == 200
    for query in ("wait=51", "wait=-1", "wait=nan", "presence=gone"):
        assert host.get(f"?known=0&{query}").json()["detail"].startswith(query.split("=")[0])


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_replicas__push_moves_and_presence_to_each_other(kind, tmp_path, postgres):
    data = tmp_path if kind == "sqlite" else postgres.new_database()
    with (
        Server(data, "--away-after", 3) as one,
        Server(data, "--away-after", 3) as other,
        ThreadPoolExecutor(2) as pool,
    ):
        host = Seat(one, "rooms")

        def change(seat):
            game = seat.game
            query = f"?known={game['revision']}&presence={game['presence'] or ''}&wait=50"
            seat.game = seat.get(query).json()
            return seat.game

        waiting = pool.submit(change, host)
        time.sleep(1)
        guest = Seat(other, f"games/{host.game['id']}/join")
        assert waiting.result(30)["status"] == "playing"
        for seat in (host, guest, host):
            seat.score_best()
        guest.look()
        watching = pool.submit(guest.get, f"?known={guest.game['revision']}&wait=4")
        wait_until(lambda: host.look()["presence"] == "here")
        assert host.get(f"?known={host.game['revision']}&presence=here&wait=2").status_code == 204
        watching.result()
        assert [change(host)["presence"] for _ in range(2)] == ["away", "left"]
        assert host.post("/claim").json()["outcome"] == 1
        assert (guest.look()["ending"], guest.game["outcome"]) == ("abandoned", -1)


def test_claim__waits_after_a_restart_and_cancels_a_game_that_the_friend_never_played(tmp_path):
    with Server(tmp_path, "--away-after", 5) as server:
        host, _ = room(server)
        host.score_best()
        wait_until(lambda: host.look()["presence"] == "left")
        server.stop()
        server.start()
        assert host.post("/claim").json()["code"] == "not_left"
        wait_until(lambda: host.look()["presence"] == "left")
        assert host.post("/claim").json()["ending"] == "cancelled"


def test_waiting_request__ends_when_its_client_goes_or_the_server_stops(tmp_path):
    with Server(tmp_path) as server:
        host = Seat(server, "rooms")
        request = f"GET {host.path}?known=0&wait=50 HTTP/1.1\r\nhost: a\r\n"
        request += f"authorization: Bearer {host.token}\r\n\r\n"
        leaves, stays = (socket.create_connection(("127.0.0.1", server.port)) for _ in range(2))
        with leaves, stays:
            for client in (leaves, stays):
                client.sendall(request.encode())
            time.sleep(1)
            leaves.close()
            wait_until(lambda: any(line.get("waited") for line in server.log()), 30)
            server.stop()
            assert stays.recv(100).startswith(b"HTTP/1.1 204")
