"""Brings the settings that runs, checkpoints and sweeps stored up to date.

In `yatzy-run` 1, `yatzy-sweep` 1 and `yatzy-checkpoint` 1 and 2, `ppo` meant today's `sb3-ppo`.
Every learner had Adam, a linear schedule and no late starts.
"""

from collections.abc import Mapping
from typing import Any

#: Stored settings are complete, so these keys show which of our configs a learner's builds on.
_OF_EPISODES, _OF_TURNS = {"opponent", "reward_scale"}, {"uppers", "leads"}


def is_renamed(learner: str, named: str) -> bool:
    """Whether `named` is what version 1 called this learner."""
    return (learner, named) == ("sb3-ppo", "ppo")


def as_they_ran(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The same run in today's words. Settings that are up to date stay as they are."""
    migrated = dict(settings)
    if isinstance(entrants := settings.get("entrants"), dict):
        migrated["entrants"] = {
            name: as_they_ran(each) if isinstance(each, dict) else each
            for name, each in entrants.items()
        }
    if settings.get("learner", "ppo") == "ppo" and "repeats" not in settings:
        migrated["learner"] = "sb3-ppo"
    added: dict[str, Any] = {}
    if settings.keys() >= _OF_EPISODES or ("box_noise" in settings and settings.keys() & _OF_TURNS):
        added = {"optimizer": "adam", "schedule": "linear"}
    if settings.keys() >= _OF_EPISODES:
        added["late_starts"] = 0.0
    return migrated | {key: value for key, value in added.items() if key not in settings}
