"""Tries a config briefly: before its run begins, and before a resume that might not be exact."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import torch

from yatzy_agents.bots.user_code import blaming_users_code
from yatzy_agents.learners.settings import SELF, LearnerConfig
from yatzy_agents.training import checking
from yatzy_agents.training.building import with_user_state, within_memory
from yatzy_agents.training.config import CONFIGS
from yatzy_agents.training.runs import Run
from yatzy_agents.training.torch_setup import OwnGenerators, tuned_torch
from yatzy_env.errors import YatzyError

_CURE = (
    "keep such state in plain values, arrays or tensors, or in an object with state_dict() and "
    "load_state_dict()"
)
_TRIAL_DIFFERED = "a trial resume gave other weights, so your code has state that was not saved"


def try_out(config: LearnerConfig) -> list[str]:
    """Refuse now what would fail later. Returns what else its user should know."""
    is_users, unsaved = config.learner not in CONFIGS, []
    with _apart(config), with_user_state(config, is_new=True) as (learner, state):
        if is_users or getattr(config, "network", None):
            checking.check_export(learner.policy)
        if _learns_with_users_code(config):
            learner.advance()
            unsaved = state.saved()["unsaved"]
    if cause := _why_inexact(config, unsaved, has_user_state=True):
        return [f"this run cannot be resumed: {cause}; {_CURE}"]
    return []


def check_resumable(run: Run, config: LearnerConfig, checkpoint: dict[str, Any]) -> None:
    """Refuse a resume that would go on to other weights than those of an unbroken run."""
    if not 0 < checkpoint["learner"]["steps"] < config.steps:
        return
    saved = checkpoint.get("user_state")
    if cause := _why_inexact(config, saved["unsaved"] if saved else [], saved is not None):
        raise YatzyError(
            f"{run.folder} cannot be resumed: {cause}. Train anew, with --set init={run.folder} "
            f"to start from its best policy, and {_CURE}"
        )


def _learns_with_users_code(config: LearnerConfig) -> bool:
    return config.learner not in CONFIGS or any(
        getattr(config, key, None) for key in ("network", "reward")
    )


def _why_inexact(config: LearnerConfig, unsaved: list[str], has_user_state: bool) -> str | None:
    if unsaved:
        return f"no checkpoint can hold {', '.join(unsaved[:3])}"
    # On another device even two unbroken runs may differ.
    if _learns_with_users_code(config) and config.device == "cpu":
        with _apart(config):
            if not _resumes_exactly(_with_our_opponents(config), has_user_state):
                return _TRIAL_DIFFERED
    return None


def _with_our_opponents(config: LearnerConfig) -> LearnerConfig:
    """An opponent may be a program whose moves nothing here decides."""
    if not getattr(config, "opponent", None):
        return config
    pool = [each if each == SELF else "random" for each in config.opponents]  # type: ignore[attr-defined]
    return config.model_copy(update={"opponent": pool})


def _resumes_exactly(config: LearnerConfig, has_user_state: bool) -> bool:
    """Whether a second learner that is given the first one's state then learns the same."""
    with with_user_state(config, is_new=False) as (learner, state):
        learner.advance()
        saved, of_user = copy.deepcopy(learner.state_dict()), state.saved()
        if learner.steps >= config.steps:
            return True
        learner.advance()
        expected = [weight.detach().clone() for weight in learner.network.parameters()]
    with with_user_state(config, is_new=False) as (twin, state):
        if has_user_state:
            state.load(of_user)
        twin.load_state_dict(saved)
        twin.advance()
        pairs = zip(expected, twin.network.parameters(), strict=True)
        return all(torch.allclose(*pair, rtol=0, atol=0, equal_nan=True) for pair in pairs)


@contextlib.contextmanager
def _apart(config: LearnerConfig) -> Iterator[None]:
    """Leaves the caller's generators alone, and a NaN to the run itself."""
    with (
        OwnGenerators(),
        tuned_torch(config.threads),
        blaming_users_code(),
        within_memory(),
        contextlib.suppress(FloatingPointError),
    ):
        yield
