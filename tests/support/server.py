"""Real servers on loopback: `yatzy serve` itself, and its app in a thread of the tests."""

import json
import os
import re
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import httpx

from tests.support.commands import ROOT, YATZY, wait_until

#: The frozen SQLite databases, by version. Each has its players' `seats.json` near it.
FROZEN = {
    1: ROOT / "tests/released/d90e66a/data",
    2: ROOT / "tests/released/new-formats/database-2",
}


def frozen_seats(version):
    folder = FROZEN[version].parent if version == 1 else FROZEN[version]
    return json.loads((folder / "seats.json").read_text("utf-8"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port, host="127.0.0.1"):
    try:
        socket.create_connection((host, port)).close()
    except ConnectionError:
        return False
    return True


def send_head(server, line, headers):
    """A connection on which a request has begun, such as "GET /healthz"."""
    connection = socket.create_connection((httpx.URL(server.url).host, server.port))
    fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    connection.sendall(f"{line} HTTP/1.1\r\nhost: test\r\n{fields}\r\n".encode())
    return connection


class Server:
    """`data` is a folder, a PostgreSQL address, or None. `under` is a command that runs the
    server. Other keywords are variables."""

    def __init__(self, data, *flags, under=(), own_session=False, **variables):
        self.data, self.flags, self.port = data, list(map(str, flags)), 0
        self.under, self.own_session, self.variables = under, own_session, variables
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
            start_new_session=self.own_session,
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


class ThreadServer:
    """It starts in a fraction of the time of a `Server`, so use it unless the process, its flags or
    its log are the point. `data` is a folder or a PostgreSQL address. Keywords are `Settings`."""

    def __init__(self, data, **settings):
        self.data, self.port = data, 0
        place = {"database": data} if "://" in str(data) else {"data": str(Path(data).absolute())}
        self.settings = {"rate_limit": 0} | place | settings

    def start(self):
        import uvicorn

        from yatzy_agents.practice.app import create_app
        from yatzy_agents.practice.settings import Settings

        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        app = create_app(Settings(**self.settings))
        config = uvicorn.Config(app, ws="none", log_config=None, timeout_graceful_shutdown=1)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started or not self._thread.is_alive())
        assert self._server.started
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        return self

    def stop(self, *_):
        self.http.close()
        self._server.should_exit = True
        self._thread.join()

    __enter__, __exit__ = start, stop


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


def full_room(server, host="host", guest="guest"):
    """Its two seats."""
    first = Seat(server, "rooms", name=host)
    return first, Seat(server, f"games/{first.game['id']}/join", name=guest)
