"""One worker of `yatzy serve` under load, from this process over loopback."""

import asyncio
import itertools
import json
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from benchmarks.measure import compare
from tests.support.samples import sample_rows
from tests.support.server import Server
from yatzy_env import Position

CONNECTIONS, REQUESTS_EACH, GAMES_AT_ONCE = 64, 150, 500


class Connection:
    """Just enough HTTP. A full client would cost more than the server that it measures."""

    async def open(self, port: int) -> "Connection":
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", port)
        return self

    async def send(self, request: bytes) -> bytes:
        self._writer.write(request)
        head = await self._reader.readuntil(b"\r\n\r\n")
        body = await self._reader.readexactly(
            int(head.split(b"content-length: ")[1].split(b"\r")[0])
        )
        if not head.startswith(b"HTTP/1.1 20"):
            raise RuntimeError(head + body)
        return body

    def close(self) -> None:
        self._writer.close()


def request(path: str, body: Any = None, token: str = "none") -> bytes:
    method, text = ("GET", "") if body is None else ("POST", json.dumps(body))
    headers = f"host: bench\r\nauthorization: Bearer {token}\r\ncontent-length: {len(text)}"
    return f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n{text}".encode()


async def rate(port: int, requests: list[bytes]) -> float:
    async def client() -> None:
        connection = await Connection().open(port)
        for each in random.choices(requests, k=REQUESTS_EACH):
            await connection.send(each)
        connection.close()

    start = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CONNECTIONS)))
    return CONNECTIONS * REQUESTS_EACH / (time.perf_counter() - start)


async def player(port: int, games: int, waits: list[float]) -> None:
    """Plays the champion at a move a second: one roll, then a box. Any lost move raises."""
    due = time.perf_counter() + random.random()
    await asyncio.sleep(due - time.perf_counter())
    connection = await Connection().open(port)
    for _ in range(games):
        seated = json.loads(await connection.send(request("/api/v1/games", {})))
        game, token, path = seated["game"], seated["token"], f"/api/v1/games/{seated['game']['id']}"
        for rolls in itertools.islice(itertools.cycle((True, False)), 26):
            due += 1
            await asyncio.sleep(due - time.perf_counter())
            move = (
                {"keep": game["dice"][3:]}
                if rolls
                else {"score": random.choice(list(game["offers"]))}
            )
            game = json.loads(
                await connection.send(
                    request(f"{path}/moves", {"step": game["step"], "move": move}, token)
                )
            )
            waits.append(
                time.perf_counter() - due
            )  # from when it was due, so that a backlog counts
        stored = json.loads(await connection.send(request(path, None, token)))
        if stored != game or stored["status"] != "finished":
            raise RuntimeError(f"a move was lost in {path}")
    connection.close()


async def crowd(port: int, games_each: int) -> list[float]:
    waits: list[float] = []
    await asyncio.gather(*(player(port, games_each, waits) for _ in range(GAMES_AT_ONCE)))
    return waits


def main() -> None:
    moves = [
        request("/api/v1/move", {"position": Position.from_row(row).to_dict()})
        for row in sample_rows(2)
    ]
    with tempfile.TemporaryDirectory() as data, Server(Path(data), "--rate-limit", 0) as server:
        compare(
            "/api/v1/move, to /healthz",
            lambda: asyncio.run(rate(server.port, moves)),
            lambda: asyncio.run(rate(server.port, [request("/healthz")])),
            "requests a second",
            "0.25",
        )
        for games_each, so_far in ((1, 500), (9, 5000)):
            waits = asyncio.run(crowd(server.port, games_each))
            marks, memory = (
                statistics.quantiles(waits, n=100),
                psutil.Process(server.process.pid).memory_info().rss,
            )
            print(
                f"{GAMES_AT_ONCE} games at once, {len(waits):,} moves, none failed or lost: median "
                f"{marks[49] * 1000:.1f} ms, 99th percentile {marks[98] * 1000:.1f} ms; "
                f"{memory / 1e6:.0f} MB after {so_far:,} games; target under 400",
                flush=True,
            )
