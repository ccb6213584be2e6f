"""Runs the robot off the event loop, on all the positions that are waiting at once."""

import asyncio
import functools
import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from yatzy_agents.players.difficulty import difficulty
from yatzy_agents.players.robots import Robot
from yatzy_agents.players.strengths import Level
from yatzy_env import Move, Position
from yatzy_env.rules.dice import as_seed


class _Request(NamedTuple):
    rows: np.ndarray
    level: Level
    seed: int
    is_judged: bool
    answer: asyncio.Future[list[tuple[int, float]]]


class Inference:
    """A request never waits for a batch to fill: batches form while the threads are busy."""

    def __init__(self, robot: Robot, threads: int) -> None:
        self.robot = robot
        self._pool = ThreadPoolExecutor(threads, "inference")
        self._idle = threads
        self._waiting: list[_Request] = []

    async def moves(self, positions: Sequence[Position], level: Level, seed: int) -> list[Move]:
        found = await self._ask(positions, level, seed, False) if positions else []
        return [each.move(action) for each, (action, _) in zip(positions, found, strict=True)]

    async def judged_move(self, position: Position, level: Level, seed: int) -> tuple[Move, float]:
        """With the choice's difficulty."""
        ((action, hardness),) = await self._ask([position], level, seed, True)
        return position.move(action), hardness

    def _ask(
        self, positions: Sequence[Position], level: Level, seed: int, is_judged: bool
    ) -> asyncio.Future[list[tuple[int, float]]]:
        self.robot.place_of(level)  # a bad one must not fail the others in its batch
        loop, rows = asyncio.get_running_loop(), np.array([each.to_row() for each in positions])
        request = _Request(rows, level, int(as_seed(seed)), is_judged, loop.create_future())
        self._waiting.append(request)
        if len(self._waiting) == 1:
            loop.call_soon(self._start)
        return request.answer

    def close(self) -> None:
        self._pool.shutdown()

    def _start(self) -> None:
        if self._idle and self._waiting:
            batch, self._waiting = self._waiting, []
            self._idle -= 1
            work = asyncio.get_running_loop().run_in_executor(self._pool, self._actions, batch)
            work.add_done_callback(functools.partial(self._finish, batch))

    def _actions(self, batch: list[_Request]) -> list[list[tuple[int, float]]]:
        rows, hardness = np.concatenate([each.rows for each in batch]), itertools.repeat(0.0)
        owners = [each for each in batch for _ in range(len(each.rows))]
        seeds = np.array([each.seed for each in owners], np.uint64)
        actions = self.robot.act_at(rows, [each.level for each in owners], seeds).tolist()
        if any(each.is_judged for each in batch):
            hardness = difficulty(rows, self.robot.rules).tolist()
        found = zip(actions, hardness, strict=False)
        return [list(itertools.islice(found, len(each.rows))) for each in batch]

    def _finish(self, batch: list[_Request], work: asyncio.Future[list[Any]]) -> None:
        self._idle += 1
        self._start()
        for place, request in enumerate(batch):
            if request.answer.cancelled():
                pass
            elif error := work.exception():
                request.answer.set_exception(error)
            else:
                request.answer.set_result(work.result()[place])
