"""Runs the robot off the event loop, on all the positions that are waiting at once."""

import asyncio
import functools
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from yatzy_agents.players.difficulty import difficulty
from yatzy_agents.players.robots import Robot
from yatzy_agents.players.strengths import Level
from yatzy_env import Move, Position


class Choice(NamedTuple):
    move: Move
    difficulty: float  # 0 unless it was asked for


class _Question(NamedTuple):
    position: Position
    level: Level
    seed: int
    wants_difficulty: bool
    answer: asyncio.Future[Choice]


class Batcher:
    """A position never waits for a batch to fill: batches form while the threads are busy."""

    def __init__(self, robot: Robot, threads: int) -> None:
        self.robot = robot
        self._threads, self._idle = ThreadPoolExecutor(threads, "robot"), threads
        self._waiting: list[_Question] = []

    async def choose(
        self, position: Position, level: Level, seed: int, with_difficulty: bool = False
    ) -> Choice:
        """The level must be one that the robot has, or it fails its whole batch."""
        loop = asyncio.get_running_loop()
        question = _Question(position, level, seed, with_difficulty, loop.create_future())
        self._waiting.append(question)
        if len(self._waiting) == 1:
            loop.call_soon(self._start)
        return await question.answer

    def close(self) -> None:
        self._threads.shutdown()

    def _start(self) -> None:
        if self._idle and self._waiting:
            batch, self._waiting = self._waiting, []
            self._idle -= 1
            work = asyncio.get_running_loop().run_in_executor(self._threads, self._answer, batch)
            work.add_done_callback(functools.partial(self._finish, batch))

    def _answer(self, batch: list[_Question]) -> list[Choice]:
        rows = np.array([each.position.to_row() for each in batch])
        seeds = np.array([each.seed for each in batch], np.uint64)
        actions = self.robot.act_at(rows, [each.level for each in batch], seeds).tolist()
        hardness = np.zeros(len(batch))
        if asked := [place for place, each in enumerate(batch) if each.wants_difficulty]:
            hardness[asked] = difficulty(rows[asked], self.robot.rules)
        moves = (each.position.move(action) for each, action in zip(batch, actions, strict=True))
        return list(map(Choice, moves, hardness.tolist()))

    def _finish(self, batch: list[_Question], work: asyncio.Future[list[Choice]]) -> None:
        self._idle += 1
        self._start()
        for place, question in enumerate(batch):
            if question.answer.cancelled():
                pass
            elif error := work.exception():
                question.answer.set_exception(error)
            else:
                question.answer.set_result(work.result()[place])
