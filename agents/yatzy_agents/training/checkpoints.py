"""Checkpoints hold tensors and plain values only, so loading one runs no code."""

import contextlib
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from yatzy_agents.training.migrations import as_they_ran
from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic, check_version

FORMAT, VERSION = "yatzy-checkpoint", 3
_PLAIN = (int, float, bool, str, bytes, type(None))


def save(path: Path, **entries: Any) -> None:
    data = io.BytesIO()  # torch would hide why a write failed
    torch.save({"format": FORMAT, "version": VERSION, **entries}, data)
    with atomic(path) as file:
        file.write(data.getbuffer())


def check_plain(state: Any, what: str) -> None:
    """Refuse now what `load` would refuse at a resume."""
    if isinstance(state, dict | list | tuple):
        for part in state.values() if isinstance(state, dict) else state:
            check_plain(part, what)
    elif type(state) not in _PLAIN and not isinstance(state, torch.Tensor):
        raise YatzyError(
            f"{what} may hold only tensors and plain values, not {type(state).__name__}: "
            "convert it, or give NumPy arrays in arrays()"
        )


@contextlib.contextmanager
def must_fit(path: Path) -> Iterator[None]:
    """For loading a checkpoint's state into a learner or a policy."""
    try:
        yield
    except (RuntimeError, KeyError, ValueError):
        raise YatzyError(
            f"the checkpoint {path} does not fit this run's config and code: undo any edit of "
            "the network, or restore the checkpoint from a copy"
        ) from None


def load(path: Path, holding: str | None = None) -> dict[str, Any]:
    """`holding` is "learner" for a checkpoint to resume from, or "policy" for one to export."""
    try:
        with zipfile.ZipFile(path) as archive:  # torch itself does not read the checksums
            if archive.testzip():
                raise zipfile.BadZipFile
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except Exception:  # damage surfaces as errors of zip, pickle, torch or the system
        raise YatzyError(
            f"the checkpoint {path} is missing or damaged: restore it from a copy, or train anew"
        ) from None
    check_version(checkpoint, FORMAT, VERSION, path)
    if holding and holding not in checkpoint:
        other = "best.pt" if holding == "learner" else "last.pt"
        raise YatzyError(f"{path} is a copy of a {other}: restore it from a copy of its own")
    if checkpoint["version"] == 1 and "learner" in checkpoint:
        _from_version_1(checkpoint)
    if checkpoint["version"] < 3 and "learner" in checkpoint:
        checkpoint["config"] = as_they_ran(checkpoint["config"])
    return checkpoint


def _from_version_1(checkpoint: dict[str, Any]) -> None:
    """It knew one rule set, and held the games among the other arrays, as the engine did."""
    checkpoint["config"]["rules"] = "forced-joker"
    arrays = checkpoint["learner"]["arrays"]
    checkpoint["learner"]["games"] = arrays.pop("games") | arrays.pop("cards")
