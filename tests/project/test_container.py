"""Runs the Dockerfile's and the compose file's commands, outside a container."""

import contextlib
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

from tests.support.commands import ROOT, run, wait_until, yatzy
from tests.support.postgres import PASSWORD
from tests.support.server import ThreadServer, free_port, is_listening
from yatzy_agents.practice.settings import Settings, trusted_proxies
from yatzy_agents.practice.store.queries import Store

LINES = [
    line.split(" ", 1)
    for line in (ROOT / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    if line and line[0] != "#"
]
STEPS = dict(LINES)
SERVICE = YAML(typ="safe").load(ROOT / "compose.yaml")["services"]["yatzy"]


def image_variables(app):
    """With this machine's places for the image's."""
    found = dict(each.split("=", 1) for each in shlex.split(STEPS["ENV"].replace("/app", str(app))))
    found["PATH"] = found["PATH"].replace("$PATH", f"{Path(sys.executable).parent}:{os.defpath}")
    return found | {"YATZY_SERVE_HOST": "127.0.0.1", "YATZY_SERVE_PORT": str(free_port())}


def check_that_it_serves(env):
    """The image's command becomes healthy, keeps a game in the image's volume, and stops."""
    check = json.loads(STEPS["HEALTHCHECK"].partition("CMD ")[2])
    port = int(env["YATZY_SERVE_PORT"])
    assert subprocess.run(check, env=env, capture_output=True).returncode != 0
    with subprocess.Popen(json.loads(STEPS["CMD"]), env=env, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port))
            run(*check, env=env)
            seated = httpx.post(f"http://127.0.0.1:{port}/api/v1/games", trust_env=False).json()
        finally:
            server.terminate()
    assert server.returncode == 0
    with contextlib.closing(Store(Path(STEPS["VOLUME"]).relative_to(STEPS["WORKDIR"]))) as volume:
        assert volume.get(seated["game"]["id"])


@pytest.mark.full
def test_image__serves_and_keeps_its_games_in_its_volume(tmp_path):
    env = image_variables(tmp_path)
    del env["YATZY_CACHE"]  # filling it anew is the slow test's part
    assert "play this" in yatzy(*shlex.split(STEPS["RUN"])[1:]).stdout
    check_that_it_serves(os.environ | env)


def test_compose_file__gives_the_server_its_key_and_its_database(postgres, monkeypatch):
    given = {"API_KEY": "the-key", "DATABASE_PASSWORD": PASSWORD}
    url = postgres.new_database()
    for name, text in SERVICE["environment"].items():
        text = re.sub(r"\$\{(\w+):\?[^}]*}", lambda match: given[match[1]], text)
        monkeypatch.setenv(name, text.replace("database:5432/yatzy", url.rpartition("@")[2]))
    assert trusted_proxies(os.environ["YATZY_SERVE_PROXIES"])
    settings = Settings.published()
    with ThreadServer(settings.database, api_key=settings.api_key) as server:
        assert server.http.get("/metrics").status_code == 401
        assert server.http.get("/metrics", headers={"x-api-key": "the-key"}).is_success
        assert server.http.post("/api/v1/games").status_code == 201
    assert postgres.execute(url, "SELECT count(*) FROM yatzy_games") == [(1,)]


@pytest.mark.slow
def test_image__installs_without_torch_from_the_files_that_it_copies(tmp_path):
    env = os.environ | image_variables(tmp_path)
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
