"""A real `yatzy serve`, on loopback."""

import re
import subprocess

import httpx

from tests.support.commands import YATZY, wait_until


class Server:
    def __init__(self, data, *flags):
        self.data, self.flags, self.port = data, list(map(str, flags)), 0

    def start(self):
        command = [*YATZY, "serve", "--port", str(self.port), "--data", str(self.data), *self.flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.port = int(re.search(r":(\d+)/", self.process.stdout.readline())[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        wait_until(self._is_healthy)
        return self

    def _is_healthy(self):
        assert self.process.poll() is None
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

    def look(self):
        self.game = self.get().json()
        return self.game

    def score_best(self):
        offers = self.look()["offers"]
        self.game = self.send({"score": max(offers, key=lambda box: offers[box]["gain"])}).json()
