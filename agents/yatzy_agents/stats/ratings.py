"""Elo ratings from shares of wins."""

import math

import numpy as np

from yatzy_agents.stats.intervals import Z95
from yatzy_env.errors import YatzyError

ELO_PER_LOGIT = 400 / math.log(10)
_RESAMPLES, _SHARES_AT_ONCE = 1000, 100_000
_RAREST_WIN = 1e-5  # no redrawn share is nearer to 0 or 1, which keeps the intervals finite


def groups(pairs: np.ndarray) -> list[list[int]]:
    """The agents that `pairs` [pair, 2] connect, directly or through others."""
    group = np.arange(pairs.max() + 1)
    for first, second in pairs:
        group[group == group[second]] = group[first]
    return sorted(np.flatnonzero(group == each).tolist() for each in set(group))


def fit_elo(pairs: np.ndarray, shares: np.ndarray, anchor: int | None = None) -> np.ndarray:
    """Bradley-Terry ratings [..., agent], for `pairs` [pair, 2] with these shares."""
    if len(apart := groups(pairs)) > 1:
        raise YatzyError(
            f"no duel connects the agents {apart[0]} with {apart[1]}: add one, or rate them apart"
        )
    agents, (first, second) = np.eye(pairs.max() + 1), pairs.T
    design, n = agents[first] - agents[second], len(agents)
    batch = shares.reshape(-1, len(pairs))
    cells = (np.arange(len(batch))[:, None] * n * n + first * n + second).ravel()
    logits = np.zeros((len(batch), n))
    for _ in range(60):  # Newton's method, in steps short enough not to overshoot
        expected = 1 / (1 + np.exp(logits[:, second] - logits[:, first]))
        links = np.bincount(cells, (expected * (1 - expected)).ravel(), len(batch) * n * n)
        links = links.reshape(-1, n, n) + links.reshape(-1, n, n).mT
        curvature = agents * (links.sum(2, keepdims=True) + 1e-12) - links + 1 / n
        step = np.linalg.solve(curvature, ((batch - expected) @ design)[..., None])[..., 0]
        logits += step / np.abs(step).max(1, keepdims=True).clip(min=1)
        if np.abs(step).max() < 1e-6:
            break
    centred = logits - (logits.mean(1, keepdims=True) if anchor is None else logits[:, [anchor]])
    return centred.reshape(*shares.shape[:-1], n) * ELO_PER_LOGIT


def rate(
    pairs: np.ndarray,
    shares: np.ndarray,
    intervals: np.ndarray,
    games: np.ndarray,
    anchor: int | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The ratings [agent], and their 95% intervals [agent, 2], which come from redrawing each
    pair's share as its own interval [pair, 2] allows. They average 0, or the `anchor` has 0."""
    # A clean sweep counts as half a game short of one, which keeps its rating finite.
    elo = fit_elo(pairs, shares.clip(0.5 / games, 1 - 0.5 / games), anchor)
    ends = [elo, *_redrawn(pairs, shares, intervals, anchor)]
    # A share whose interval reaches 0 or 1 may be nearer to that than any redraw, by any number of
    # Elo. So the interval also holds the ratings if all such shares were as lopsided as can be.
    if (reaches := (intervals <= 0) | (intervals >= 1)).any():
        is_open = reaches.sum(1) > 0
        sweeps = np.where(is_open, np.where(reaches.all(1), shares.round(), reaches[:, 1]), shares)
        ends += _redrawn(
            pairs, sweeps, np.where(is_open[:, None], sweeps[:, None], intervals), anchor
        )
    return elo, np.column_stack([np.min(ends, 0), np.max(ends, 0)])


def _redrawn(
    pairs: np.ndarray, shares: np.ndarray, intervals: np.ndarray, anchor: int | None
) -> list[np.ndarray]:
    """Each agent's lowest and highest rating in the middle 95% of redraws."""
    below, above = np.abs(intervals.T - shares) / Z95
    generator, resampled = np.random.default_rng(0), []
    for part in np.array_split(range(_RESAMPLES), _RESAMPLES * len(pairs) // _SHARES_AT_ONCE + 1):
        noise = generator.standard_normal((len(part), len(shares)))
        redrawn = shares + noise * np.where(noise < 0, below, above)
        resampled.append(fit_elo(pairs, redrawn.clip(_RAREST_WIN, 1 - _RAREST_WIN), anchor))
    return list(np.quantile(np.concatenate(resampled), [0.025, 0.975], axis=0))
