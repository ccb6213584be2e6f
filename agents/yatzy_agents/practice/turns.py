"""Plays the robot's turns at the table, many games at a time."""

import asyncio
import secrets
import time

import numpy as np

from yatzy_agents.players.robots import Robot
from yatzy_agents.practice.game import Game

_REST, _LONGEST_REST = 8, 0.018  # after a batch: so many times its length, and at most, in seconds
_LONGEST_ON_THE_LOOP = 0.01
_MOST_AT_ONCE = 32


def play_turns(robot: Robot, games: list[Game]) -> None:
    """It sees only the positions, and each roll is made when it is needed."""
    while games := [game for game in games if game.is_robots_turn]:
        positions, levels = [game.position() for game in games], [g.level_for(robot) for g in games]
        rows = np.array([position.to_row() for position in positions])
        seeds = np.frombuffer(secrets.token_bytes(8 * len(games)), np.uint64)
        actions = robot.act_at(rows, list(levels), seeds).tolist()
        for game, position, action in zip(games, positions, actions, strict=True):
            game.play(position, position.move(action))


class Turns:
    """Ten turns together cost little more than one, so a busy server lets them gather for a
    moment. They run on the event loop, which is cheaper than a thread, unless they prove slow."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self._waiting: list[tuple[Game, asyncio.Future[None]]] = []
        self._playing: asyncio.Task[None] | None = None
        self._rested_at = self._last_took = 0.0

    async def play(self, game: Game) -> None:
        self._waiting.append((game, done := asyncio.get_running_loop().create_future()))
        if self._playing is None or self._playing.done():
            self._playing = asyncio.create_task(self._play_all())
        await done

    async def _play_all(self) -> None:
        while self._waiting:
            is_full = len(self._waiting) >= _MOST_AT_ONCE
            await asyncio.sleep(0 if is_full else self._rested_at - time.monotonic())
            batch, self._waiting = self._waiting[:_MOST_AT_ONCE], self._waiting[_MOST_AT_ONCE:]
            games, error = [game for game, _ in batch], None
            try:
                if self._last_took < _LONGEST_ON_THE_LOOP:
                    self._timed(games)
                else:
                    await asyncio.to_thread(self._timed, games)
            except Exception as raised:
                error = raised
            self._rested_at = time.monotonic() + min(_REST * self._last_took, _LONGEST_REST)
            for done in (done for _, done in batch if not done.done()):
                done.set_exception(error) if error else done.set_result(None)

    def _timed(self, games: list[Game]) -> None:
        start = time.thread_time()
        play_turns(self.robot, games)
        self._last_took = (time.thread_time() - start) / (1 + len(games) / 4)  # as for one game
