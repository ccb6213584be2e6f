"""Runs the robot off the event loop, on all the positions that are waiting at once."""

import asyncio
import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from yatzy_agents.players.robots import Robot, draw_level
from yatzy_env import Move, Position

_Waiting = list[tuple[np.ndarray, asyncio.Future[np.ndarray]]]


class Inference:
    """A request never waits for a batch to fill: batches form while the threads are busy."""

    def __init__(self, robot: Robot, threads: int) -> None:
        self.robot = robot
        self._pool = ThreadPoolExecutor(threads, "inference")
        self._idle = threads
        self._waiting: _Waiting = []

    async def moves(self, positions: Sequence[Position], level: str, seed: int) -> list[Move]:
        if not positions:
            return []
        loop, rows = (
            asyncio.get_running_loop(),
            np.array([position.to_row() for position in positions]),
        )
        levels: asyncio.Future[np.ndarray] = loop.create_future()
        self._waiting.append((rows, levels))
        if len(self._waiting) == 1:
            loop.call_soon(self._start)
        actions = draw_level(await levels, rows, level, seed, self.robot.rules).tolist()
        return [position.move(action) for position, action in zip(positions, actions, strict=True)]

    def close(self) -> None:
        self._pool.shutdown()

    def _start(self) -> None:
        if self._idle and self._waiting:
            batch, self._waiting = self._waiting, []
            self._idle -= 1
            rows = np.concatenate([rows for rows, _ in batch])
            work = asyncio.get_running_loop().run_in_executor(
                self._pool, self.robot.run, rows, "levels"
            )
            work.add_done_callback(functools.partial(self._finish, batch))

    def _finish(self, batch: _Waiting, work: asyncio.Future[list[np.ndarray]]) -> None:
        self._idle += 1
        self._start()
        start = 0
        for rows, levels in batch:
            if levels.cancelled():
                pass
            elif error := work.exception():
                levels.set_exception(error)
            else:
                levels.set_result(work.result()[0][start : start + len(rows)])
            start += len(rows)
