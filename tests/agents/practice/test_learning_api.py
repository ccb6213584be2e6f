"""Lessons, take-backs, and what follows a player from game to game."""

from collections import Counter

import pytest

from tests.support.server import Seat
from yatzy_agents import hint, recommend_strength
from yatzy_agents.evaluation.records import Record

#: The rules' worked cases, as dice, box and gain.
WORKED = """44416 three_of_a_kind 19, 44416 fours 12, 44416 fours 47, 44422 full_house 25,
    23455 small_straight 30, 23455 large_straight 0, 66662 four_of_a_kind 26, 66662 sixes 24,
    12334 small_straight 30, 12346 small_straight 30, 14444 full_house 0, 33333 four_of_a_kind 15,
    33333 full_house 0, 55555 fives 125, 55555 large_straight 40, 55555 ones 100"""


def test_lessons__answer_the_worked_cases_and_the_first_turn_is_a_real_one(server):
    lessons = server.http.get("/api/v1/lessons").json()
    sums = [each for name in ("boxes", "bonuses", "joker") for each in lessons[name]]
    answered = [(each["dice"], each["box"], each["answer"]["total"]) for each in sums]
    for dice, box, gain in map(str.split, WORKED.split(",")):
        assert (sorted(map(int, dice)), box, int(gain)) in answered
    assert {len(each["choices"]) for each in sums} == {3}
    steps = [
        {"seat": 0, "dice": each["dice"], "move": each["moves"][0]["move"]}
        for each in lessons["turn"]
    ]
    assert Record(["you"], steps).replay().cards[0] == {"fives": 20}


def test_take_back__restores_the_decision_and_rolls_afresh(server):
    seat, rolls = Seat(server, level="easy"), Counter()
    assert seat.post("/take-back", revision=0).json()["code"] == "no_step"
    seat.score_best()
    before = seat.look()
    for count, move in enumerate([{"score": next(iter(before["offers"]))}] + [{"keep": []}] * 9, 1):
        moved = seat.send(move).json()
        rolls[tuple(moved["dice"])] += 1
        back = seat.post("/take-back", revision=moved["revision"]).json()
        assert seat.post("/take-back", revision=moved["revision"]).json() == back  # a repeat
        assert seat.post("/take-back", revision=moved["revision"] - 1).json()["code"] == "stale"
        assert back.pop("undone").items() >= {"dice": before["dice"], "move": move}.items()
        assert back == before | {"revision": moved["revision"] + 1, "take_backs": count}
    assert len(rolls) > 3
    late = {"step": before["step"], "revision": before["revision"], "move": {"keep": []}}
    assert seat.post("/moves", **late).json()["code"] == "stale"
    assert seat.get(f"/hint?revision={before['revision']}").json()["code"] == "stale"
    assert Record.from_dict(seat.get("/record").json()).take_backs == 10
    assert Seat(server, "rooms").post("/take-back", revision=0).status_code == 403


def test_decision__is_ones_own_as_it_stood_and_waits_for_a_rooms_end(server):
    host = Seat(server, "rooms", name="host")
    guest = Seat(server, f"games/{host.game['id']}/join", name="guest")
    host.score_best()
    stood = guest.look()
    guest.score_best()
    assert guest.get("/decisions/2").json()["code"] == "hints_off"
    host.post("/resign")
    found = guest.get("/decisions/2").json()
    assert (found["cards"][::-1], found["offers"]) == (stood["cards"], stood["offers"])
    assert found["moves"][0]["move"] == hint(found["position"])["moves"][0]["move"]
    assert {guest.get(f"/decisions/{step}").json()["code"] for step in (0, 1, 3, "x")} == {
        "no_step"
    }


def test_summaries_and_match__count_only_whole_games_without_take_backs(server):
    whole, marked, resigned, begun = seats = [Seat(server, level="easy") for _ in range(4)]
    marked.send({"keep": []})
    marked.post("/take-back", revision=1)
    resigned.post("/resign")
    for seat in [whole, marked] * 13 + [begun]:
        seat.score_best()
    games = [{"id": seat.game["id"], "token": seat.token} for seat in seats]
    games += [games[0] | {"token": "other"}, {"id": "\0", "token": ""}]

    def ask(route, games):
        return server.http.post(f"/api/v1/{route}", json={"games": games}).json()

    found = ask("summaries", games)["games"]
    assert [each.get("code") for each in found] == [None] * 4 + ["wrong_token", "no_game"]
    assert ["points_lost" in each for each in found[:4]] == [True, True, False, False]
    assert (found[3]["round"], found[3]["totals"][0]) == (2, begun.game["cards"][0]["total"])
    skill = whole.get("/review").json()["players"][0]["skill"]
    assert found[0]["points_lost"] == pytest.approx(-skill)
    records = [seat.get("/record").json() for seat in seats]
    assert ask("match", games) | {"passed_over": 3} == recommend_strength(records, seat=0)
    assert ask("match", games[1:])["code"] == "no_games"
    assert ask("summaries", games * 17)["code"] == "bad_request"
