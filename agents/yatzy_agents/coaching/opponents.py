"""Chances of winning against one robot at one strength, where the usual ones assume a champion."""

import functools

import numpy as np

from yatzy_agents.exact import lookahead
from yatzy_agents.exact.outlook import points_to_come
from yatzy_agents.exact.states import NOWHERE, space_of, state_of
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.strengths import LEVELS, Level
from yatzy_env import Card, Games, Position
from yatzy_env.rules.dice import ROLL_INDEX

_TURNS = 4000  # that the robot plays out from its card; the chances are then good to about 1%


class Opponent:
    """The robot's totals come from playing its card out. The player goes on to play for points."""

    def __init__(self, robot: LevelledRobot, level: Level, name: str | None = None) -> None:
        self.robot, self.level = robot, level
        self.name = name or (level if isinstance(level, str) else f"robot@{level:g}")

    @classmethod
    def unless_champion(
        cls, robot: LevelledRobot, level: Level, name: str | None = None
    ) -> "Opponent | None":
        """None where the usual chances are already the right ones."""
        is_full = robot.place_of(level) == robot.place_of(LEVELS[-1])
        return None if is_full and robot.plays_to_win else cls(robot, level, name)

    def win_chances(self, position: Position) -> np.ndarray:
        """[actions], for a position that has an opponent."""
        assert position.opponent is not None
        rules, card, space = position.rules, position.card, space_of(position.rules)
        state = state_of(rules, card)
        (gains,), (nexts,) = space.steps(np.array([state]))
        beats = _chance_of_beating(self.robot, self.level, position.opponent)
        wins = np.full((1, len(gains)), -np.inf)
        for end in np.flatnonzero(nexts != NOWHERE):
            chances = points_to_come(space, int(nexts[end]))
            totals = card.total + gains[end] + np.arange(len(chances))
            wins[0, end] = (chances * beats.take(totals, mode="clip")).sum()
        roll, left = np.array([ROLL_INDEX[position.dice]]), np.array([position.rolls_left])
        return lookahead.action_values(wins, roll, left, rules=rules)[0].clip(0, 1)


@functools.lru_cache(maxsize=1024)
def _chance_of_beating(robot: LevelledRobot, level: Level, card: Card) -> np.ndarray:
    """[total]: that it is more than the robot's. A draw counts half."""
    totals = np.array([card.total])
    if not card.is_finished:
        count = _TURNS // (card.rules.n_boxes - len(card))
        games, seeds = Games(count, start_card=card, rules=card.rules), np.arange(count, dtype="u8")
        while len(live := np.flatnonzero(~games.done)):
            games.step(robot.act_at(games.rows(live), level, seeds[live]), which=live)
        totals = games.totals[:, 0]
    chances = np.bincount(totals, minlength=totals.max() + 2) / len(totals)
    return chances.cumsum() - chances / 2
