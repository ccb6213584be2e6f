"""`yatzy restore` brings back just a backup's games, and loses none of those that it replaces."""

import contextlib
import resource
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from tests.support.commands import YATZY, refusal, yatzy
from tests.support.server import FROZEN, Seat, Server, ThreadServer, frozen_seats

DATABASE, BACKUP = Path("data/yatzy.sqlite3"), Path("copy.sqlite3")


def execute(path, statement):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as file:
        return file.execute(statement).fetchall()


def games(path):
    assert execute(path, "PRAGMA integrity_check") == [("ok",)]
    return execute(path, "SELECT id, state FROM games ORDER BY id")


def files(folder="data"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def restored(backup=BACKUP):
    done = yatzy("restore", backup, "--data", "data")
    assert done.returncode == 0, done.stderr
    return done.stdout


def scribble(path, place):
    with path.open("r+b") as file:
        file.seek(place)
        file.write(b"\xff" * 50)


@pytest.fixture
def frozen():
    """A database and a backup that hold different games."""
    DATABASE.parent.mkdir()
    shutil.copyfile(FROZEN[2] / DATABASE.name, DATABASE)
    shutil.copyfile(FROZEN[1] / DATABASE.name, BACKUP)


def test_restore__waits_for_the_servers_end_and_after_a_kill_brings_back_only_the_backup():
    with Server("data", "--rate-limit", 0) as server:
        assert "in use: stop its server" in refusal(
            "restore", FROZEN[2] / DATABASE.name, "--data", "data"
        )
        early = [Seat(server) for _ in range(30)]
        with (
            contextlib.closing(sqlite3.connect(DATABASE)) as source,
            contextlib.closing(sqlite3.connect(BACKUP)) as target,
        ):
            source.backup(target)
        late = [Seat(server) for _ in range(60)]
        assert "in use: stop its server" in refusal("restore", BACKUP, "--data", "data")
        server.stop(kill=True)
    assert files()["yatzy.sqlite3-wal"]
    before, kept = BACKUP.read_bytes(), Path("data/yatzy-replaced-backup-1.sqlite3")
    assert (
        restored()
        == f"Restored 30 games in data.\nThe database that was there is kept in {kept}.\n"
    )
    assert BACKUP.read_bytes() == before
    with ThreadServer("data") as server:
        found = [
            Seat.again(server, each.token, each.game).get().is_success for each in early + late
        ]
    assert found == [True] * 30 + [False] * 60
    assert "Restored 90 games" in restored(kept)
    assert (len(games(DATABASE)), len(games("data/yatzy-replaced-backup-2.sqlite3"))) == (90, 30)


@pytest.mark.parametrize("version", FROZEN)
def test_restore__takes_each_releases_backup_to_a_new_folder(version):
    assert "kept" not in restored(FROZEN[version] / DATABASE.name)
    assert execute(DATABASE, "PRAGMA user_version") == [(version,)]
    with ThreadServer("data") as server:
        for seat in frozen_seats(version):
            assert Seat.again(server, seat["token"], seat["game"]).get().is_success


def test_restore__sees_the_server_of_a_damaged_database(frozen):
    with Server("data", "--workers", 2):
        scribble(DATABASE, 0)
        assert "in use: stop its server" in refusal("restore", BACKUP, "--data", "data")


def test_restore__takes_a_backup_of_another_page_size(frozen):
    for statement in ("journal_mode = DELETE", "page_size = 1024; VACUUM"):
        with contextlib.closing(sqlite3.connect(BACKUP)) as file:
            file.executescript(f"PRAGMA {statement}")
    execute(DATABASE, "PRAGMA journal_mode = WAL")
    restored()
    assert games(DATABASE) == games(BACKUP)


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (BACKUP.unlink, "there is no file"),
        (lambda: BACKUP.write_bytes(b""), "no whole Yatzy database"),
        (lambda: BACKUP.write_text("some words " * 99), "no whole Yatzy database"),
        (lambda: BACKUP.write_bytes(BACKUP.read_bytes()[:-4096]), "no whole Yatzy database"),
        (lambda: scribble(BACKUP, 2 * 4096), "no whole Yatzy database"),  # in an index
        (lambda: execute(BACKUP, "DROP TABLE games"), "no whole Yatzy database"),
        (lambda: execute(BACKUP, "PRAGMA user_version = 0"), "no whole Yatzy database"),
        (lambda: execute(BACKUP, "PRAGMA user_version = 99"), "later release: upgrade"),
        (lambda: (BACKUP.unlink(), BACKUP.symlink_to(DATABASE)), "the database itself"),
    ],
)
def test_restore__refuses_a_bad_backup_and_changes_nothing(frozen, spoil, told):
    before = files()
    spoil()
    assert told in refusal("restore", BACKUP, "--data", "data")
    assert files() == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: scribble(DATABASE, 0),
        lambda: scribble(DATABASE, 100),
        lambda: scribble(DATABASE, 4096),
        lambda: DATABASE.write_bytes(DATABASE.read_bytes()[:5000]),
        lambda: (DATABASE.write_bytes(b""), Path(f"{DATABASE}-wal").write_text("the last moves")),
        lambda: DATABASE.rename(f"{DATABASE}-wal"),
    ],
    ids=["header", "schema", "table", "cut", "empty", "missing"],
)
def test_restore__replaces_a_damaged_database_and_keeps_it(frozen, spoil):
    spoil()
    before = files()
    kept = Path(restored().split()[-1].rstrip("."))
    if kept.is_dir():
        assert files(kept) == before
    else:  # SQLite's copy differs in the header's counters
        assert kept.read_bytes()[100:] == before[DATABASE.name][100:]
    assert games(DATABASE) == games(BACKUP)


def test_restore__that_runs_out_of_room_leaves_the_database_whole(frozen):
    execute(BACKUP, "CREATE TABLE filling AS SELECT zeroblob(500000)")
    with contextlib.closing(sqlite3.connect(DATABASE)) as file:
        file.executescript("PRAGMA journal_mode = DELETE; CREATE TABLE filling (x)")
        room = BACKUP.stat().st_size
        while DATABASE.stat().st_size < room:  # so both fit, and the rollback journal does not
            file.executescript("INSERT INTO filling VALUES (zeroblob(3000))")
    before = games(DATABASE)
    done = subprocess.run(
        [*YATZY, "restore", BACKUP, "--data", "data"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    (line,) = done.stderr.splitlines()
    assert "cannot replace" in line
    assert games(DATABASE) == games("data/yatzy-replaced-backup-1.sqlite3") == before
