"""Checkpoints hold tensors and plain values only, so loading one runs no code."""

from pathlib import Path
from typing import Any

import torch

from yatzy_agents.files import atomic, check_version
from yatzy_env.errors import YatzyError

FORMAT, VERSION = "yatzy-checkpoint", 1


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
    return checkpoint
