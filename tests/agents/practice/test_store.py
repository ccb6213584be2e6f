"""The store's tests run on SQLite and on PostgreSQL."""

import asyncio
import contextlib
import shutil
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.support.commands import refusal, wait_until, yatzy_json
from tests.support.postgres import PASSWORD
from tests.support.server import FROZEN, Seat, Server, ThreadServer, frozen_seats
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.store.queries import Store
from yatzy_env import YatzyError

DAY = 24 * 3600


@pytest.fixture
def store(place):
    with contextlib.closing(Store(*place)) as opened:
        yield opened


def added(store, level="easy", moves=0, days_ago=0, max_rooms=10):
    game = Game(level)
    game.sit("مینا\u200c'; --")
    for _ in range(moves):
        game.play(position := game.position(), position.legal_moves()[-1])
    if not asyncio.run(store.add(game, max_rooms)):
        return None
    aged = store.games.update().where(store.games.c.id == game.id)
    with store.database.engine.connect() as connection:
        connection.execute(aged.values(updated=time.time() - days_ago * DAY))
    return game


def test_store__gives_a_game_back_and_takes_one_of_two_changes(store, place):
    game = added(store, moves=3)
    with contextlib.closing(Store(*place)) as other:
        first, second = store.get(game.id), asyncio.run(other.read(game.id))
        assert first == second == game
        first.turn, second.rolls_left = 0, 1
        assert (asyncio.run(store.replace(first)), asyncio.run(other.replace(second))) == (
            True,
            False,
        )
        assert other.get(game.id) == first
    assert [store.get(name) for name in ("none", "a\0b", "\udc80")] == [None] * 3


