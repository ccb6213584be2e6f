"""Grades a position's moves against the move to play, all in one unit."""

from collections.abc import Sequence
from typing import Any

from yatzy_agents.coaching import hints
from yatzy_agents.coaching.against import Assumed
from yatzy_agents.coaching.reasons import LANGUAGES
from yatzy_env import Position

#: The grade of a move that loses less than so much. One that loses more is a blunder. The limits
#: are 0.01, 0.5, 2 and 5 for a loss that is shown with two decimals. Late in a game many moves lose
#: exactly 2 or 5, and rounding would otherwise decide their grades.
GRADES = (("best", 0.005), ("good", 0.495), ("inaccuracy", 1.995), ("mistake", 4.995))
FAULTS = ("inaccuracy", "mistake", "blunder")
#: The tutor warns of these.
SERIOUS = FAULTS[1:]
POINTS, PERCENT = "points", "percent"  # the second is of the chance of winning
_BEST, _GOOD = GRADES[0][1], GRADES[1][1]


def graded(moves: Sequence[hints.Entry]) -> list[dict[str, Any]]:
    """The `grade`, `loss` and `loss_unit` of each of a position's ranked moves.

    Losses are in points, unless the win is at stake: some move would be a fault by the percentage
    of a win that it gives up, and gives up fewer points than that.
    """
    to_play = hints.move_to_play(moves)
    points = [max(entry["cost"] - to_play["cost"], 0.0) for entry in moves]
    percents = [
        100 * max(to_play.get("win_chance", 0) - entry.get("win_chance", 0), 0.0) for entry in moves
    ]
    is_at_stake = any(
        percent > max(lost, _GOOD) for percent, lost in zip(percents, points, strict=True)
    )
    unit, losses = (PERCENT, percents) if is_at_stake else (POINTS, points)

    def grade(entry: hints.Entry, loss: float, lost_points: float) -> str:
        name = next((name for name, limit in GRADES if loss < limit), "blunder")
        if name not in FAULTS and entry["cost"] >= _GOOD and hints.is_for_the_win(entry, moves):
            return "for_the_win"
        return "good" if name == "best" and lost_points >= _BEST else name

    return [
        {"grade": grade(entry, loss, lost_points), "loss": loss, "loss_unit": unit}
        for entry, loss, lost_points in zip(moves, losses, points, strict=True)
    ]


def graded_hint(position: Position, against: Assumed = None) -> dict[str, Any]:
    """A hint in every language, with each move's grade."""
    found = hints.hint(position, None, against, LANGUAGES)
    for entry, grade in zip(found["moves"], graded(found["moves"]), strict=True):
        entry |= grade
    return found
