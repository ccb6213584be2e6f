"""One worker of `yatzy serve` under load, from this process over loopback."""

import asyncio
import contextlib
import gc
import itertools
import json
import random
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

from benchmarks.measure import compare
from tests.support.postgres import Postgres
from tests.support.samples import sample_rows
from tests.support.server import Server
from yatzy_agents.players.loading import SHIPPED
from yatzy_env import Position

CONNECTIONS, REQUESTS_EACH, GAMES_AT_ONCE, HEAVY_CLIENTS = 64, 150, 500, 16


class Connection:
    """Just enough HTTP. A full client would cost more than the server that it measures."""

    async def open(self, port: int) -> "Connection":
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", port)
        return self

    async def send(self, request: bytes) -> bytes:
        self._writer.write(request)
        head = await self._reader.readuntil(b"\r\n\r\n")
        length = head.partition(b"content-length: ")[2].partition(b"\r")[0]
        body = await self._reader.readexactly(int(length or 0))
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


def next_move(game: dict[str, Any]) -> dict[str, Any]:
    """One roll, then a box."""
    if game["rolls_left"] == 2:
        return {"step": game["step"], "move": {"keep": game["dice"][3:]}}
    return {"step": game["step"], "move": {"score": random.choice(list(game["offers"]))}}


async def one_game(
    connections: list[Connection], pause: float, waits: list[float], from_due: bool = False
) -> bytes:
    """Plays the champion, on each connection in turn. Any lost move raises. Returns a request for
    its review. With `from_due`, a move's time counts from when it was due, so a backlog shows."""
    turns, due = itertools.cycle(connections), time.perf_counter()
    seated = json.loads(await next(turns).send(request("/api/v1/games", {})))
    game, token, path = seated["game"], seated["token"], f"/api/v1/games/{seated['game']['id']}"
    for _ in range(26):
        due += pause
        await asyncio.sleep(due - time.perf_counter() if from_due else pause)
        sent, start = request(f"{path}/moves", next_move(game), token), time.perf_counter()
        answer = await next(turns).send(sent)
        waits.append(time.perf_counter() - (due if from_due else start))
        game = json.loads(answer)
    stored = json.loads(await next(turns).send(request(path, None, token)))
    if stored != game or stored["status"] != "finished":
        raise RuntimeError(f"a move was lost in {path}")
    return request(f"{path}/review", None, token)


async def lone_player(port: int, beside: Sequence[bytes] = ()) -> list[float]:
    """The times of one player's moves, while 16 clients send those requests without a pause."""

    async def client() -> None:
        with contextlib.closing(await Connection().open(port)) as connection:
            while not is_over:
                await connection.send(random.choice(beside))

    is_over, waits = False, list[float]()
    clients = asyncio.gather(*(client() for _ in range(HEAVY_CLIENTS if beside else 0)))
    with contextlib.closing(await Connection().open(port)) as connection:
        for _ in range(4):
            await one_game([connection], 0.02, waits)
    is_over = True
    await clients
    return waits


async def reviews(port: int, count: int) -> list[bytes]:
    with contextlib.closing(await Connection().open(port)) as connection:
        return [await one_game([connection], 0, []) for _ in range(count)]


async def crowd(ports: list[int], games_each: int) -> list[float]:
    """Each player moves once a second."""

    async def player() -> None:
        await asyncio.sleep(random.random() * 2)
        connections = [await Connection().open(port) for port in random.sample(ports, len(ports))]
        for _ in range(games_each):
            await one_game(connections, 1, waits, from_due=True)
        for connection in connections:
            connection.close()

    waits: list[float] = []
    await asyncio.gather(*(player() for _ in range(GAMES_AT_ONCE)))
    return waits


def median_ms(port: int, beside: Sequence[bytes] = ()) -> float:
    return 1000 * statistics.median(asyncio.run(lone_player(port, beside)))


def processes_of(server: Server) -> list[psutil.Process]:
    main = psutil.Process(server.process.pid)
    return [main, *main.children(recursive=True)]


def processor_seconds(server: Server) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes_of(server))


def megabytes(server: Server) -> str:
    sizes = [round(each.memory_info().rss / 1e6) for each in processes_of(server)]
    return f"{sum(sizes):,} MB resident, by process {sizes}"


def show_memory(positions: list[dict[str, Any]]) -> None:
    """A job starts the pool. A duel's hint also loads the shipped robot there."""
    with Server(None, "--api-only", "--rate-limit", 0, "--robot", SHIPPED / "ppo.onnx") as server:
        for work, route, bodies in (
            ("500 moves", "move", [{"position": each} for each in positions[:500]]),
            ("a batch too", "moves", [{"positions": positions[:512]}]),
            ("a duel's hint too", "hint", [{"position": positions[0]}]),
        ):
            for body in bodies:
                server.http.post(f"/api/v1/{route}", json=body).raise_for_status()
            print(f"--api-only with a 1 MB robot, after {work}: {megabytes(server)}", flush=True)


def show_crowd(label: str, servers: list[Server], games_each: int) -> None:
    before = sum(map(processor_seconds, servers))
    waits = asyncio.run(crowd([server.port for server in servers], games_each))
    cost = 1000 * (sum(map(processor_seconds, servers)) - before) / len(waits)
    marks = [1000 * mark for mark in statistics.quantiles(waits, n=100)]
    print(
        f"{GAMES_AT_ONCE} games at once {label}, {len(waits):,} moves, none failed or lost: "
        f"{cost:.2f} ms of processor time a move; median {marks[49]:.1f} ms, 99th percentile "
        f"{marks[98]:.1f} ms; a worker has {megabytes(servers[0])}",
        flush=True,
    )


def main() -> None:
    positions = [Position.from_row(row).to_dict() for row in sample_rows(2, games=60)]
    moves = [request("/api/v1/move", {"position": position}) for position in positions[:900]]
    batches = [
        request("/api/v1/moves", {"positions": random.sample(positions, 512)}) for _ in range(8)
    ]
    show_memory(positions)
    gc.freeze()  # so that this side's own pauses are not counted
    with tempfile.TemporaryDirectory() as data, Server(Path(data), "--rate-limit", 0) as server:
        port = server.port
        compare(
            "/api/v1/move, to /healthz",
            lambda: asyncio.run(rate(port, moves)),
            lambda: asyncio.run(rate(port, [request("/healthz")])),
            "requests a second",
            "0.25",
        )
        for work, heavy in (("post 512 positions", batches), ("ask for reviews", None)):
            heavy = heavy or asyncio.run(reviews(port, 200))
            compare(
                f"a table's move beside {HEAVY_CLIENTS} clients that {work}, to one alone",
                lambda heavy=heavy: median_ms(port, heavy),
                lambda: median_ms(port),
                "ms",
                "at most 3",
            )
        show_crowd("on SQLite", [server], 2)
    with (
        Postgres(flushes=True) as postgres,
        Server(url := postgres.new_database(), "--rate-limit", 0) as one,
        Server(url, "--rate-limit", 0) as other,
    ):
        show_crowd("on PostgreSQL, over two replicas", [one, other], 2)
