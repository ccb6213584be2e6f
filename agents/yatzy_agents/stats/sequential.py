"""Stops a duel once its answer is known."""

import math
from dataclasses import dataclass

from yatzy_agents.stats.intervals import Mean
from yatzy_env.errors import YatzyError

#: Deals between looks. The first look needs this many for a sound estimate of the variance.
DEALS_PER_LOOK = 100


@dataclass(frozen=True)
class SequentialTest:
    """Wald's test between a win share of 0.5 + margin and one of 0.5 - margin.

    If the true share is at least `margin` from even, it names the wrong agent in at most
    `error_rate` of duels. Closer than that, it may name either.

    The variance that it has seen may lack rare lost games. Enough of those to turn the verdict
    would move the share by twice the margin, each by half a deal, so it adds their variance.
    """

    margin: float = 0.005
    error_rate: float = 0.05

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < 0.5:
                raise YatzyError(f"{name} must be above 0 and below 0.5, not {value}")

    def stronger(self, shares: Mean) -> int | None:
        """0 for the first agent, 1 for the second, or None to go on."""
        if shares.count < DEALS_PER_LOOK:
            return None
        evidence = 2 * self.margin * shares.count * (shares.mean - 0.5)
        needed = (shares.variance + self.margin) * math.log((1 - self.error_rate) / self.error_rate)
        return None if abs(evidence) <= needed + 1e-9 else int(evidence < 0)
