"""`yatzy copy-games` changes nothing in its source, and loses nothing in its target."""

import asyncio
import contextlib
import copy
import shutil
import sqlite3
import tempfile
import threading
from pathlib import Path

import pytest
import sqlalchemy

from tests.support.commands import refusal, yatzy, yatzy_json
from tests.support.proxies import BreakingProxy
from tests.support.server import FROZEN
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.store.queries import Store
from yatzy_env import Move


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def source():
    with contextlib.closing(Store("yatzy-data")) as store:
        yield store


@pytest.fixture
def target(url):
    with contextlib.closing(Store("unused", url)) as store:
        yield store


def copied(url):
    return yatzy_json("copy-games", "--database", url)


def counts(copied=0, already_there=0, diverged=0):
    return {"copied": copied, "already_there": already_there, "diverged": diverged}


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def join(game):
    game.sit("guest")


def score(game):
    game.play(position := game.position(), position.legal_moves()[-1])


def roll(face):
    def keep_none(game):
        game.play(game.position(), Move.from_dict({"keep": []}))
        game.dice = [face] * 5

    return keep_none


def move_and_take_back(game):
    before = copy.deepcopy(game)
    score(game)
    game.take_back(len(before.steps), before.position())


def resign(game):
    game.end("resigned" if game.is_full else "cancelled", 0)


def rematch(game):
    game.rematch, game.rematch_by = game.next_game(game.rules).id, 0


def offer(state, number=1):
    return lambda game: setattr(game, "offer", {"number": number, "by": 0, "state": state})


def change(store, game_id, *events):
    for event in events:
        event(game := store.get(game_id))
        assert asyncio.run(store.replace(game))


def new_room(store, *events):
    (game := Game(None)).sit("host")
    asyncio.run(store.add(game, 100))
    change(store, game.id, *events)
    return game.id


#: What happens before the first copy, then in the source, then in the target; and the outcome.
HISTORIES = [
    ([], [join, score], [], "copied"),
    ([join], [roll(1), score, resign, rematch], [roll(1)], "copied"),
    ([join], [move_and_take_back, score], [], "copied"),
    ([join, resign], [rematch], [], "copied"),
    ([], [], [], "already_there"),
    ([join], [], [score, resign], "already_there"),
    ([join], [roll(1), score], [score], "diverged"),
    ([join], [score], [roll(1), score], "diverged"),
    ([join], [roll(1), score], [roll(2)], "diverged"),
    ([], [join, score], [join], "diverged"),
    ([], [join, resign], [resign], "diverged"),
    ([join], [score, resign], [resign], "diverged"),
    ([join], [score, score], [move_and_take_back], "diverged"),
    ([join, resign], [rematch, rematch], [rematch], "diverged"),
    ([join, resign, offer("open")], [offer("declined"), offer("open", 2)], [], "copied"),
    ([join, resign, offer("open")], [offer("declined")], [offer("withdrawn")], "diverged"),
]


def test_copy_games__replaces_only_an_earlier_state_of_the_same_game(source, target, url):
    ids = [new_room(source, *shared) for shared, *_ in HISTORIES]
    assert copied(url) == counts(copied=len(ids))
    expected = []
    for game_id, (_, here, there, outcome) in zip(ids, HISTORIES, strict=True):
        change(source, game_id, *here)
        change(target, game_id, *there)
        expected.append((source if outcome == "copied" else target).get(game_id))
    assert copied(url) == counts(copied=5, already_there=2, diverged=9)
    assert [target.get(game_id) for game_id in ids] == expected
    said = yatzy("copy-games", "--database", url).stdout
    assert "9 went different ways" in said
    assert [game_id for game_id in ids if game_id in said] == []


def test_copy_games__compares_the_play_and_not_how_often_it_was_stored(source, target, url):
    ahead, behind = new_room(source, join), new_room(source, join)
    copied(url)
    stored_again = [lambda game: None] * 3
    for game_id, moved, idle in ((ahead, source, target), (behind, target, source)):
        change(moved, game_id, score)
        change(idle, game_id, *stored_again)
    read_before = target.get(ahead)
    assert copied(url) == counts(copied=1, already_there=1)
    assert [len(target.get(game_id).steps) for game_id in (ahead, behind)] == [1, 1]
    assert target.get(ahead).revision > read_before.revision
    assert copied(url) == counts(already_there=2)


def test_copy_games__keeps_a_move_that_is_made_just_before_its_write(source, target, url):
    game_id = new_room(source, join)
    copied(url)
    change(source, game_id, roll(1), score)
    waiting = [roll(2)]

    def step_in(connection, cursor, statement, *_):
        if statement.startswith("UPDATE yatzy_games") and waiting:
            change(target, game_id, waiting.pop())

    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", step_in)
    try:
        assert copied(url) == counts(diverged=1)
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", step_in)
    assert target.get(game_id).dice == [2] * 5


def test_copy_games__goes_on_after_a_lost_reply(source, target, url):
    game_id = new_room(source)
    with BreakingProxy(url) as proxy:
        for event in (join, score):
            change(source, game_id, event)
            with proxy.losing_a_reply():
                assert copied(proxy.url) == counts(copied=1)
            assert target.get(game_id) == source.get(game_id)


@pytest.mark.parametrize("frozen", [FROZEN[1], FROZEN[2]], ids=["1", "2"])
def test_copy_games__changes_no_file_of_any_version(frozen, url, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=tmp_path))
    folder = Path(shutil.copytree(frozen, "yatzy-data"))
    folder.chmod(0o555)
    changed = folder.stat().st_mtime_ns
    assert copied(url) == counts(copied=3)
    assert (files(folder), folder.stat().st_mtime_ns) == (files(frozen), changed)
    assert files(tempfile.gettempdir()) == {}


@pytest.mark.parametrize("left_out", [[], ["*-shm"]])
def test_copy_games__reads_the_wal_of_a_killed_server_and_leaves_it(source, url, left_out):
    game_id = new_room(source, join, score)
    shutil.copytree("yatzy-data", "killed", ignore=shutil.ignore_patterns(*left_out))
    before = files("killed")
    assert game_id.encode() not in before["yatzy.sqlite3"]
    assert yatzy_json("copy-games", "--database", url, "--data", "killed") == counts(copied=1)
    assert files("killed") == before


def test_copy_games__takes_every_game_from_a_source_that_is_being_written(source, target, url):
    ids, is_over = [new_room(source)], threading.Event()

    def keep_writing():
        with source.database.engine.connect() as connection:
            while not is_over.wait(0.002):
                asyncio.run(source.add(game := Game("easy"), 1))
                ids.append(game.id)
                connection.exec_driver_sql("PRAGMA wal_checkpoint")

    (writer := threading.Thread(target=keep_writing)).start()
    try:
        for _ in range(5):
            acknowledged = set(ids)
            assert copied(url)["diverged"] == 0
            assert target.get_many(sorted(acknowledged)).keys() == acknowledged
    finally:
        is_over.set()
        writer.join()


def test_copy_games__refuses_a_bad_source_before_it_touches_the_target(postgres, url):
    Path("yatzy-data").mkdir()
    with contextlib.closing(sqlite3.connect("yatzy-data/yatzy.sqlite3")) as file:
        file.execute("PRAGMA user_version = 99")
    assert "schema version 99" in refusal("copy-games", "--database", url)
    Path("yatzy-data/yatzy.sqlite3").write_text("someone's notes" * 99)
    assert "not a database" in refusal("copy-games", "--database", url)
    assert postgres.execute(url, "SELECT to_regclass('yatzy_games')") == [(None,)]
