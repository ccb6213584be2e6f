"""What the reviews by player and by strength both count."""

from collections import Counter
from typing import Any

from yatzy_agents.players.strengths import Level
from yatzy_agents.stats.intervals import Mean, count_interval

BAND = 10  # points of strength that share a row


def band_of(strength: Level) -> Level:
    """A level stands alone. Matching gives hundreds of strengths, so those are put in bands."""
    return strength if isinstance(strength, str) else strength // BAND * BAND


class Span:
    """The strengths that were met in one band."""

    def __init__(self) -> None:
        self.ends: list[Any] = []

    def add(self, strength: Level) -> None:
        self.ends = [min([strength, *self.ends]), max([strength, *self.ends])]

    def __str__(self) -> str:
        texts = (end if isinstance(end, str) else f"{end:g}" for end in self.ends)
        return " to ".join(dict.fromkeys(texts))


class Outcomes(Counter[int]):
    """Counts of 1 for a win, 0 for a draw and -1 for a loss."""

    def share(self, key: str) -> dict[str, Any]:
        """Of wins, with its interval. A draw counts half."""
        won, count = self[1] + self[0] / 2, self.total()
        interval = list(count_interval(won, count)) if count else None
        return {key: won / count if count else None, f"{key}_ci95": interval}

    def to_dict(self) -> dict[str, Any]:
        return {"wins": self[1], "draws": self[0], "losses": self[-1]} | self.share("win_share")


def estimated(key: str, mean: Mean) -> dict[str, Any]:
    interval = list(mean.ci95) if mean.count > 1 else None
    return {key: mean.mean if mean.count else None, f"{key}_ci95": interval}
