"""What the settings `optimizer` and `schedule` stand for.

A user's learner may declare either with values of its own. Those get Adam, and a linear fall.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from pytorch_optimizer import SOAP

from yatzy_agents.learners.settings import OptimizerConfig

CRITIC_RATE = 3e-3  # of a new critic, beside a trained policy
_WARM_UP_STEPS, _MOST_WARM_UP = 100_000, 0.25  # with `init`; the second as a share of the run


def make_optimizer(
    config: Any,
    weights: Iterable[Any],
    bases_every: int = 10,
    momentum: float = 0.9,
    **of_adam: Any,
) -> torch.optim.Optimizer:
    """SOAP (Vyas and others, 2024) is Adam in the eigenbases of each matrix's gradients. It works
    those out anew after `bases_every` steps."""
    if config.optimizer != "soap":
        return torch.optim.Adam(weights, config.learning_rate, **of_adam)
    return SOAP(
        list(weights),
        config.learning_rate,
        betas=(momentum, 0.95),
        weight_decay=0.0,
        precondition_frequency=bases_every,
        max_precondition_dim=256,  # a longer side of a matrix keeps its own basis
    )


def _asked(config: Any, key: str) -> Any:
    """A setting's value if it is our setting, and not one that a user's learner declares."""
    is_ours = isinstance(config, OptimizerConfig) and (
        type(config).model_fields[key].annotation == OptimizerConfig.model_fields[key].annotation
    )
    return getattr(config, key) if is_ours else None


def is_as_set(optimizer: torch.optim.Optimizer, config: Any) -> bool:
    return _asked(config, "optimizer") != "soap" or isinstance(optimizer, SOAP)


class Schedule:
    """A run's learning rates. They depend on the steps alone, so they survive a resume."""

    def __init__(self, config: Any) -> None:
        self._config, self._is_used = config, False

    @property
    def is_ignored(self) -> bool:
        """Whether the config asks for a schedule, and the learner has yet to ask for a rate."""
        return _asked(self._config, "schedule") in ("cosine", "constant") and not self._is_used

    def rate(self, steps: int, start: float | None = None) -> float:
        """It falls from `start`, which is by default the `learning_rate`."""
        config, self._is_used = self._config, True
        start = config.learning_rate if start is None else start
        fall = min(steps / config.steps, 1)
        if config.schedule == "cosine":
            fall = (1 - math.cos(math.pi * fall)) / 2
        return start if config.schedule == "constant" else start - start * fall

    def with_critic_first(self, steps: int) -> tuple[float, float]:
        """The rates of a policy that begins with `init`, and of its critic.

        The critic may be untrained, or trained on other rewards, and its errors would wipe out the
        policy. So it learns at a new network's rate, and at first alone.
        """
        is_early = steps <= min(_WARM_UP_STEPS, _MOST_WARM_UP * self._config.steps)
        return 0.0 if is_early else self.rate(steps), self.rate(steps, CRITIC_RATE)
