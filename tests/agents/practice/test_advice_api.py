"""The server knows which decisions were advised, and its record reviews as its page does."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.commands import ROOT, yatzy_json
from tests.support.pages import stored
from tests.support.server import FROZEN, Seat, ThreadServer, frozen_seats
from yatzy_agents import load, recommend_strength, review

STRAIGHT = [2, 3, 4, 5, 6]


def move(seat, chosen, **more):
    """As the page sends it, with the revision that it last saw."""
    known = {key: seat.game[key] for key in ("step", "revision")}
    answer = seat.post("/moves", move=chosen, **known, **more)
    assert answer.is_success, answer.text
    seat.game = answer.json()
    return seat.game


def ask(route, *seats):
    games = [{"id": seat.game["id"], "token": seat.token} for seat in seats]
    return seats[0].server.http.post(f"/api/v1/{route}", json={"games": games}).json()


def advised(seat):
    return seat.get("/record").json().get("advised")


def assert_reviews_agree(seat):
    on_page = seat.get("/review").json()
    for decision in on_page["decisions"]:
        decision.pop("cards", None)
    Path("game.json").write_text(seat.get("/record").text)
    assert yatzy_json("review", "game.json") == on_page
    return on_page["decisions"][0]["win_chance_against"]


def test_copied_hints__are_not_matched(server):
    copied, own = Seat(server), Seat(server)
    while copied.game["status"] == "playing":
        move(copied, copied.get("/hint").json()["moves"][0]["move"])
    assert ask("match", copied)["code"] == "no_games"
    own.get("/hint")
    for _ in range(13):
        own.score_best()
    matched = ask("match", own, copied)
    assert (matched["games"], matched["nearest_level"]) in ((1, "beginner"), (1, "easy"))
    records = [seat.get("/record").json() for seat in (own, copied)]
    by_records = server.http.post("/api/v1/strength", json={"records": records, "seat": 0}).json()
    assert by_records == recommend_strength(records, seat=0) == matched | {"passed_over": 1}
    lost = [each["points_lost"] for each in ask("summaries", own, copied)["games"]]
    assert lost == [pytest.approx(review(records[0])["points_lost"][0]), None]


def test_hint__marks_its_decision_once_and_changes_nothing_that_a_client_sees(server):
    seat = Seat(server)
    before = move(seat, {"keep": []})
    for _ in range(2):
        assert seat.get(f"/hint?revision={before['revision']}").is_success
    assert seat.look() == before
    assert seat.get(f"?known={before['revision']}").status_code == 204
    assert advised(seat) is None  # the decision is not made yet
    assert move(seat, {"keep": []})["revision"] == before["revision"] + 1
    assert seat.get("/review").is_success
    assert seat.get("/decisions/2").is_success
    seat.score_best()
    assert advised(seat) == [{"step": 2}]


def test_hint__that_races_a_move_or_a_take_back_never_makes_it_stale(server):
    seat = Seat(server)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(5):
            asking = pool.submit(seat.get, "/hint")
            move(seat, {"score": next(iter(seat.game["offers"]))})
            asking.result()
            asking = pool.submit(seat.get, "/hint")
            back = seat.post("/take-back", revision=seat.game["revision"])
            assert back.is_success, back.text
            seat.game = back.json()
            asking.result()


def test_tutor__notes_the_first_choice_only_when_it_warns(server):
    seat = Seat(server)
    stored(server, seat.game["id"], dice=STRAIGHT)
    before = seat.look()
    for box in ("yatzy", "ones"):
        warned = move(seat, {"score": box}, tutor=True)
        assert warned.pop("warning")["moves"][0]["move"] == {"score": "large_straight"}
        assert warned == before
    seat.get("/hint")
    assert "warning" not in move(seat, {"score": "large_straight"}, tutor=True)
    stored(server, seat.game["id"], dice=[6] * 5)
    seat.look()
    assert move(seat, {"score": "yatzy"}, tutor=True)["cards"][0]["total"] == 90
    assert advised(seat) == [{"step": 1, "first_choice": {"score": "yatzy"}}]
    room = Seat(server, "rooms").post("/moves", step=0, move={"keep": []}, tutor=True)
    assert room.json()["code"] == "hints_off"


def test_take_back__keeps_the_first_choice_and_forgets_later_advice(server):
    seat = Seat(server)
    move(seat, {"keep": []})
    seat.get("/hint")
    seat.game = seat.post("/take-back", revision=seat.game["revision"]).json()
    move(seat, {"keep": seat.game["dice"][:1]})
    move(seat, {"keep": []})
    assert advised(seat) == [{"step": 1, "first_choice": {"keep": []}}]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ({"level": "beginner"}, "beginner"),
        ({"level": "hard"}, "hard"),
        ({}, "champion"),
        ({"strength": 187.5}, "robot@187.5"),
        ({"strength": 255}, "champion"),
    ],
)
def test_record__reviews_as_the_page_does(server, body, name):
    seat = Seat(server, **body)
    seat.score_best()
    assert assert_reviews_agree(seat) == seat.get("/hint").json()["win_chance_against"] == name


def test_rooms_record__reviews_as_the_page_does(server):
    host = Seat(server, "rooms", name="easy")
    guest = Seat(server, f"games/{host.game['id']}/join")
    for seat in (host, guest):
        seat.score_best()
    host.post("/resign")
    assert assert_reviews_agree(guest) == "champion"


def test_own_robot_and_older_games__review_as_the_page_does():
    robot = FROZEN[2].with_name("robot-with-ladder.onnx")
    older = frozen_seats(1)[0]
    with ThreadServer(shutil.copytree(FROZEN[1], "data"), robot=str(robot)) as server:
        assert assert_reviews_agree(Seat.again(server, **older)) == older["game"]["level"]
        move(seat := Seat(server), {"keep": []})
        mean = load(robot).strength["adjusted_mean"]
        assert assert_reviews_agree(seat) == f"robot@{max(round(mean), 120)}"
        batch = server.http.post("/api/v1/moves", json={"positions": []}).json()
        assert batch["robot"] == load(robot).hash  # the pool's process has that robot too


def test_review__of_a_record_is_the_commands_and_keeps_to_its_limits(server):
    record = json.loads((ROOT / "tests/released/new-formats/game-with-advice.json").read_bytes())

    def post(body):
        return server.http.post("/api/v1/review", content=json.dumps(body))

    answer = post(record | {"id": 7, "table": "A"}).json()
    assert answer == json.loads(json.dumps(review(record))) | {"id": 7, "ignored_keys": ["table"]}
    for body, status, words in (
        (record | {"rules": "scandinavian"}, 422, "only games of forced-joker"),
        (record | {"steps": record["steps"][:1] * 200}, 422, "is impossible"),
        (record | {"players": ["\ud800", "b"]}, 422, "half a character"),
        (record | {"against": "robot.onnx"}, 422, "must be a level"),
        (record | {"note": "x" * 70_000}, 422, "65,536 bytes"),
        (record | {"id": [1]}, 422, "an id is"),
        ({"record": record}, 422, "lacks"),
        (str(ROOT / "tests/released/d90e66a/game-0001.json"), 422, "lacks"),
    ):
        assert ((refused := post(body)).status_code, words in refused.text) == (status, True)


def test_move__tells_the_two_bonuses_apart(server):
    card = {"yatzy": 50, "ones": 3, "twos": 6, "threes": 9, "fours": 12, "fives": 15}
    position = {"dice": "66666", "rolls_left": 0, "card": card}
    answer = server.http.post("/api/v1/move", json={"position": position}).json()
    assert (
        answer.items()
        >= {"points": 30, "bonus": 135, "upper_bonus": 35, "yatzy_bonus": 100}.items()
    )
