"""Runs the real command line."""

import contextlib
import io
import json
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from yatzy_agents.cli import main

ROOT = Path(__file__).parents[2]
YATZY = [sys.executable, "-m", "yatzy_agents"]
BROWSER_FLAGS = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def yatzy(*arguments, typed=""):
    """In this process, which is quick. Any exception but an exit fails the test."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", io.StringIO(typed)),
        mock.patch("logging.config.dictConfig"),  # `serve` would close this process's own handlers
    ):
        try:
            main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code or 0
    if isinstance(code, str):
        err.write(code + "\n")
        code = 1
    return subprocess.CompletedProcess(arguments, code, out.getvalue(), err.getvalue())


def yatzy_json(*arguments):
    done = yatzy(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*arguments):
    """The one line with which a command fails. On a slow machine, progress may come before it."""
    done = yatzy(*arguments)
    assert done.returncode != 0
    assert done.stdout == ""
    (line,) = (each for each in done.stderr.splitlines() if not each.endswith(" games are done."))
    return line


def run(*command, **options):
    """A separate process that must succeed. Returns its output."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


def sets(**settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return found