def test_store__takes_exactly_one_change_of_each_game_from_a_crowd(store):
    ids = [added(store).id for _ in range(5)]
    rivals = [store.get(each) for each in ids * 3]
    for number, game in enumerate(rivals):
        game.play(position := game.position(), position.legal_moves()[-1 - number // 5])

    async def all_at_once():
        return await asyncio.gather(*map(store.replace, rivals))

    stored = [game for game, won in zip(rivals, asyncio.run(all_at_once()), strict=True) if won]
    assert sorted(game.id for game in stored) == sorted(ids)
    assert [store.get(game.id).steps for game in stored] == [game.steps for game in stored]


def test_store__counts_only_the_rooms_in_use(store):
    assert added(store, None, days_ago=2, max_rooms=1)
    assert added(store, None, max_rooms=1)
    assert not added(store, None, max_rooms=1)
    assert added(store, "easy", max_rooms=1)


def test_store__deletes_the_old_and_the_oldest_unplayed(store):
    games = [added(store, moves=moves, days_ago=days) for moves in (0, 1) for days in (9, 5, 1)]

    def left():
        return [int(store.get(game.id) is not None) for game in games]

    assert (store.delete_unplayed(1), left()) == (2, [0, 0, 1, 1, 1, 1])
    assert (store.delete_older(6 * DAY), left()) == (1, [0, 0, 1, 0, 1, 1])


def test_store__keeps_an_unplayed_room_that_is_joined_as_it_is_deleted(store):
    waiting, _ = [added(store, None, days_ago=3)], added(store)
    game_id = waiting[0].id

    def join(connection, cursor, statement, *_):
        if statement.startswith("SELECT") and waiting:
            (game := waiting.pop()).sit("guest")
            assert asyncio.run(store.replace(game))

    sqlalchemy.event.listen(store.database.engine, "after_cursor_execute", join)
    assert store.delete_unplayed(1) == 0
    assert store.get(game_id).is_full


def test_store__opens_in_many_workers_at_once_and_refuses_a_later_schema(place):
    with ThreadPoolExecutor(4) as pool:
        stores = list(pool.map(lambda _: Store(*place), range(4)))
    later = "UPDATE yatzy_facts SET version = 3" if place[1] else "PRAGMA user_version = 3"
    with stores[0].database.engine.connect() as connection:
        connection.exec_driver_sql(later)
    for each in stores:
        each.close()
    with pytest.raises(YatzyError, match="schema version 3"):
        Store(*place)


def test_migrations__make_the_tables_that_the_queries_use(store):
    with store.database.engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, store.database.tables.metadata) == []


@contextlib.contextmanager
def another_writer(before, seconds):
    """It takes the file's lock just before a statement that starts so is first sent."""
    Path("data").mkdir()
    other = sqlite3.connect("data/yatzy.sqlite3", isolation_level=None, check_same_thread=False)
    letting_go = threading.Timer(seconds, other.rollback)

    def step_in(connection, cursor, statement, *_):
        if statement.startswith(before) and letting_go.ident is None:
            other.execute("BEGIN IMMEDIATE")
            letting_go.start()

    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", step_in)
    try:
        yield
        assert letting_go.ident, f"no {before} was sent"
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", step_in)
        letting_go.cancel()
        other.close()


@pytest.mark.parametrize("statement", ["BEGIN", "PRAGMA journal_mode"])
def test_store__waits_for_another_writer_as_it_opens(statement):
    with another_writer(statement, 0.3):
        Store("data").close()
    with contextlib.closing(sqlite3.connect("data/yatzy.sqlite3")) as file:
        assert file.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.parametrize("statement", ["BEGIN", "PRAGMA journal_mode"])
def test_store__names_the_cure_for_a_file_that_stays_locked(statement, monkeypatch):
    monkeypatch.setattr("yatzy_agents.practice.store.database.LOCK_SECONDS", 0.2)
    with another_writer(statement, 600), pytest.raises(YatzyError, match="locked; close the other"):
        Store("data")


def test_store__sends_sqlite_no_returning():
    """SQLite has it only since 3.35."""
    sent = []
    with contextlib.closing(Store("data")) as store:
        engine = store.database.engine
        sqlalchemy.event.listen(engine, "before_cursor_execute", lambda *a: sent.append(a[2]))
        asyncio.run(store.replace(added(store, None)))
    assert {"INSERT", "UPDATE"} <= {text.split()[0] for text in sent}
    assert "RETURNING" not in " ".join(sent).upper()


def test_serve__deletes_by_age_only_when_asked_and_caps_the_unplayed(place):
    with contextlib.closing(Store(*place)) as store:
        old = added(store, moves=2, days_ago=400)
        with ThreadServer(place[1] or place[0], max_unplayed=5) as server:
            (played := Seat(server)).score_best()
            idle = [Seat(server) for _ in range(12)]
            wait_until(lambda: sum(seat.get().is_success for seat in idle) == 5)
            assert idle[-1].get().is_success
        assert store.get(old.id)
        with ThreadServer(place[1] or place[0], delete_after=365) as server:
            wait_until(lambda: store.get(old.id) is None)
        assert store.get(played.game["id"])


def test_replicas__go_on_with_a_game_when_one_is_killed(postgres):
    url = postgres.new_database()
    with Server(url, "--rate-limit", 0) as doomed, ThreadServer(url) as other:
        seats, acknowledged = [Seat(doomed, level="easy") for _ in range(8)], []

        def play(seat):
            while seat.game["status"] == "playing":
                try:
                    game = seat.send({"score": next(iter(seat.game["offers"]))}).json()
                except (httpx.TransportError, RuntimeError):  # the same move goes to the other
                    seat.server = other
                    continue
                acknowledged.append(game)
                seat.game = game
                seat.server = doomed if seat.server is other and len(acknowledged) < 30 else other

        with ThreadPoolExecutor(8) as pool:
            playing = pool.map(play, seats)
            wait_until(lambda: len(acknowledged) >= 15)
            doomed.process.kill()
            list(playing)
    with contextlib.closing(Store("data", url)) as store:
        for game in acknowledged:
            record = store.get(game["id"]).record()
            told = [{k: step[k] for k in ("seat", "dice", "move")} for step in game["recent"]]
            assert record.to_dict()["steps"][game["step"] - len(told) : game["step"]] == told
        assert record.replay().finished


def events(caplog):
    """Those of the log that are no requests."""
    lines = [record.msg for record in caplog.records if record.name == "yatzy"]
    return [line for line in lines if line["event"] != "request"]


def test_readiness__shows_a_database_that_is_down_and_back(postgres, caplog):
    with ThreadServer(postgres.new_database()) as server:
        seat = Seat(server)
        assert server.http.head("/readyz").status_code == 200
        postgres.stop()
        try:
            assert seat.send({"keep": []}).json()["code"] == "storage"
            wait_until(lambda: server.http.get("/readyz").status_code == 503)
            assert server.http.head("/healthz").status_code == 200
        finally:
            postgres.start()
        assert seat.send({"keep": []}).json()["step"] == 1
        wait_until(lambda: server.http.get("/readyz").status_code == 200)
    assert [line["event"] for line in events(caplog)] == ["store_unwritable", "store_writable"]
    assert PASSWORD not in caplog.text


def test_readiness__shows_a_file_that_cannot_be_written(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("yatzy_agents.practice.cleanup._PATIENCE_SECONDS", 0.3)
    with ThreadServer(tmp_path) as server:
        seat, holder = Seat(server), sqlite3.connect(tmp_path / "yatzy.sqlite3")
        holder.execute("BEGIN IMMEDIATE")
        assert server.http.get("/readyz").status_code == 503
        assert seat.get().is_success
        holder.rollback()
        wait_until(lambda: server.http.get("/readyz").status_code == 200)
        holder.execute(
            "CREATE TRIGGER t BEFORE INSERT ON games BEGIN SELECT RAISE(FAIL, 'full'); END"
        )
        holder.close()
        assert server.http.post("/api/v1/games").status_code == 503
        wait_until(lambda: server.http.get("/readyz").status_code == 503)
    assert events(caplog)[-1] == {"event": "store_unwritable", "error": "full"}


def test_copy_games__moves_a_released_database_and_never_undoes_a_move(postgres):
    shutil.copytree(FROZEN[1], "yatzy-data")
    url = postgres.new_database()
    postgres.execute(url, "CREATE TABLE games (of_the_site int)")
    command, none = ("copy-games", "--database", url), {"diverged": 0}
    assert yatzy_json(*command) == none | {"copied": 3, "already_there": 0}
    with ThreadServer(url) as server:
        seats = [Seat.again(server, **seat) for seat in frozen_seats(1)]
        assert all(s.game.items() <= s.look().items() for s in seats)
        seats[0].score_best()
        assert yatzy_json(*command) == none | {"copied": 0, "already_there": 3}
        assert seats[0].game == seats[0].look()
    with contextlib.closing(Store("yatzy-data")) as store:
        asyncio.run(store.replace(store.get(seats[3].game["id"])))
        with store.database.engine.connect() as connection:
            unplayed = sqlalchemy.select(store.games.c.id).where(store.games.c.unplayed)
            assert connection.scalars(unplayed).all() == [seats[3].game["id"]]
    assert yatzy_json(*command) == none | {"copied": 1, "already_there": 2}


def test_database__that_cannot_be_used_is_refused_without_its_password(postgres):
    for url, words in (
        (postgres.url("missing"), "does not exist"),
        (postgres.url("postgres").replace(PASSWORD, f"{PASSWORD}2"), "authentication failed"),
        (f"mysql://yatzy:{PASSWORD}@127.0.0.1/x", "postgresql://"),
        (f"postgresql://yatzy:a@127.0.0.1:{postgres.port}/{PASSWORD}@127.0.0.1/x", "%40"),
        ("games.db", "--data"),
    ):
        line = refusal("serve", "--port", 0, "--database", url)
        assert words in line
        assert PASSWORD not in line
    assert "no yatzy.sqlite3" in refusal("copy-games", "--database", postgres.url("postgres"))
    assert not Path("yatzy-data").exists()
