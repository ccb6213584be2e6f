"""A rematch is an offer, and no game exists until it is accepted."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.server import Seat, full_room


@pytest.fixture
def seats(server):
    """Those of a finished room, in which the host has offered a rematch."""
    host, guest = full_room(server)
    assert host.post("/offer", number=1).json()["code"] == "no_rematch"
    guest.post("/resign")
    assert host.post("/offer", number=1).json()["offer"] == {"number": 1, "by": 0, "state": "open"}
    return host, guest


def count_games(server):
    with contextlib.closing(sqlite3.connect(server.data / "yatzy.sqlite3")) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]


@pytest.mark.parametrize(
    ("seat", "route", "state"),
    [(0, "/withdraw", "withdrawn"), (1, "/decline", "declined"), (1, "/accept", "accepted")],
)
def test_offer__is_answered_once_and_only_accepting_makes_a_game(server, seats, seat, route, state):
    before = count_games(server)
    assert seats[1 - seat].post(route, number=1).json()["code"] == "no_offer"
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: seats[seat].post(route, number=1).json(), range(4)))
    assert answers == [seats[seat].look()] * 4
    assert seats[0].post("/offer", number=1).json()["offer"]["state"] == state  # a late repeat
    assert seats[1].look()["offer"]["state"] == state
    assert count_games(server) - before == (state == "accepted") == bool(seats[1].game["rematch"])
    for other, late in ((0, "/withdraw"), (1, "/decline"), (1, "/accept")):
        assert late == route or seats[other].post(late, number=1).json()["code"] == "offer_closed"


def test_accepting__as_the_offer_is_withdrawn__does_one_or_the_other(server, seats):
    with ThreadPoolExecutor(2) as pool:
        withdrawn, accepted = pool.map(
            lambda seat, route: seat.post(route, number=1), seats, ("/withdraw", "/accept")
        )
    assert sorted([withdrawn.status_code, accepted.status_code]) == [200, 409]
    assert bool(seats[0].look()["rematch"]) == accepted.is_success


def test_rematch_route__does_not_override_a_decline(seats):
    host, guest = seats
    guest.post("/decline", number=1)
    assert host.post("/rematch").json()["code"] == "offer_closed"
    assert guest.look()["rematch"] is None


def test_answer_to_an_earlier_offer__leaves_the_new_one_open(seats):
    host, guest = seats
    host.post("/withdraw", number=1)
    guest.post("/offer", number=2)
    assert host.post("/offer", number=1).json()["rematch"] is None
    assert guest.post("/accept", number=1).json()["code"] == "offer_closed"
    assert host.post("/accept", number=3).json()["code"] == "no_offer"
    assert host.look()["offer"] == {"number": 2, "by": 1, "state": "open"}


@pytest.mark.parametrize(("route", "body"), [("/offer", {"number": 1}), ("/rematch", {})])
def test_friend_who_asks_too__accepts(server, seats, route, body):
    host, guest = seats
    guest.post(route, **body)
    assert (host.look()["offer"]["state"], host.game["rematch_by"]) == ("accepted", 0)
    following = Seat.again(server, guest.token, {"id": host.game["rematch"]})
    following.score_best()
    assert host.post("/rematch").json()["step"] == 1
