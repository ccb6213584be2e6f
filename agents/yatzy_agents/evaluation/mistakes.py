"""A measure's costliest decisions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yatzy_env import Position
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules

COSTLIEST, _MOST = 5, 10_000
_NO_COST = 1e-9


@dataclass(frozen=True, order=True)
class Mistake:
    cost: float
    row: tuple[int, ...]
    played: int
    better: int
    rules: Rules = field(default=DEFAULT, compare=False)

    def __repr__(self) -> str:
        position = Position.from_row(self.row, self.rules)
        played, better = map(position.move, (self.played, self.better))
        return f"<Mistake: {played}, not {better}, costs {self.cost:.3g} in {position!r}>"

    def to_dict(self) -> dict[str, Any]:
        position = Position.from_row(self.row, self.rules)
        moves = {"played": position.move(self.played), "better": position.move(self.better)}
        return {"cost": self.cost, "position": position.to_dict()} | {
            key: move.to_dict() for key, move in moves.items()
        }


def check_count(count: int) -> None:
    if not isinstance(count, int) or not 0 <= count <= _MOST:
        raise YatzyError(f"costliest is a number from 0 to {_MOST:,}, not {shown(count)}")


def costliest_of(mistakes: list[Mistake], count: int) -> list[Mistake]:
    """The same mistake in several games counts once."""
    return sorted(set(mistakes), reverse=True)[:count]


def mistakes_in(
    rows: np.ndarray, values: np.ndarray, actions: np.ndarray, rules: Rules, count: int
) -> tuple[np.ndarray, list[Mistake]]:
    """Each action's cost by `values` [n, actions], and the costliest that differ."""
    best, each = values.argmax(1), np.arange(len(rows))
    costs, found = values[each, best] - values[each, actions], set[Mistake]()
    for i in np.argsort(-costs):
        if len(found) >= count or costs[i] <= _NO_COST:
            break
        row = tuple(rows[i].tolist())
        found.add(Mistake(float(costs[i]), row, int(actions[i]), int(best[i]), rules))
    return costs, list(found)
