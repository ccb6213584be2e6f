"""Checkpoints hold tensors and plain values only, so loading one runs no code."""

import contextlib
import copy
import io
import zipfile
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from yatzy_agents.training.migrations import migrate_checkpoint
from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic, check_version

FORMAT, VERSION = "yatzy-checkpoint", 4
_PLAIN = (int, float, bool, str, bytes, type(None), list, tuple, set)
_ARRAY, _DEQUE = "\0array", "\0deque"  # mark what torch would not load as it is


def save(path: Path, **entries: Any) -> None:
    data = io.BytesIO()  # torch would hide why a write failed
    torch.save({"format": FORMAT, "version": VERSION, **to_plain(entries)}, data)
    with atomic(path) as file:
        file.write(data.getbuffer())


def to_plain(state: Any) -> Any:
    """In the values that `load` takes. It refuses now what that would refuse at a resume."""
    if isinstance(state, np.ndarray | np.number | np.bool_):
        return _ARRAY, torch.tensor(np.array(state))
    if isinstance(state, deque):
        return _DEQUE, to_plain(list(state)), state.maxlen
    if not (type(state) in _PLAIN or isinstance(state, dict | torch.Tensor)):
        raise YatzyError(
            "a state_dict may hold only numbers, text, arrays, tensors and containers of those, "
            f"not {type(state).__name__}: convert it"
        )
    return _each(state, to_plain)


def _from_plain(state: Any) -> Any:
    if type(state) is tuple and state and type(state[0]) is str and state[0] in (_ARRAY, _DEQUE):
        return state[1].numpy()[()] if state[0] == _ARRAY else deque(*_from_plain(state[1:]))
    return _each(state, _from_plain)


def _each(state: Any, change: Callable[[Any], Any]) -> Any:
    if not isinstance(state, dict):
        return type(state)(map(change, state)) if type(state) in (list, tuple, set) else state
    changed = copy.copy(state) if type(state) in (Counter, OrderedDict) else {}  # as torch made it
    changed.clear()
    changed.update({change(key): change(each) for key, each in state.items()})
    return changed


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
        checkpoint = _from_plain(torch.load(path, map_location="cpu", weights_only=True))
    except Exception:  # damage surfaces as errors of zip, pickle, torch or the system
        raise YatzyError(
            f"the checkpoint {path} is missing or damaged: restore it from a copy, or train anew"
        ) from None
    check_version(checkpoint, FORMAT, VERSION, path)
    if holding and holding not in checkpoint:
        other = "best.pt" if holding == "learner" else "last.pt"
        raise YatzyError(f"{path} is a copy of a {other}: restore it from a copy of its own")
    return migrate_checkpoint(checkpoint) if "learner" in checkpoint else checkpoint
