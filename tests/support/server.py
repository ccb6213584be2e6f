"""A real `yatzy serve`, on loopback."""

import json
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

import httpx

from tests.support.commands import YATZY, wait_until


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port, host="127.0.0.1"):
    try:
        socket.create_connection((host, port)).close()
    except ConnectionError:
        return False
    return True


class Server:
    """`data` is a folder, a PostgreSQL address, or None. `under` is a command that runs the
    server. Other keywords are variables."""

    def __init__(self, data, *flags, under=(), **variables):
        self.data, self.flags, self.port = data, list(map(str, flags)), 0
        self.under, self.variables = under, variables
        if data is not None:
            self.flags += ["--database" if "://" in str(data) else "--data", str(data)]

    def start(self):
        self._log = tempfile.NamedTemporaryFile("a+")  # noqa: SIM115 - it outlives this call
        self.process = subprocess.Popen(
            [*self.under, *YATZY, "serve", "--port", str(self.port), *self.flags],
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=os.environ | self.variables,
        )
        first = self.process.stdout.readline()
        assert first, self.log_text()
        self.port = int(re.search(r":(\d+)/", first)[1])
        host = "[::1]" if "[::1]" in first else "127.0.0.1"
        self.was_listening_when_announced = is_listening(self.port, host.strip("[]"))
        self.url = f"http://{host}:{self.port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        wait_until(self._is_healthy)
        return self

    def log_text(self):
        return Path(self._log.name).read_text()

    def log(self):
        return [json.loads(line) for line in self.log_text().split("\n")[:-1]]

    def _is_healthy(self):
        assert self.process.poll() is None, self.log_text()
        try:
            return self.http.get("/healthz").status_code == 200
        except httpx.TransportError:
            return False

    def stop(self, kill=False):
        (self.process.kill if kill else self.process.terminate)()
        self.process.communicate(timeout=60)
        self.http.close()

    __enter__ = start

    def __exit__(self, *_):
        if not self.process.stdout.closed:
            self.stop()


class Seat:
    """One player's side of a game, over HTTP."""

    def __init__(self, server, path="games", **body):
        answer = server.http.post(f"/api/v1/{path}", json=body)
        assert answer.is_success, answer.text
        self._sit(server, **answer.json())

    @classmethod
    def again(cls, server, token, game):
        seat = object.__new__(cls)
        seat._sit(server, token, game)
        return seat

    def _sit(self, server, token, game):
        self.server, self.token, self.game = server, token, game
        self.path, self.headers = (
            f"/api/v1/games/{self.game['id']}",
            {"authorization": f"Bearer {self.token}"},
        )

    def get(self, path=""):
        return self.server.http.get(self.path + path, headers=self.headers)

    def send(self, move, step=None):
        body = {"step": self.game["step"] if step is None else step, "move": move}
        return self.server.http.post(self.path + "/moves", json=body, headers=self.headers)

    def post(self, path, **body):
        return self.server.http.post(self.path + path, json=body, headers=self.headers)

    def look(self):
        self.game = self.get().json()
        return self.game

    def score_best(self):
        offers = self.look()["offers"]
        self.game = self.send({"score": max(offers, key=lambda box: offers[box]["gain"])}).json()
