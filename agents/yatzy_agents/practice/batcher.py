"""Runs the robot off the event loop, on all the positions that are waiting at once."""

import asyncio
import functools
import secrets
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from yatzy_agents.evaluation.optimal_robot import standard_robot
from yatzy_agents.players.difficulty import difficulty
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.strengths import Level
from yatzy_agents.practice.game import Game
from yatzy_env import Move, Position

_GATHERING_SECONDS = 0.01


class Choice(NamedTuple):
    move: Move
    difficulty: float


class _Question(NamedTuple):
    robot: LevelledRobot
    position: Position
    level: Level
    seed: int
    game: Game | None = None  # at the table, the one in which to make the move


def _question_in(game: Game, robot: LevelledRobot) -> _Question:
    return _Question(robot, game.position(), game.level_for(robot), secrets.randbits(64), game)


def _answer(batch: Sequence[_Question]) -> list[Choice]:
    """All are for one robot. It plays the table's turns to their ends too."""
    robot = batch[0].robot
    rows = np.array([each.position.to_row() for each in batch])
    seeds = np.array([each.seed for each in batch], np.uint64)
    actions = robot.act_at(rows, [each.level for each in batch], seeds).tolist()
    moves = [each.position.move(action) for each, action in zip(batch, actions, strict=True)]
    for question, move in zip(batch, moves, strict=True):
        if question.game:
            question.game.play(question.position, move)
    if games := [each.game for each in batch if each.game and each.game.is_robots_turn]:
        _answer([_question_in(game, robot) for game in games])
    hardness = np.zeros(len(batch))
    if asked := [place for place, each in enumerate(batch) if each.game is None]:
        hardness[asked] = difficulty(rows[asked], robot.rules)
    return list(map(Choice, moves, hardness.tolist()))


class Batcher:
    """Batches form while the threads are busy. Ten turns together cost little more than one, so
    after a batch with several of the table's turns, the next ones are given a moment to gather."""

    def __init__(self, robot: LevelledRobot, threads: int) -> None:
        self.robot = robot
        self._threads, self._idle = ThreadPoolExecutor(threads, "robot"), threads
        self._waiting: list[tuple[_Question, asyncio.Future[Any]]] = []

    async def choose(self, position: Position, level: Level, seed: int) -> Choice:
        """The level must be one that the robot has, or it fails its whole batch."""
        return await self._ask(_Question(self.robot, position, level, seed))

    async def play_turn(self, game: Game) -> None:
        """If it is the robot's. It sees only the positions, and each roll is made when needed."""
        if not game.is_robots_turn:
            return
        if game.rules == self.robot.rules:
            await self._ask(_question_in(game, self.robot))
        else:  # the rules have changed since, and no batch waits while the old ones are solved
            robot = await asyncio.to_thread(standard_robot, game.rules)
            await asyncio.to_thread(_answer, [_question_in(game, robot)])

    def close(self) -> None:
        self._threads.shutdown()

    def _ask(self, question: _Question) -> asyncio.Future[Any]:
        loop = asyncio.get_running_loop()
        self._waiting.append((question, answer := loop.create_future()))
        if len(self._waiting) == 1:
            loop.call_soon(self._start)
        return answer

    def _start(self) -> None:
        if self._idle and self._waiting:
            questions, answers = zip(*self._waiting, strict=True)
            self._waiting, self._idle = [], self._idle - 1
            work = asyncio.wrap_future(self._threads.submit(_answer, questions))
            is_crowded = sum(each.game is not None for each in questions) > 1
            work.add_done_callback(functools.partial(self._finish, answers, is_crowded))

    def _free_thread(self) -> None:
        self._idle += 1
        self._start()

    def _finish(
        self, answers: Sequence[asyncio.Future[Any]], is_crowded: bool, work: asyncio.Future[Any]
    ) -> None:
        work.get_loop().call_later(_GATHERING_SECONDS * is_crowded, self._free_thread)
        for place, answer in enumerate(answers):
            if answer.cancelled():
                pass
            elif error := work.exception():
                answer.set_exception(error)
            else:
                answer.set_result(work.result()[place])
