"""What reaches the disk before an answer, and what a migration keeps."""

import contextlib
import re
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests.support.commands import refusal, run
from tests.support.server import FROZEN, Seat, Server
from yatzy_agents.practice.store.queries import Store
from yatzy_env import YatzyError

STRACE = ["strace", "-f", "--seccomp-bpf", "-y", "-e", "trace=fsync,fdatasync", "-o", "flushes"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="strace sees the flushes")


def flushes():
    """Each one's thread and file."""
    found = re.findall(r"^(\d+) +f\w*sync\(\d+<(.+?)>", Path("flushes").read_text(), re.MULTILINE)
    return [(int(thread), Path(path)) for thread, path in found]


def contents(path):
    with contextlib.closing(sqlite3.connect(path)) as file:
        return file.execute("PRAGMA user_version").fetchone(), list(file.iterdump())


@pytest.fixture
def old():
    """A version 1 database, whose last change is only in the WAL of a killed server."""
    shutil.copytree(FROZEN[1], "running")
    with contextlib.closing(sqlite3.connect("running/yatzy.sqlite3", isolation_level=None)) as file:
        file.execute("PRAGMA journal_mode = WAL")
        file.execute("UPDATE games SET updated = 7")
        shutil.copytree("running", "data")
    return contents("running/yatzy.sqlite3")


@pytest.mark.full
@on_linux
def test_move__is_flushed_before_its_answer_and_off_the_event_loop(tmp_path):
    data = tmp_path.resolve() / "new" / "data"
    with Server(data, under=STRACE) as server:
        (worker,) = psutil.Process(server.process.pid).children()
        try:
            assert {data, *data.parents[:2]} <= {path for _, path in flushes()}
            seat = Seat(server)
            for _ in range(10):
                before = len(flushes())
                seat.score_best()
                threads, paths = zip(*flushes()[before:], strict=True)
                assert data / "yatzy.sqlite3-wal" in paths
                assert worker.pid not in threads
        finally:
            worker.terminate()
            server.process.wait(60)


@pytest.mark.full
@on_linux
def test_migration__flushes_its_backup_before_it_changes_the_database(old):
    script = "from yatzy_agents.practice.store.database import Database; Database('data')"
    run(*STRACE, sys.executable, "-c", script)
    names = [path.name for _, path in flushes() if "data" in path.parts[-2:]]
    assert names[:2] == ["yatzy.sqlite3.unfinished-backup", "data"]
    assert "yatzy.sqlite3-wal" in names[2:]


def test_migration__keeps_one_whole_backup_beside_earlier_ones_and_says_where(old, caplog):
    earlier = Path("data/yatzy-version-1-backup-1.sqlite3")
    earlier.write_text("an earlier backup")
    Path("data/yatzy.sqlite3.unfinished-backup").write_text("left by a killed server")
    Path("data/yatzy.sqlite3").chmod(0o600)
    with ThreadPoolExecutor(4) as pool:
        for store in list(pool.map(Store, ["data"] * 4)):
            store.close()
    (said,) = (record.msg for record in caplog.records)
    backup = Path(said["backup"])
    assert {each.name for each in Path("data").iterdir()} == {
        "yatzy.sqlite3",
        earlier.name,
        backup.name,
    }
    assert (contents(backup), backup.stat().st_mode & 0o777) == (old, 0o600)
    assert (earlier.read_text(), contents("data/yatzy.sqlite3")[0]) == ("an earlier backup", (2,))


def test_migration__does_not_begin_without_its_backup(old):
    Path("data/yatzy.sqlite3.unfinished-backup").mkdir()
    with pytest.raises(YatzyError, match="cannot back up"):
        Store("data")
    assert contents("data/yatzy.sqlite3") == old


def test_migration__that_fails_midway_changes_nothing(old):
    with contextlib.closing(sqlite3.connect("data/yatzy.sqlite3")) as file:
        file.execute("CREATE TABLE facts (of_the_site int)")
    before = contents("data/yatzy.sqlite3")
    with pytest.raises(YatzyError, match="facts already exists"):
        Store("data")
    assert contents("data/yatzy.sqlite3") == before


def test_serve__that_is_refused_migrates_nothing(old, monkeypatch):
    for flags in (["--robot", "greedy"], ["--proxies", "nginx"], ["--rules", "poker"]):
        refusal("serve", "--port", 0, "--data", "data", *flags)
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", "missing")
    assert "names no folder" in refusal("serve", "--port", 0, "--data", "data")
    assert contents("data/yatzy.sqlite3") == old
