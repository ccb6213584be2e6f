"""Runs the Dockerfile's and the compose file's commands, outside a container."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from ruamel.yaml import YAML

from tests.support.commands import ROOT, run, wait_until
from tests.support.postgres import PASSWORD
from tests.support.server import free_port
from yatzy_agents.practice.settings import Settings

LINES = [
    line.split(" ", 1)
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    if line and line[0] != "#"
]
STEPS = dict(LINES)
SERVICE = YAML(typ="safe").load(ROOT / "compose.yaml")["services"]["yatzy"]


def variables(postgres, app):
    """The image's and the compose file's, with this machine's places for theirs."""
    found = dict(each.split("=", 1) for each in shlex.split(STEPS["ENV"].replace("/app", str(app))))
    found["PATH"] = found["PATH"].replace("$PATH", f"{Path(sys.executable).parent}:{os.defpath}")
    given = {"API_KEY": "the-key", "DATABASE_PASSWORD": PASSWORD}
    place = postgres.new_database().rpartition("@")[2]
    for name, text in SERVICE["environment"].items():
        text = re.sub(r"\$\{(\w+):\?[^}]*}", lambda match: given[match[1]], text)
        found[name] = text.replace("database:5432/yatzy", place)
    found |= {"YATZY_SERVE_HOST": "127.0.0.1", "YATZY_SERVE_PORT": str(free_port())}
    return os.environ | found


def check_that_it_serves(env):
    check = json.loads(STEPS["HEALTHCHECK"].partition("CMD ")[2])

    def is_healthy():
        return subprocess.run(check, env=env, capture_output=True).returncode == 0

    assert not is_healthy()
    with subprocess.Popen(json.loads(STEPS["CMD"]), env=env, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_healthy())
            url = f"http://127.0.0.1:{env['YATZY_SERVE_PORT']}/api/v1"
            with httpx.Client(base_url=url, trust_env=False) as http:
                body = {"position": {"dice": "11666", "rolls_left": 2}}
                assert http.post("/move", json=body).status_code == 401
                assert http.post("/move", json=body, headers={"x-api-key": "the-key"}).is_success
                assert http.post("/games").status_code == 201
        finally:
            server.terminate()
    assert server.returncode == 0
    assert not list(Path().glob("yatzy-data/*"))  # the games went to PostgreSQL


def test_image__serves_with_the_compose_files_settings_and_not_as_root(postgres, tmp_path):
    order = [kind for kind, _ in LINES]
    assert int(STEPS["USER"]) > 0
    assert order[: order.index("USER")].count("RUN") == 1
    env = variables(postgres, tmp_path)
    del env["YATZY_CACHE"]  # filling it anew is the slow test's part
    env |= {name: os.environ[name] for name in os.environ.keys() & {"YATZY_CACHE"}}
    assert "play this" in run("sh", "-c", STEPS["RUN"], env=env)
    check_that_it_serves(env)


def test_image__keeps_its_games_in_a_volume_that_its_user_made():
    assert STEPS["VOLUME"] == f"{STEPS['WORKDIR']}/{Settings().data}"
    order = [kind for kind, _ in LINES]
    as_user = LINES[order.index("USER") : order.index("VOLUME")]
    assert any(kind == "RUN" and f"mkdir {Settings().data}" in text for kind, text in as_user)


@pytest.mark.slow
def test_image__installs_without_torch_from_the_files_that_it_copies(postgres, tmp_path):
    env = variables(postgres, tmp_path)
    for kind, text in LINES[[kind for kind, _ in LINES].index("USER") :]:
        if kind == "RUN":
            run("sh", "-c", text, env=env)
        elif kind == "COPY":
            *sources, target = text.split()[1:]
            Path(target).mkdir(parents=True, exist_ok=True)
            for source in sources:
                assert f"!{source}" in (ROOT / ".dockerignore").read_text().split()
                if (ROOT / source).is_dir():
                    shutil.copytree(ROOT / source, target, dirs_exist_ok=True)
                else:
                    shutil.copy(ROOT / source, target)
    assert "torch" not in run("venv/bin/pip", "list")
    check_that_it_serves(env)
