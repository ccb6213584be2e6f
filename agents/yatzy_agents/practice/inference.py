"""Runs the robot off the event loop, on all the positions that are waiting at once."""

import asyncio
import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from yatzy_agents.players.robots import Robot
from yatzy_env import Move, Position
from yatzy_env.rules.dice import as_seed


class _Request(NamedTuple):
    rows: np.ndarray
    level: str
    seed: np.uint64
    answer: asyncio.Future[np.ndarray]


class Inference:
    """A request never waits for a batch to fill: batches form while the threads are busy."""

    def __init__(self, robot: Robot, threads: int) -> None:
        self.robot = robot
        self._pool = ThreadPoolExecutor(threads, "inference")
        self._idle = threads
        self._waiting: list[_Request] = []

    async def moves(self, positions: Sequence[Position], level: str, seed: int) -> list[Move]:
        if not positions:
            return []
        loop, rows = (
            asyncio.get_running_loop(),
            np.array([position.to_row() for position in positions]),
        )
        answer: asyncio.Future[np.ndarray] = loop.create_future()
        self._waiting.append(_Request(rows, level, as_seed(seed), answer))
        if len(self._waiting) == 1:
            loop.call_soon(self._start)
        actions = (await answer).tolist()
        return [position.move(action) for position, action in zip(positions, actions, strict=True)]

    def close(self) -> None:
        self._pool.shutdown()

    def _start(self) -> None:
        if self._idle and self._waiting:
            batch, self._waiting = self._waiting, []
            self._idle -= 1
            work = asyncio.get_running_loop().run_in_executor(self._pool, self._actions, batch)
            work.add_done_callback(functools.partial(self._finish, batch))

    def _actions(self, batch: list[_Request]) -> list[np.ndarray]:
        sizes = [len(request.rows) for request in batch]
        rows = np.concatenate([request.rows for request in batch])
        levels = np.repeat([request.level for request in batch], sizes)
        seeds = np.repeat([request.seed for request in batch], sizes)
        actions = np.empty(len(rows), np.int64)
        for level in {request.level for request in batch}:
            own = levels == level
            actions[own] = self.robot.act_at(rows[own], level, seeds[own])
        return np.split(actions, np.cumsum(sizes[:-1], dtype=int))

    def _finish(self, batch: list[_Request], work: asyncio.Future[list[np.ndarray]]) -> None:
        self._idle += 1
        self._start()
        for place, request in enumerate(batch):
            if request.answer.cancelled():
                pass
            elif error := work.exception():
                request.answer.set_exception(error)
            else:
                request.answer.set_result(work.result()[place])
