"""What a thousand waiting rooms cost a worker, and how soon a move reaches the other player."""

import asyncio
import contextlib
import json
import random
import resource
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.measure import show
from benchmarks.serving import Connection, next_move, processor_seconds, request
from tests.support.postgres import Postgres
from tests.support.server import Server

ROOMS, REPEATS, WAITS = 1000, 2, 3
WAIT_SECONDS, POLL_SECONDS = 15, 0.5  # as the page waits, and as a client might poll
NETWORK_SECONDS = 0.2  # at most; without it, hosts who were answered together would ask together


async def processor_share(server: Server, is_pushed: bool) -> float:
    """The server's, over a few whole waits, while every host waits or else keeps polling."""

    async def host() -> None:
        await asyncio.sleep(random.random() * 4)
        with contextlib.closing(await Connection().open(server.port)) as connection:
            seated = json.loads(await connection.send(request("/api/v1/rooms", {})))
            room = {"id": seated["game"]["id"], "token": seated["token"], "known": 0}
            poll = request(f"/api/v1/games/{room['id']}?known=0", None, room["token"])
            wait = random.randint(1, WAIT_SECONDS)
            while True:
                waits = request("/api/v1/changes", {"games": [room], "wait": wait})
                await connection.send(waits if is_pushed else poll)
                pause = 0.1 + NETWORK_SECONDS * random.random()
                await asyncio.sleep(pause if is_pushed else POLL_SECONDS)
                wait = WAIT_SECONDS

    hosts = [asyncio.create_task(host()) for _ in range(ROOMS)]
    await asyncio.sleep(8)
    before = processor_seconds(server)
    await asyncio.sleep(WAITS * WAIT_SECONDS)
    share = (processor_seconds(server) - before) / (WAITS * WAIT_SECONDS)
    for each in hosts:
        if not each.cancel():
            each.result()
    await asyncio.wait(hosts)
    return 100 * share


async def delays(movers_port: int, friends_port: int) -> list[float]:
    """From sending a move to the friend's having it, in milliseconds."""
    mover, friend = [await Connection().open(port) for port in (movers_port, friends_port)]
    found = []
    for _ in range(60):
        host = json.loads(await mover.send(request("/api/v1/rooms", {})))
        path = f"/api/v1/games/{host['game']['id']}"
        guest = json.loads(await friend.send(request(f"{path}/join", {})))
        room = {"id": host["game"]["id"], "token": guest["token"], "known": 1}
        waits = request("/api/v1/changes", {"games": [room], "wait": WAIT_SECONDS})
        pushed = asyncio.create_task(friend.send(waits))
        await asyncio.sleep(0.05 + random.random() / 4)
        start = time.perf_counter()
        await mover.send(request(f"{path}/moves", next_move(guest["game"]), host["token"]))
        assert json.loads(await pushed)["games"][0]["step"] == 1
        found.append(1000 * (time.perf_counter() - start))
    return found


def main() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    free = ("--rate-limit", 0)
    with (
        tempfile.TemporaryDirectory() as data,
        Postgres(flushes=True) as postgres,
        Server(Path(data), *free) as local,
        Server(url := postgres.new_database(), *free) as one,
        Server(url, *free) as other,
    ):
        for store, server in (("SQLite", local), ("PostgreSQL", one)):
            runs = [
                [asyncio.run(processor_share(server, is_pushed)) for is_pushed in (True, False)]
                for _ in range(REPEATS)
            ]
            label = f"{ROOMS:,} waiting rooms on {store}, to polling them twice a second"
            show(label, *zip(*runs, strict=True), "% of a core", "under 0.1")
        for label, friends in (("in one worker", one), ("across replicas", other)):
            found = asyncio.run(delays(one.port, friends.port))
            median, longest = statistics.median(found), max(found)
            print(f"a move is pushed {label} in {median:.0f} ms, at most {longest:.0f}")
