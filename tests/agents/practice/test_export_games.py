"""`yatzy export-games` gives the records that the server gives, and only reads."""

import contextlib
import hashlib
import json
import shutil
import sqlite3
import tracemalloc
from pathlib import Path

import pytest

from tests.support.commands import ROOT, refusal, yatzy, yatzy_json
from tests.support.server import FROZEN, Seat, ThreadServer, full_room
from yatzy_agents.evaluation.records import Record
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.store import sqlite_files
from yatzy_agents.practice.store.queries import Store

NAME = '"steps":[] سارا'


def flags(place):
    return ("--data", place[0]) if place[1] is None else ("--database", place[1])


def exported(*given):
    counts = yatzy_json("export-games", *given, "--out", "games.jsonl")
    return counts, list(map(json.loads, Path("games.jsonl").read_text().splitlines()))


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def begun(name, updated=0.0, moves=1):
    (game := Game("easy", updated=updated)).sit(name)
    for _ in range(moves):
        game.play(position := game.position(), position.legal_moves()[-1])
    return game


def stored(place, games, *statements):
    with contextlib.closing(Store(*place)) as store:
        store.insert_missing(games)
        for each in statements:
            text = each.format(games=store.games.name, facts=store.database.tables.facts.name)
            store.database.write(lambda connection, _, text=text: connection.exec_driver_sql(text))


def test_export__gives_a_running_servers_records_and_no_secret(place):
    with ThreadServer(place[1] or place[0]) as server:
        whole, matched = Seat(server, level="easy", name=NAME), Seat(server, strength=187)
        host, guest = full_room(server)
        idle = [Seat(server, level="hard"), Seat(server, "rooms"), *full_room(server)]
        for seat in [whole] * 13 + [matched, host, guest]:
            seat.score_best()
        assert guest.post("/resign").status_code == 200
        counts, records = exported(*flags(place))
        matched.score_best()
        assert records[::2] == [seat.get("/record").json() for seat in (whole, host)]
    assert counts == {"out": "games.jsonl", "written": 3, "left_out": 3} | {
        "unjoined": 1,
        "unplayed": 2,
        "damaged": 0,
    }
    kinds = [(each.get("strength"), each.get("room")) for each in records]
    assert kinds == [("easy", None), (187, None), (None, True)]
    assert [Record.from_dict(each).to_dict() for each in records] == records
    for seat in (whole, matched, host, guest, *idle):
        for secret in (
            seat.game["id"],
            seat.token,
            hashlib.sha256(seat.token.encode()).hexdigest(),
        ):
            assert secret not in Path("games.jsonl").read_text()
    rows = yatzy_json("review", "games.jsonl", "--by", "strength")["strengths"]
    assert [row["strength"] for row in rows] == ["easy", "187", "room"]


@pytest.mark.parametrize("folder", [*FROZEN.values(), ROOT / "tests/released/e2fffaa/page"])
def test_export__reads_an_earlier_releases_database_and_leaves_it_alone(folder, monkeypatch):
    monkeypatch.setenv("YATZY_SERVE_DATA", str(shutil.copytree(folder, "data")))
    counts, records = exported()
    assert files("data") == files(folder)
    with contextlib.closing(sqlite3.connect("data/yatzy.sqlite3")) as file:
        rows = file.execute("SELECT state FROM games ORDER BY updated").fetchall()
    steps = [len(json.loads(state)["steps"]) for (state,) in rows]
    assert [len(Record.from_dict(each).steps) for each in records] == [*filter(None, steps)] != []
    assert counts["left_out"] == steps.count(0)


def test_export__loses_only_the_damaged_rows(place):
    games = [begun(str(number), updated=-number) for number in range(8)]
    games[1].steps, games[2].cards = ["0 11111 999 0"], [[7], [7]]
    no_text = "'7'" if place[1] else "CAST(x'7bff' AS TEXT)"
    change = "UPDATE {{games}} SET state = {} WHERE updated = -{}".format
    stored(place, games, change("'cut'", 3), change("'[]'", 4), change(no_text, 5))
    said = yatzy("export-games", *flags(place)).stdout
    assert said == "Wrote 3 games to games.jsonl, and left out 5: 5 damaged.\n"
    assert "games.jsonl exists" in refusal("export-games", *flags(place))
    assert [each["players"][0] for each in exported(*flags(place))[1]] == ["7", "6", "0"]


def test_export__takes_no_more_memory_for_more_games(place):
    peaks, game = [], begun("a", moves=26)
    for first, last in ((0, 600), (600, 600), (600, 3000)):
        stored(place, [Game(**vars(game) | {"id": str(n)}) for n in range(first, last)])
        tracemalloc.start()
        assert yatzy_json("export-games", *flags(place), "--out", "a.jsonl")["written"] == last
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 2400 * len(game.to_json()) / 4


def test_export__is_whole_if_the_server_restarts_its_log_during_the_copy(monkeypatch):
    with contextlib.closing(Store("data")) as store, store.database.engine.connect() as writer:
        store.insert_missing([begun("early")])

        def copy_and_write(source, target, copy=shutil.copyfile):
            copy(source, target)
            writer.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            store.insert_missing([begun("late", 1)])

        monkeypatch.setattr(sqlite_files.shutil, "copyfile", copy_and_write)
        names = [each["players"][0] for each in exported("--data", "data")[1]]
    assert names == ["early", "late", "late"]


def test_export__writes_only_json_lines_and_never_replaces_a_database():
    stored(("data", None), [begun("a")])
    Path("link").symlink_to("data/yatzy.sqlite3")
    shutil.copy("link", "backup")
    before = files("data")
    databases = "data/yatzy.sqlite3", "data/yatzy.sqlite3-wal", "link", "backup", "backup-shm"
    for out in (*databases, "data", "-", "games.csv", "games.jsonl.gz"):
        assert "a file of JSON Lines" in refusal("export-games", "--data", "data", "--out", out)
    Path("link").rename("link.JSONL")
    assert yatzy_json("export-games", "--data", "data", "--out", "link.JSONL")["written"] == 1
    assert files("data") == before


def test_export__that_fails_keeps_the_old_file_and_makes_no_database(place):
    Path("games.jsonl").write_text("mine")
    command = ("export-games", *flags(place), "--out", "games.jsonl")
    for _ in range(2):
        assert ("no server has kept" if place[1] else "no yatzy.sqlite3") in refusal(*command)
    later = "UPDATE {facts} SET version = 99" if place[1] else "PRAGMA user_version = 99"
    stored(place, [begun("a")], later)
    assert "schema version 99" in refusal(*command)
    assert "give one" in refusal("export-games", "--data", "data", "--database", "postgresql://")
    assert "takes postgresql://" in refusal("export-games", "--database", "data", *command[-2:])
    assert Path("games.jsonl").read_text() == "mine"


@pytest.mark.full
def test_export__needs_only_the_right_to_read(postgres):
    postgres.execute(url := postgres.new_database(), (FROZEN[2] / "postgresql.sql").read_text())
    name = url.partition("?")[0].rpartition("/")[2]
    postgres.execute(url, f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    counts, records = exported("--database", url)
    assert counts["written"] == len(list(map(Record.from_dict, records))) > 0
