"""Keeps computed tables between runs."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from yatzy_agents.files import atomic
from yatzy_env.compiled import cache_folder, kernel_digest
from yatzy_env.errors import YatzyError


def cached(name: str, build: Callable[[], np.ndarray]) -> np.ndarray:
    """The stored table if it is whole and comes from these very rules, or else a new one.

    The archive's own checksum finds damage. The digest covers the rules' and solver's sources.
    """
    folder, digest = cache_folder(), kernel_digest(Path(__file__).parent)
    if folder is None:
        return build()
    path = folder / f"{name}.npz"
    # Damage can surface as an error of zipfile, zlib, NumPy's header parser or the system.
    with contextlib.suppress(Exception), path.open("rb") as file, np.load(file) as stored:
        if stored["rules"] == digest:
            return stored["table"]
    table = build()
    with contextlib.suppress(YatzyError), atomic(path) as file:
        np.savez(file, rules=digest, table=table)
    return table
