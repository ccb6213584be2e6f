"""The default rules' states and outcomes, under the names that they had before rules were a value.

Only `aliases.py` leads here. New code asks `space_of(rules)`.
"""

import functools

import numpy as np

from yatzy_agents.exact.states import pack, space_of, unpack
from yatzy_env.default_sizes import YATZY, as_kernel

_SPACE = space_of()
N_UPPERS, N_FILLED, N_STATES = _SPACE.n_uppers, _SPACE.n_filled, _SPACE.n_states
OUTCOME, N_OUTCOMES, steps = _SPACE.outcome_of, len(_SPACE.outcomes), _SPACE.steps
OUTCOME_FACE, OUTCOME_BOX, OUTCOME_UPPER = (
    _SPACE.outcomes[key] for key in ("face", "box", "upper")
)
OUTCOME_POINTS = _SPACE.outcomes["points"].T
OUTCOME_ARMS = ((OUTCOME_BOX == YATZY) & (OUTCOME_FACE > 0)).astype("uint8")
state_of, parts_of = (as_kernel(functools.partial(each, _SPACE.rules)) for each in (pack, unpack))
reachable, by_round = (functools.partial(getattr, _SPACE, key) for key in ("reachable", "by_round"))


def after(state: int, outcome: int) -> tuple[int, int]:
    gains, nexts = steps(np.array([state]))
    return int(gains[0, outcome]), int(nexts[0, outcome])
