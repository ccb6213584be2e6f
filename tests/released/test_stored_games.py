"""The games that a release stored, this one shows and plays on."""

import contextlib
import json
import shutil

import pytest

from tests.support.server import FROZEN, Seat, ThreadServer, frozen_seats
from yatzy_agents.evaluation.records import Record
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.store.queries import Store


def seats_as_they_stood(server, version):
    seats = [Seat.again(server, **known) for known in frozen_seats(version)]
    for seat in seats:
        assert seat.game.items() <= seat.look().items()
    return seats


def test_database_1__shows_its_games_and_plays_them_to_the_end():
    with ThreadServer(shutil.copytree(FROZEN[1], "data")) as server:
        practice, host, guest, waiting = seats_as_they_stood(server, 1)
        for seat in [practice] * 11 + [host, guest] * 12:
            seat.score_best()
        assert server.http.post(f"{waiting.path}/join").status_code == 200
    with contextlib.closing(Store("data")) as store:
        for seat in (practice, guest):
            assert store.get(seat.game["id"]).record().replay().finished


@pytest.mark.parametrize("kind", ["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def test_database_2__shows_its_games_and_plays_on(kind, request):
    data = shutil.copytree(FROZEN[2], "data")
    if kind == "postgresql":
        postgres, dump = request.getfixturevalue("postgres"), FROZEN[2] / "postgresql.sql"
        postgres.execute(data := postgres.new_database(), dump.read_text())
    with ThreadServer(data) as server:
        assert seats_as_they_stood(server, 2)[-1].send({"keep": []}).json()["step"] == 1


def test_frozen_record_and_game_with_advice__open_whole():
    path = FROZEN[2].with_name("game-with-advice.json")
    state = path.with_name("stored-game-with-advice.json").read_text("utf-8")
    game, data = Game.from_json(state), json.loads(path.read_text("utf-8"))
    assert json.loads(game.to_json()) == json.loads(state)
    assert Record.load(path).to_dict() == data
    assert game.record().to_dict() == data | {"strength": 190}
    assert (data["against"], data["against_seat"]) == (190, 1)
    assert {len(entry) for entry in data["advised"]} == {1, 2}
    assert game.view(0)["revision"] == len(game.steps_of(0))


def test_frozen_games_with_an_offer_and_a_take_back__open_whole():
    states = json.loads(
        FROZEN[2].with_name("stored-games-with-offer-and-take-back.json").read_text()
    )
    room, practice = games = [Game.from_json(json.dumps(state)) for state in states]
    assert [json.loads(game.to_json()) for game in games] == states
    assert room.view(0)["offer"] == {"number": 2, "by": 1, "state": "open"}
    assert practice.view(0)["undone"]["move"] == {"keep": []}


def test_frozen_game_that_timed_out__opens_whole():
    state = FROZEN[2].with_name("stored-game-timed-out.json").read_text("utf-8")
    game = Game.from_json(state)
    assert json.loads(game.to_json()) == json.loads(state)
    assert (game.view(0)["ending"], game.view(0)["timed_out"]) == ("cancelled", True)
