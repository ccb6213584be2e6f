"""Whom chances of winning assume: as a caller says it, and as a record does.

A record names only a level or strength of its rules' standard robot, so it gets the same grades on
every machine, and can make none open a file.
"""

import contextlib
from typing import Any, Literal

from yatzy_agents.coaching.opponents import Opponent
from yatzy_agents.evaluation.optimal_robot import standard_robot
from yatzy_agents.evaluation.records import POINTS, Record, read_against
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.loading import named
from yatzy_agents.players.strengths import LEVELS, Level, nearest_level, targets
from yatzy_env import Rules, YatzyError
from yatzy_env.rules import RulesLike

#: None stands for the best play, and "points" for no chances of winning at all.
Assumed = Opponent | Literal["points"] | None
CHAMPION = LEVELS[-1]


def opponent_from(against: Any, rules: RulesLike) -> Assumed:
    """From what a record's `against` may be, a robot, or what `load` takes for one."""
    if against is None or isinstance(against, Opponent):
        return against
    rules = Rules.named(rules)
    if (recordable := _recordable(against)) is not None:
        return _shipped(recordable, rules)
    name, robot = named(against, rules=rules)
    if not isinstance(robot, LevelledRobot):
        raise YatzyError(
            f"chances are against a robot, such as easy or robot@190, and not {name}; "
            f"{POINTS} leaves them out"
        )
    return Opponent.unless_champion(robot, robot.level, None if robot is against else name)


def opponents_in(record: Record, against: Any = None) -> list[Assumed]:
    """Whom each seat's chances assume. `against` overrides the record's own."""
    if against is None and record.against is not None:
        try:
            opponent = _shipped(read_against(record.against), record.rules)
        except YatzyError as error:
            raise YatzyError(f'the record\'s "against" cannot be used: {error}') from None
    else:
        opponent = opponent_from(against, record.rules)
    if not isinstance(opponent, Opponent):
        return [opponent, opponent]
    seat = record.against_seat
    if seat is None:
        seat = 0 if record.players[0] == opponent.name != record.players[-1] else 1
    return [opponent, None] if seat == 1 else [None, opponent]


def shipped_like(robot: LevelledRobot, level: Level) -> Level:
    """The standard robot's level or strength that plays about as well as this robot's."""
    most, rules = robot.strength.get("adjusted_mean"), robot.rules
    if most is not None and nearest_level(most, rules) != CHAMPION:
        means = targets(rules) | {CHAMPION: solution(rules).expected_score}
        if (means[level] if isinstance(level, str) else level) > most:
            level = round(most)
    return within_shipped_range(level, rules)


def within_shipped_range(level: Level, rules: Rules) -> Level:
    if isinstance(level, str) or not (ladder := standard_robot(rules).ladder):
        return level
    return min(max(level, ladder.lowest), ladder.highest)


def _recordable(against: Any) -> Level | None:
    with contextlib.suppress(YatzyError):
        return read_against(against)
    return None


def _shipped(against: Level, rules: Rules) -> Assumed:
    if against == POINTS:
        return POINTS
    if against == CHAMPION:
        return None
    return Opponent.unless_champion(standard_robot(rules), against)
