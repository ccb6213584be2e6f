from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from scipy import stats

from tests.support.server import Seat
from yatzy_agents.evaluation.records import Record
from yatzy_agents.practice.game import roll_dice
from yatzy_env import ROLL_CHANCES, ROLLS


def room(server):
    host = Seat(server, "rooms", name="'); DROP TABLE games; --")
    assert host.game["dice"] == []
    assert host.send({"keep": []}).json()["code"] == "not_your_turn"
    return host, Seat(server, f"games/{host.game['id']}/join", name="مینا")


def test_dice__are_fair():
    seen = Counter(tuple(sorted(roll_dice())) for _ in range(30_000))
    assert stats.chisquare([seen[roll] for roll in ROLLS], ROLL_CHANCES[0] * 30_000).pvalue > 1e-9


def test_practice__leaves_a_record_that_obeys_the_rules(server):
    seat = Seat(server, level="beginner")
    while seat.game["status"] == "playing":
        seat.game = seat.send(seat.get("/hint").json()["moves"][0]["move"]).json()
    replay = Record.from_dict(seat.get("/record").json()).replay()
    assert replay.finished
    assert [card.total for card in replay.cards] == [card["total"] for card in seat.game["cards"]]
    own, robots = (player["skill"] for player in seat.get("/review").json()["players"])
    assert robots < -10 < -1e-6 < own
    assert seat.send({"keep": []}).json()["code"] == "finished"


def test_move__sent_many_times_at_once_is_applied_once(server):
    for move in ({"keep": []}, {"score": "chance"}):
        seat = Seat(server)
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(seat.send, [move] * 8))
        assert [answer.json() for answer in answers] == [seat.look()] * 8
        assert seat.game["revision"] == 1
        assert seat.send({"score": "ones"}, step=0).json()["code"] == "stale"
        assert seat.send({"score": "ones"}, step=10**30).json()["code"] == "stale"


def test_move__cannot_choose_dice_or_break_the_rules(server):
    seat = Seat(server)
    before = seat.look()
    absent = next(face for face in range(1, 7) if face not in before["dice"])
    assert seat.send({"keep": [absent]}).json()["code"] == "illegal_move"
    body = {"step": 0, "move": {"keep": []}, "dice": [6] * 5}
    assert (
        server.http.post(seat.path + "/moves", json=body, headers=seat.headers).status_code == 422
    )
    assert server.http.post("/api/v1/games", json={"seed": 1}).status_code == 422
    assert seat.look() == before


def test_room__seats_two_and_obeys_only_the_movers_token(server):
    host, guest = room(server)
    assert server.http.post(host.path + "/join").json()["code"] == "room_full"
    assert guest.send({"keep": []}).json()["code"] == "not_your_turn"
    assert server.http.get(host.path).status_code == 401
    assert server.http.get(host.path, headers=Seat(server).headers).status_code == 403
    assert host.token not in guest.get().text
    assert guest.look()["names"] == ["'); DROP TABLE games; --", "مینا"]
    assert guest.get(f"?known={guest.game['revision']}").status_code == 204
    for _ in range(13):
        assert [host.get(path).json()["code"] for path in ("/hint", "/review")] == ["hints_off"] * 2
        host.score_best()
        guest.score_best()
    assert host.get("/review").json()["finished"]
    assert host.look()["outcome"] == -guest.game["outcome"]


def test_room__gives_its_seat_to_one_of_a_crowd(server):
    path = Seat(server, "rooms").path + "/join"
    with ThreadPoolExecutor(8) as pool:
        assert (
            sorted(answer.status_code for answer in pool.map(server.http.post, [path] * 8))
            == [200] + [409] * 7
        )
