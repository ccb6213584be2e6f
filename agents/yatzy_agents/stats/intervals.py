"""Means with 95% intervals, gathered in constant memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Z95 = 1.959963984540054
_SERIES_FROM = 7  # degrees of freedom
#: Beyond so many, the allowance for unseen outcomes fades, or it would outweigh all that is seen.
_GUARDED_TRIALS = 1500


def student_t95(freedom: float) -> float:
    """The two-sided 95% point of Student's t, within 0.1%.

    For few degrees of freedom it sums the density over the angle whose tangent t is proportional
    to. For more, it takes the Cornish-Fisher series.
    """
    if freedom < _SERIES_FROM:
        angles = np.linspace(0, math.pi / 2, 4001)
        mass = np.append(0, (np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)).cumsum())
        return math.sqrt(freedom) * math.tan(np.interp(0.95 * mass[-1], mass, angles))
    z = Z95
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def with_interval(value: float, ci95: Sequence[float] | None, style: str = ".2f") -> str:
    return f"{value:{style}}" + (f" ({ci95[0]:{style}} to {ci95[1]:{style}})" if ci95 else "")


@dataclass
class Mean:
    """A running mean of independent samples."""

    count: int = 0
    mean: float = 0.0
    _squares: float = 0.0

    def add(self, samples: np.ndarray) -> "Mean":
        """Add an array of samples, and return this mean."""
        batch_mean, total = float(np.mean(samples)), self.count + len(samples)
        shift = batch_mean - self.mean
        self._squares += float(np.var(samples)) * len(samples)
        self._squares += shift**2 * self.count * len(samples) / total
        self.mean += shift * len(samples) / total
        self.count = total
        return self

    @property
    def variance(self) -> float:
        return self._squares / (self.count - 1)

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return math.sqrt(self.variance / self.count)

    @property
    def ci95(self) -> tuple[float, float]:
        """The two ends of the 95% interval."""
        half = student_t95(self.count - 1) * self.error
        return self.mean - half, self.mean + half

    def __format__(self, style: str) -> str:
        """As in "254.3 (254.1 to 254.5)", with each figure in that style."""
        return with_interval(self.mean, self.ci95 if self.count > 1 else None, style or ".5g")

    def __repr__(self) -> str:
        return f"<Mean of {self.count:,} samples: {self}>"


@dataclass(repr=False)
class GuardedMean(Mean):
    """A mean whose interval also allows for outcomes that are too rare to be in the sample.

    Student's interval trusts the variance that it sees, so it fails on an agent that throws one
    game in a hundred. This is a score interval, as Wilson's is: the further a true mean would lie
    from the sample's, the more variance the rare outcomes that moved it there would bring.
    """

    lowest: float = 0.0  # that the true mean can be
    highest: float = 1.0
    reach: float = math.inf  # how far from the mean a rare outcome is taken to lie, at most
    trials: int = 1  # that each sample is the mean of
    is_exact: bool = False  # whether a sample with no variance is known to be the whole truth
    _unclipped: float = 0.0

    def add(self, samples: np.ndarray) -> Mean:
        """With the luck taken out, samples may average beyond what the true mean can be. So `mean`
        is clipped, while the sum goes on from all that was seen."""
        self.mean = self._unclipped
        self._unclipped = super().add(samples).mean
        self.mean = float(np.clip(self._unclipped, self.lowest, self.highest))
        return self

    @property
    def ci95(self) -> tuple[float, float]:
        seen, count = student_t95(self.count - 1) * self.error, self.count * self.trials
        if self.is_exact and seen < 1e-6:
            return self.mean, self.mean
        unseen = Z95**2 / (count + Z95**2) * min(1, _GUARDED_TRIALS / count)
        below, above = (
            (shift := min(room, self.reach) * unseen / 2) + math.hypot(seen, shift)
            for room in (self.mean - self.lowest, self.highest - self.mean)
        )
        return max(self.mean - below, self.lowest), min(self.mean + above, self.highest)


class Share(GuardedMean):
    """A share of wins. A clean sweep shows no variance, so only its count of samples tells."""

    @property
    def ci95(self) -> tuple[float, float]:
        return share_interval(self.mean, self.count) if self._unclipped in (0, 1) else super().ci95


def difference_interval(first: Sequence[float], second: Sequence[float]) -> list[float] | None:
    """Welch's 95% interval for one mean less another. Each needs two samples or more."""
    one, other = (Mean().add(np.array(samples)) for samples in (first, second))
    if min(one.count, other.count) < 2:
        return None
    variance, half = one.error**2 + other.error**2, 0.0
    if variance:
        freedom = 1 / sum(
            (each.error**2 / variance) ** 2 / (each.count - 1) for each in (one, other)
        )
        half = student_t95(freedom) * math.sqrt(variance)
    return [one.mean - other.mean - half, one.mean - other.mean + half]


def independent_difference(
    first: float, first_ci95: Sequence[float], second: float, second_ci95: Sequence[float]
) -> list[float]:
    """The 95% interval for one figure less another, from theirs, by Newcombe's square and add."""
    below = math.hypot(first - first_ci95[0], second_ci95[1] - second)
    above = math.hypot(first_ci95[1] - first, second - second_ci95[0])
    return [first - second - below, first - second + above]


def share_interval(share: float, count: float) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sound for shares near 0 and 1."""
    weight = Z95**2 / count
    middle = (share + weight / 2) / (1 + weight)
    half = math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
    return min(max(middle - half, 0.0), share), max(min(middle + half, 1.0), share)


def count_interval(hits: float, count: int) -> tuple[float, float]:
    """Wilson's interval with a continuity correction, without which a few hits cover too little."""
    low = share_interval((hits - 0.5) / count, count)[0] if hits else 0.0
    return low, share_interval((hits + 0.5) / count, count)[1] if hits < count else 1.0
