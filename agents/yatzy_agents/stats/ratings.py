"""Elo ratings from shares of wins."""

import math

import numpy as np

ELO_PER_LOGIT = 400 / math.log(10)
_RESAMPLES = 1000


def fit_elo(pairs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Bradley-Terry ratings [..., agent], averaging 0, for `pairs` [pair, 2] with these shares."""
    agents = np.eye(pairs.max() + 1)
    design = agents[pairs[:, 0]] - agents[pairs[:, 1]]
    logits = np.zeros((*shares.shape[:-1], len(agents)))
    for _ in range(40):  # Newton's method, in steps short enough not to overshoot
        expected = 1 / (1 + np.exp(-logits @ design.T))
        curvature = (design.T * (expected * (1 - expected))[..., None, :]) @ design
        step = np.linalg.solve(curvature + 1e-9 * agents, ((shares - expected) @ design)[..., None])
        logits += step[..., 0].clip(-1, 1)
        if np.abs(step).max() < 1e-6:
            break
    return (logits - logits.mean(-1, keepdims=True)) * ELO_PER_LOGIT


def rate(
    pairs: np.ndarray, shares: np.ndarray, errors: np.ndarray, games: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The ratings [agent], and their 95% intervals [agent, 2], which come from redrawing each
    pair's share within its standard error."""
    # A clean sweep counts as half a game short of one, which keeps its rating finite.
    least = 0.5 / games
    errors = np.where(np.minimum(shares, 1 - shares) <= least, np.maximum(errors, least), errors)
    redrawn = np.random.default_rng(0).normal(shares, errors, (_RESAMPLES, len(shares)))
    elo, resampled = (fit_elo(pairs, x.clip(least, 1 - least)) for x in (shares, redrawn))
    return elo, np.quantile(resampled, [0.025, 0.975], axis=0).T
