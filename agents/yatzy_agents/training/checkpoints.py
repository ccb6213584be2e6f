"""Checkpoints hold tensors and plain values only, so loading one runs no code."""

from pathlib import Path
from typing import Any

import torch

from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic, check_version

FORMAT, VERSION = "yatzy-checkpoint", 2


def save(path: Path, **entries: Any) -> None:
    with atomic(path) as file:
        torch.save({"format": FORMAT, "version": VERSION, **entries}, file)


def load(path: Path) -> dict[str, Any]:
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # damage surfaces as errors of zip, pickle, torch or the system
        raise YatzyError(
            f"the checkpoint {path} is missing or damaged: restore it from a copy, or train anew"
        ) from None
    check_version(checkpoint, FORMAT, VERSION, path)
    if checkpoint["version"] == 1 and "learner" in checkpoint:
        _from_version_1(checkpoint)
    return checkpoint


def _from_version_1(checkpoint: dict[str, Any]) -> None:
    """It knew one rule set, and held the games among the other arrays, as the engine did."""
    checkpoint["config"]["rules"] = "forced-joker"
    arrays = checkpoint["learner"]["arrays"]
    checkpoint["learner"]["games"] = arrays.pop("games") | arrays.pop("cards")
