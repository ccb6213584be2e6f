"""What the training loop needs of a learner."""

import random
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from yatzy_agents.graphs.policy import Policy
from yatzy_agents.learners.optimizers import Schedule, make_optimizer
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_env import Games, Rules

SCORE_NAMES = {"total": "score", "upper_bonus": "upper_bonus_rate", "yatzy": "yatzy_rate"}


def seed_generators(seed: int) -> None:
    torch.manual_seed(seed)
    np.random.seed(seed)
    random.seed(seed)


def generator_states(device: str = "cpu") -> dict[str, Any]:
    """Those of the global generators. Each kind of device has one of its own."""
    states: dict[str, Any] = {"python_random": random.getstate()}
    states |= {"numpy_random": np.random.get_state(False), "torch_random": torch.get_rng_state()}
    if (kind := torch.device(device).type) != "cpu":
        states[f"{kind}_random"] = torch.get_device_module(kind).get_rng_state(device)
    return states


def set_generator_states(states: Mapping[str, Any], device: str = "cpu") -> None:
    random.setstate(states["python_random"])
    np.random.set_state(states["numpy_random"])
    torch.set_rng_state(states["torch_random"])
    if f"{(kind := torch.device(device).type)}_random" in states:
        torch.get_device_module(kind).set_rng_state(states[f"{kind}_random"], device)


class Learner:
    """A training method that plays its games in its own way.

    A subclass sets the attributes below, and implements `make_policy` and `advance`.

    It may draw from the global generators: a run gives it its own, and stores them. Any other
    state goes in `state_dict`.
    """

    Config: Any = LearnerConfig  # subclass it to declare more settings, and defaults
    given: str = "not stated"  # what it may know, such as the dice odds or the solver
    policy: Policy
    network: torch.nn.Module  # all that learns: the policy, and any critic or target
    optimizer: torch.optim.Optimizer
    games: Games
    #: The attributes that `state_dict` covers, or that have no effect. A subclass adds its own.
    saved_parts: tuple[str, ...] = ("config", "steps", "_finished", "_rate_schedule")

    def __init__(self, config: LearnerConfig) -> None:
        self.config: Any = config
        self.rules, self.steps = Rules.named(config.rules), 0
        self._finished: dict[str, list[float]] = defaultdict(list)
        self._rate_schedule = Schedule(config)
        seed_generators(config.seed)

    @staticmethod
    def make_policy(config: Any) -> Policy:
        """An untrained policy, into which a checkpoint's weights fit."""
        raise NotImplementedError

    def advance(self) -> dict[str, float]:
        """Learn for a fraction of a second, add to `steps`, and return figures to log."""
        raise NotImplementedError

    @staticmethod
    def facts(policy: Any, config: Any) -> dict[str, Any]:
        """What else the robot's metadata and the run's result should say of a trained policy."""
        return {}

    def start_from(self, policy: Mapping[str, Any], network: Mapping[str, Any] | None) -> None:
        """Take the weights of `init`: the policy's, and the whole network's where it has them."""
        if network is not None:
            self.network.load_state_dict(network)
        self.policy.load_state_dict(policy)

    def between(self, start: float, end: float) -> float:
        """A linear schedule. It depends on the steps alone, so it survives a resume."""
        return start + (end - start) * min(self.steps / self.config.steps, 1)

    def make_optimizer(self, weights: Any) -> torch.optim.Optimizer:
        """The one that the setting `optimizer` names."""
        return make_optimizer(self.config, weights)

    def scheduled_rate(self) -> float:
        """The learning rate now, by the settings `learning_rate` and `schedule`."""
        return self._rate_schedule.rate(self.steps)

    def count(self, name: str, values: Any) -> None:
        """Add to a mean over finished games, which is logged as `games/NAME`."""
        self._finished[name] += np.atleast_1d(values).tolist()

    def count_finished(self, summary: dict[str, Any]) -> None:
        for key, name in SCORE_NAMES.items():
            self.count(name, summary[key])

    def take_scores(self, least: int = 1) -> dict[str, float]:
        """The true score and bonus rates of the training games that ended since the last call.
        A mean of fewer than `least` games waits for more."""
        ready = [name for name, values in self._finished.items() if len(values) >= least]
        return {f"games/{name}": float(np.mean(self._finished.pop(name))) for name in ready}

    def arrays(self) -> dict[str, np.ndarray]:
        """The arrays that change in place as it learns, apart from its games."""
        return {}

    def state_dict(self) -> dict[str, Any]:
        """All that an exact resume needs, as tensors and plain values."""
        return generator_states(self.config.device) | {
            "steps": self.steps,
            "network": self.network.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "games": {name: _stored(array) for name, array in self.games.saved().items()},
            "arrays": {name: _stored(array) for name, array in self.arrays().items()},
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])
        self.games.restore({name: part.numpy() for name, part in state["games"].items()})
        for name, array in self.arrays().items():
            _restore(array, state["arrays"][name])
        set_generator_states(state, self.config.device)


def _stored(array: np.ndarray) -> Any:
    """Records go field by field, so that a checkpoint does not depend on their layout."""
    if array.dtype.names:
        return {name: _stored(array[name]) for name in array.dtype.names}
    is_small = array.dtype.kind == "i" and np.abs(array).max(initial=0) < 128
    return torch.from_numpy(array.astype(np.int8 if is_small else array.dtype))


def _restore(array: np.ndarray, stored: Any) -> None:
    for name in array.dtype.names or ():
        _restore(array[name], stored[name])
    if not array.dtype.names:
        array[...] = stored.numpy()
