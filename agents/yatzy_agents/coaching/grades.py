"""Grades a position's moves by the points or the chance of winning that they lose."""

from collections.abc import Iterable, Sequence
from typing import Any

from yatzy_agents.coaching import hints
from yatzy_agents.coaching.against import Assumed
from yatzy_agents.languages import Language
from yatzy_env import Position

#: The grade of a move that loses less than so much. One that loses more is a blunder. The limits
#: are 0.01, 0.5, 2 and 5 for a loss that is shown with two decimals. Late in a game many moves lose
#: exactly 2 or 5, and rounding would otherwise decide their grades.
GRADES = (("best", 0.005), ("good", 0.495), ("inaccuracy", 1.995), ("mistake", 4.995))
FAULTS = ("inaccuracy", "mistake", "blunder")
#: The tutor warns of these.
SERIOUS = FAULTS[1:]
POINTS, PERCENT = "points", "percent"  # the second is of the chance of winning
_GOOD = dict(GRADES)["good"]


def graded(moves: Sequence[hints.Entry]) -> list[dict[str, Any]]:
    """The `grade`, `loss` and `loss_unit` of each of a position's ranked moves.

    A move's loss is the larger of the points that it wastes, and the percentage of a win that it
    gives up against the move to play.
    """
    to_play = hints.move_to_play(moves)

    def grade(entry: hints.Entry) -> dict[str, Any]:
        points = hints.wasted(entry, moves)
        percent = 100 * (to_play.get("win_chance", 0) - entry.get("win_chance", 0))
        loss, unit = (percent, PERCENT) if percent > points else (points, POINTS)
        name = next((name for name, limit in GRADES if loss < limit), "blunder")
        if name not in FAULTS and entry["cost"] >= _GOOD:
            name = "for_the_win"
        return {"grade": name, "loss": loss, "loss_unit": unit}

    return [grade(entry) for entry in moves]


def graded_hint(
    position: Position, against: Assumed = None, languages: Iterable[str | Language] = ()
) -> dict[str, Any]:
    """A hint with each move's grade."""
    found = hints.hint(position, None, against, languages)
    for entry, grade in zip(found["moves"], graded(found["moves"]), strict=True):
        entry |= grade
    return found
