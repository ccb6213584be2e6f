"""Tests of whether random draws follow their stated chances. `docs/formulas.md` has the formulas.

Each gives the logarithm of an e-value: a mixture of likelihood ratios. With fair draws an e-value
passes 1 / p with a chance of at most p, however many draws there are and whenever they stop.
"""

import math
from collections.abc import Sequence

import numpy as np

_CONCENTRATIONS = (2, 30, 500)  # of the priors, for a gross bias, a clear one and a slight one
_TILTS = np.outer([-1, 1], 0.025 * 2.0 ** np.arange(7)).ravel()


def log_mean(logs: Sequence[float] | np.ndarray) -> float:
    """The mean of e-values is one too."""
    return float(np.logaddexp.reduce(logs) - math.log(len(logs)))


def against_uniform(counts: Sequence[int]) -> float:
    """For the counts of outcomes that should be equally likely."""
    kinds, total = len(counts), sum(counts)
    return total * math.log(kinds) + log_mean(
        [
            math.lgamma(kinds * weight)
            - math.lgamma(kinds * weight + total)
            + sum(math.lgamma(weight + count) - math.lgamma(weight) for count in counts)
            for weight in _CONCENTRATIONS
        ]
    )


def tilt_ratios(chances: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """[situation, outcome, tilt]: the logarithms of likelihood ratios, for draws that favour
    outcomes with high `scores`, or with low ones. Sum them over the draws, and take `log_mean`.
    The scores are [outcome], or [situation, outcome]."""
    tilted = scores[..., None] * _TILTS
    return tilted - np.log(chances[:, None] @ np.exp(tilted))


def p_value(log_e: float, tests: int = 1) -> float:
    """With Bonferroni's allowance for so many `tests`."""
    return math.exp(min(math.log(tests) - log_e, 0))
