"""Recommends the strength that gives a player an even game."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from yatzy_agents.coaching import skill
from yatzy_agents.coaching.archives import Repeats, find_records
from yatzy_agents.evaluation.optimal_robot import standard_robot
from yatzy_agents.evaluation.records import Record, Replay, read_record, with_names
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.loading import named
from yatzy_agents.players.strengths import nearest_level
from yatzy_agents.results import DictResult
from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.rules import Rules, RulesLike

RECENT = 10  # games


class NoGamesError(YatzyError):
    """The records are good, but none counts. It is so for every new player."""


class Recommendation(DictResult):
    """The `strength` and the `nearest_level` that suit a player."""

    kind = "recommendation"


def recommend_strength(
    games: Any,
    player: str | int | None = None,
    seat: int | None = None,
    robot: Any = None,
    rules: RulesLike = None,
) -> Recommendation:
    """Recommend the strength that gives a player an even game.

    `games` are one player's records, oldest first, in any form that `review_players` takes.

    Say who they are by their name, or by their `seat` in all the records. The last ten games that
    show their own skill count: advised moves do not. Only the robot's moves are matched.

    The `robot` is the one that the table has under the `rules`, unless you give another. Games of
    other rules than the robot's are passed over.
    """
    if player is not None and seat is not None:
        raise YatzyError("give the player's name or their seat, not both")
    one_of("seat", seat, (0, 1, None))
    robot = standard_robot(Rules.named(rules)) if robot is None else robot
    name, robot = named(robot, rules=rules)
    if not isinstance(robot, LevelledRobot):
        raise YatzyError(f"{name} has no strengths: give a robot")
    recent: deque[tuple[Record, Replay, int]] = deque(maxlen=RECENT)
    repeats, names, played, passed_over = Repeats(), set[str](), set[Rules](), 0
    for source, data in find_records(games):
        try:
            if isinstance(data, YatzyError):
                raise data
            record, replay = read_record(with_names(data), "it", ignored=set())
            own = _seat_in(record, player, seat)
        except YatzyError as error:
            raise YatzyError(f"{source}: {error}") from None
        names.update(record.players)
        played.add(record.rules)
        if (
            own is not None
            and record.rules == robot.rules
            and skill.shows_skill(record, replay, own)
            and not repeats.has(data, record)
        ):
            recent.append((record, replay, own))
        else:
            passed_over += 1
    if played and robot.rules not in played:
        raise NoGamesError(
            f"the robot plays {robot.rules}, but the games are of {min(map(str, played))}: "
            'check the "rules" in the records, and in Python give the same as `rules`'
        )
    if not recent:
        whose = "" if player is None else f" by {shown(player)}"
        cure = "begin with a level, such as easy"
        if player is not None and names and str(player) not in names:
            cure = f"the players are {shown(sorted(names))}"
        raise NoGamesError(f"there is no finished game{whose} {skill.GAME_THAT_COUNTS}: {cure}")
    return Recommendation(matched(recent, robot), passed_over=passed_over)


def matched(games: Sequence[tuple[Record, Replay, int]], robot: LevelledRobot) -> dict[str, Any]:
    """For games that show the skill of a seat. A robot without strengths gets a level."""
    losses = np.array(skill.points_lost_in(games))
    optimum = solution(robot.rules).expected_score
    mean, ladder = optimum - float(losses.mean()), robot.ladder
    return {
        "strength": ladder and min(max(round(mean), ladder.lowest), ladder.highest),
        "nearest_level": nearest_level(mean, robot.rules),
        "player_mean": mean,
        "games": len(losses),
    }


def _seat_in(record: Record, player: str | int | None, seat: int | None) -> int | None:
    seats = range(len(record.players))
    if player is not None:
        fitting = [each for each in seats if record.players[each] == str(player)]
    else:
        fitting = [each for each in seats if seat in (each, None)]
    if len(fitting) > 1:
        cure = "`seat`" if player is not None else "`player` or `seat`"
        raise YatzyError(f"its players are {shown(record.players)}: say which one by {cure}")
    return fitting[0] if fitting else None
