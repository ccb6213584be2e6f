"""Keeps computed tables between runs."""

import contextlib
import dataclasses
import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from yatzy_env.cache import cache_folder, kernel_digest
from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic
from yatzy_env.rules import DEFAULT, Rules


def cached(name: str, build: Callable[[], np.ndarray], rules: Rules = DEFAULT) -> np.ndarray:
    """The stored table if it is whole and comes from these very rules, or else a new one.

    The archive's own checksum finds damage. The digest covers the rules and the sources.
    """
    folder, digest = cache_folder(), kernel_digest(Path(__file__).parent)
    if folder is None:
        return build()
    described = dataclasses.replace(rules, label="").name
    digest += described
    tag = "" if rules == DEFAULT else f"-{hashlib.sha256(described.encode()).hexdigest()[:16]}"
    path = folder / f"{name}{tag}.npz"
    # Damage can surface as an error of zipfile, zlib, NumPy's header parser or the system.
    with contextlib.suppress(Exception), path.open("rb") as file, np.load(file) as stored:
        if stored["rules"] == digest:
            return stored["table"]
    table = build()
    with contextlib.suppress(YatzyError), atomic(path) as file:
        np.savez(file, rules=digest, table=table)
    return table
