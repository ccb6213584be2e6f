"""Finds the widths of `graphs.levels` for one policy. Export uses `training.ladders`."""

import functools
import math

from yatzy_agents.aliases import released_names
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.scores import evaluate
from yatzy_agents.graphs.levels import Level
from yatzy_agents.graphs.policy import Policy
from yatzy_agents.players.levels import targets

__getattr__ = released_names(__name__)
_GAMES = 500
_CLOSE_ENOUGH = 0.5
_REFINEMENTS = 4
_OCTAVES = range(-20, 21, 2)  # preferences come in any unit, so search widths of 2**-20 to 2**20


def calibrate(policy: Policy) -> list[float]:
    """The four weaker levels' widths. It is 0 where the policy itself does not pass the target."""

    @functools.cache
    def mean(octave: float) -> float:
        level = Level(policy, 2.0**octave)
        return evaluate(level, _GAMES, first_game=deals.SELECTION).adjusted.mean

    def width(target: float) -> float:
        if mean(_OCTAVES[0]) <= target:
            return 0.0
        low, high = 0.0, 2.0
        while mean(low) <= target:
            low, high = low - _OCTAVES.step, low
        while mean(high) > target and high < _OCTAVES[-1]:
            low, high = high, high + _OCTAVES.step
        for _ in range(_REFINEMENTS):
            share = (mean(low) - target) / max(mean(low) - mean(high), _CLOSE_ENOUGH)
            middle = math.log2(2**low + min(share, 1) * (2**high - 2**low))
            if abs(mean(middle) - target) < _CLOSE_ENOUGH:
                break
            low, high = (middle, high) if mean(middle) > target else (low, middle)
        return 2**middle

    return [width(target) for target in targets(policy.rules).values()]
