"""A real PostgreSQL server in a scratch folder, on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.server import free_port

PASSWORD = "s3cret-word"


def _programs():
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    assert found, "the tests need PostgreSQL's server: run `sudo apt-get install postgresql`"
    return Path(found).resolve().parent


class Postgres:
    """Unless it `flushes`, it never waits for the disk, which makes stopping it much quicker."""

    def __init__(self, flushes=False):
        self._flushes = flushes

    def __enter__(self):
        self._folder, self._numbers = Path(tempfile.mkdtemp(prefix="yatzy-pg-")), itertools.count()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = free_port()
        login = ("-U", "yatzy", "-A", "scram-sha-256", "--pwfile", "password")
        self._run("initdb", "-D", "data", "-E", "UTF8", "--locale", "C", "--no-sync", *login)
        self.start()
        return self

    def _run(self, program, *arguments):
        command = [_programs() / program, *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder} -c fsync={self._flushes}"
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--wait", "-D", "data", "-m", mode)

    def url(self, name):
        return f"postgresql://yatzy:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def execute(self, url, statement):
        """Returns the rows, if it has any."""
        with psycopg.connect(url, autocommit=True, client_encoding="utf8") as connection:
            cursor = connection.execute(statement)
            return cursor.description and cursor.fetchall()

    def new_database(self, options=""):
        name = f"games_{next(self._numbers)}"
        self.execute(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def __exit__(self, *_):
        self.stop("immediate")
        shutil.rmtree(self._folder)
