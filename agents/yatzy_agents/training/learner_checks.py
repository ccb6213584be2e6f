"""Checks a new learner, to refuse at once what would fail late or in silence."""

import copy
from typing import Any

import torch

from yatzy_agents.exporting.onnx_file import to_onnx
from yatzy_agents.graphs.ladder import LadderGraph
from yatzy_agents.graphs.policy import Policy
from yatzy_agents.learners.learner import Learner
from yatzy_agents.learners.optimizers import is_as_set
from yatzy_agents.players.strengths import RUNGS, Ladder
from yatzy_agents.training import checkpoints
from yatzy_env import Games
from yatzy_env.errors import YatzyError, shown

_PARTS: dict[str, type] = {
    "policy": Policy,
    "network": torch.nn.Module,
    "optimizer": torch.optim.Optimizer,
    "games": Games,
}


def check_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, NotImplementedError, ImportError):
        raise YatzyError(f"torch cannot use the device {device!r} here: set device=cpu") from None


def check_parts(learner: Learner) -> None:
    config, named = learner.config, f"the learner {learner.config.learner}"
    for name, kind in _PARTS.items():
        if not isinstance(getattr(learner, name, None), kind):
            raise YatzyError(
                f"{named} must set `{name}` to a {kind.__name__}; "
                "yatzy_agents.from_torch makes a Policy of a torch module"
            )
    if learner.policy.rules != learner.rules or learner.games.rules != learner.rules:
        raise YatzyError(
            f"{named} ignores `rules`: pass rules=config.rules to its policy and games"
        )
    if config.start_card and learner.games.start_card != config.start_card:
        raise YatzyError(f"{named} ignores `start_card`: pass it to its games")
    if not is_as_set(learner.optimizer, config):
        raise YatzyError(
            f"{named} ignores `optimizer`: make its own with self.make_optimizer(weights)"
        )
    optimized = {id(each) for group in learner.optimizer.param_groups for each in group["params"]}
    policy, network = (
        set(map(id, each.parameters())) for each in (learner.policy, learner.network)
    )
    if not policy & network:
        raise YatzyError(
            f"{named} would never change its policy: put `self.policy` in `self.network`, and "
            "optimize that, since from_torch holds a copy of its module"
        )
    if optimized - network:
        raise YatzyError(
            f"{named} optimizes weights that no checkpoint would hold: put all that learns in "
            "`self.network`, such as torch.nn.ModuleList([self.policy, self.critic])"
        )
    for module in learner.network.modules():
        _check_registered(module)
    checkpoints.to_plain(learner.state_dict())


def _check_registered(module: torch.nn.Module) -> None:
    known = set(map(id, module.modules()))
    for name, held in vars(module).items():
        if not isinstance(held, dict | list | tuple):
            continue
        parts = held.values() if isinstance(held, dict) else held
        layers = [each for each in parts if isinstance(each, torch.nn.Module)]
        if any(id(each) not in known and list(each.parameters()) for each in layers):
            raise YatzyError(
                f"torch neither trains nor saves the layers in {type(module).__name__}.{name}: "
                "hold them in a torch.nn.ModuleList or ModuleDict"
            )


def check_export(policy: Policy) -> None:
    width, odds = RUNGS[-1]
    to_onnx(LadderGraph(copy.deepcopy(policy).cpu(), Ladder([0], [width], [list(odds)], 0, "")))


def checked_figures(learner: Learner, figures: Any, steps_before: int) -> dict[str, float]:
    """What `advance` returned, as floats."""
    advance = f"advance() of the learner {learner.config.learner}"
    if learner.steps <= steps_before:
        raise YatzyError(f"{advance} must add to self.steps, or the run would never end")
    if learner._rate_schedule.is_ignored:
        raise YatzyError(f"{advance} ignores `schedule`: take its rate from self.scheduled_rate()")
    try:
        return {name: float(torch.as_tensor(each).detach()) for name, each in figures.items()}
    except (AttributeError, TypeError, ValueError, RuntimeError):
        raise YatzyError(
            f'{advance} must return figures like {{"train/loss": 0.5}}, not {shown(figures)}'
        ) from None
