"""Invitations, endings, rematches, and changes that are pushed."""

import contextlib
import secrets
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.commands import wait_until
from tests.support.server import (
    Seat,
    ThreadServer,
    full_room,
    send_head,
)
from yatzy_agents import review
from yatzy_agents.evaluation.records import Record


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


@pytest.mark.parametrize("route", ["games", "rooms"])
def test_beginning__with_ones_own_token_is_safe_to_repeat(server, route):
    token = secrets.token_hex(32)
    with ThreadPoolExecutor(8) as pool:
        games = list(pool.map(lambda _: Seat(server, route, token=token).game, range(8)))
    assert games == [Seat.again(server, token, games[0]).look()] * 8
    assert Seat(server, route, token=token[::-1]).game["id"] != games[0]["id"]


def test_cancelling__a_waiting_room_spares_the_game_that_it_has_become(server):
    host, guest = full_room(server)
    assert host.post("/cancel", revision=host.game["revision"]).json()["code"] == "stale"
    assert guest.look()["status"] == "playing"


def test_changes__follow_many_rooms_in_one_request(server):
    hosts = [Seat(server, "rooms") for _ in range(3)]
    known = [{"id": each.game["id"], "token": each.token, "known": 0} for each in hosts]

    def changed(games, wait):
        return server.http.post("/api/v1/changes", json={"games": games, "wait": wait}).json()

    assert changed(known, 0.1)["games"] == changed([], 0.1)["games"] == []
    lost = [known[0] | {"token": "other"}, known[1] | {"id": "none"}]
    assert [each["code"] for each in changed(lost, 50)["games"]] == ["wrong_token", "no_game"]
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(changed, known, 50)
        changed(known, 0.2)  # long enough for the other request to be waiting
        Seat(server, f"games/{hosts[1].game['id']}/join")
        assert waiting.result(30)["games"] == [hosts[1].look()]
    assert 570 < hosts[1].game["move_by"] - waiting.result()["now"] <= 600


def test_resigning__loses_whatever_the_score_and_is_in_the_record(server):
    host, guest = full_room(server)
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


def test_room__that_nobody_joined_has_a_review_and_a_record(server):
    (host := Seat(server, "rooms")).post("/cancel")
    assert [host.get(path).json()["ending"] for path in ("/review", "/record")] == ["cancelled"] * 2


def test_cancelled_room__seats_nobody_and_is_no_longer_open(tmp_path):
    with ThreadServer(tmp_path, max_rooms=1) as server:
        host = Seat(server, "rooms")
        assert host.post("/cancel").json()["ending"] == "cancelled"
        assert server.http.post(host.path + "/join").json()["code"] == "finished"
        host, guest = full_room(server)
        guest.post("/resign")
        other = Seat(server, "rooms")
        assert (host.post("/rematch").status_code, host.look()["rematch"]) == (429, None)
        other.post("/cancel")
        with ThreadPoolExecutor(4) as pool:  # one room is enough for both to ask
            answers = pool.map(lambda seat: seat.post("/rematch").status_code, [host, guest] * 2)
            assert list(answers) == [200] * 4


def test_rematch__asked_by_both_at_once_is_one_game_that_the_other_begins(server):
    host, guest = full_room(server)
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


def change(seat):
    """The game, once it differs from what the seat knows."""
    query = f"?known={seat.game['revision']}&presence={seat.game['presence'] or ''}&wait=50"
    seat.game = seat.get(query).json()
    return seat.game


def test_replicas__push_a_change_to_each_other(place):
    data = place[1] or place[0]
    with ThreadServer(data) as one, ThreadServer(data) as other, ThreadPoolExecutor(1) as pool:
        host = Seat(one, "rooms")
        waiting = pool.submit(change, host)
        host.get("?known=0&wait=0.3")  # long enough for the other request to be waiting
        Seat(other, f"games/{host.game['id']}/join")
        assert waiting.result(30)["status"] == "playing"


def test_replicas__see_each_others_players_stay_and_leave(postgres):
    url = postgres.new_database()
    with (
        ThreadServer(url, away_after=3) as one,
        ThreadServer(url, away_after=3) as other,
        ThreadPoolExecutor(1) as pool,
    ):
        host = Seat(one, "rooms")
        guest = Seat(other, f"games/{host.game['id']}/join")
        for seat in (host, guest, host):
            seat.score_best()
        watching = pool.submit(guest.get, f"?known={guest.look()['revision']}&wait=2")
        wait_until(lambda: host.look()["presence"] == "here")
        assert host.get(f"?known={host.game['revision']}&presence=here&wait=1").status_code == 204
        watching.result()
        assert [change(host)["presence"] for _ in range(2)] == ["away", "left"]
        assert host.post("/claim").json()["outcome"] == 1
        assert (guest.look()["ending"], guest.game["outcome"]) == ("abandoned", -1)


def test_claim__waits_after_a_restart_and_cancels_a_game_that_the_friend_never_played():
    with ThreadServer("data", away_after=1.5) as server:
        host, _ = full_room(server)
        host.score_best()
        server.stop()
        with contextlib.closing(sqlite3.connect("data/yatzy.sqlite3")) as file, file:
            file.execute("UPDATE games SET updated = 1, seen_0 = 1, seen_1 = 1")
        server.start()
        assert host.post("/claim").json()["code"] == "not_left"
        wait_until(lambda: host.look()["presence"] == "left")
        assert host.post("/claim").json()["ending"] == "cancelled"


def test_waiting_request__ends_when_its_client_goes(server):
    host = Seat(server, "rooms")
    with send_head(
        server, f"GET {host.path}?known=0&wait=50", host.headers | {"x-request-id": "w"}
    ):
        host.get("?known=0&wait=0.1")
    wait_until(lambda: '"request_id": "w", "waited": true' in server.log_text(), 30)
