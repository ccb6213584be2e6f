"""Keeps a tournament's finished duels and its drawn seed, so that it goes on after a kill.

Each duel is a file, named by a hash of what is known to decide it.
"""

import contextlib
import functools
import hashlib
import io
import json
import logging
import shutil
import time
import zipfile
import zlib
from collections import ChainMap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from yatzy_agents.evaluation.duel_batches import ARRAYS, DuelBatch
from yatzy_env.cache import cache_folder
from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic, check_version, read_json, write_json

FORMAT, VERSION = "yatzy-duel", 3
SEED_FORMAT, SEED_VERSION = "yatzy-tournament", 3
SEED_FILE = "seed.json"
_MOST_SEED_BYTES = 2**20
_ABANDONED_SECONDS = 30 * 24 * 3600  # since a journal in the cache last changed


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


@contextlib.contextmanager
def journal_in_cache(*command: Any) -> Iterator[Path | None]:
    """A folder for this command in this working folder. It goes once the block has succeeded."""
    if (cache := cache_folder()) is None:
        yield None
        return
    folder = cache / "tournaments" / digest(str(Path.cwd()), *command)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)
    for other in folder.parent.glob("*"):
        with contextlib.suppress(OSError):
            if other.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(other)


class StoredDuel(NamedTuple):
    batches: list[DuelBatch]
    seed: int
    played_in: str  # names the tournament that last played any of it
    is_old: bool = False  # whether it is of a version that did not note later imports


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """A duel's facts and arrays."""
    try:
        with path.open("rb") as file, np.load(file) as archive:
            arrays = dict(archive)
        facts = json.loads(arrays.pop("facts").item())
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        return None
    check_version(facts, FORMAT, VERSION, path)
    return facts, arrays


class DuelJournal:
    """With no folder it keeps nothing. What it cannot write costs only the chance to resume, and a
    file that is missing or damaged counts as nothing."""

    def __init__(self, folder: Path | str | None) -> None:
        self.folder = None if folder is None else Path(folder)
        self._has_warned = False

    def seeds(self, pattern: str = SEED_FILE) -> Iterator[tuple[Path, dict[str, Any]]]:
        for path in self._files(pattern):
            try:
                facts = read_json(path, "seed", _MOST_SEED_BYTES)
            except YatzyError:
                continue
            check_version(facts, SEED_FORMAT, SEED_VERSION, path)
            yield path, facts

    def save_seed(self, seed: int) -> None:
        if self.folder is not None:
            facts = {"format": SEED_FORMAT, "version": SEED_VERSION, "seed": seed}
            with self._writing():
                write_json(self.folder / SEED_FILE, facts)

    def stored(self, key: str, seed: int) -> StoredDuel | None:
        """None if that duel is still to be played. One of version 1 has the `seed` of its key."""
        if self.folder is None or not (read := _read(self.folder / f"{key}.npz")):
            return None
        (facts, arrays), found = read, []
        for start, stop, seconds, moves in facts["batches"]:
            held = {name: array[start - facts["batches"][0][0] :] for name, array in arrays.items()}
            own = {name: array[: stop - start] for name, array in held.items()}
            if start < facts.get("logged_from", 0):
                own = {name: own[name] for name in ARRAYS[:3]}
            batch = DuelBatch(range(start, stop), records=[], seconds=seconds, moves=moves, **own)
            batch.files_read = facts.get("files_read", {})
            found.append(batch)
        is_old = facts["version"] < VERSION
        played_in = key if is_old else facts["played_in"]
        return StoredDuel(found, facts.get("seed", seed), played_in, is_old)

    @functools.cached_property
    def version_1_deals(self) -> set[tuple[int, int]]:
        """The first number, and the count of deals, of each duel of that version."""
        stored = (
            facts["batches"] for facts, _ in filter(None, map(_read, self._files("duel-*.npz")))
        )
        return {(each[0][0], each[-1][1] - each[0][0]) for each in stored}

    def save(self, key: str, duel: StoredDuel) -> bool:
        """Whether it could."""
        if self.folder is None:
            return False
        batches, logged = duel.batches, [each for each in duel.batches if each.actions is not None]
        facts: dict[str, Any] = {"format": FORMAT, "version": VERSION, "seed": duel.seed}
        facts["batches"] = [[x.numbers.start, x.numbers.stop, x.seconds, x.moves] for x in batches]
        facts["files_read"] = dict(ChainMap(*(each.files_read for each in batches)))
        facts["played_in"] = duel.played_in
        facts["logged_from"] = logged[0].numbers.start if logged else 0
        arrays: dict[str, Any] = {"facts": json.dumps(facts)}
        for name in ARRAYS if logged else ARRAYS[:3]:
            parts = [getattr(each, name) for each in batches if getattr(each, name) is not None]
            lacking = sum(len(each.numbers) for each in batches) - sum(map(len, parts))
            arrays[name] = np.concatenate([np.zeros_like(parts[0][:1]).repeat(lacking, 0), *parts])
        np.savez_compressed(data := io.BytesIO(), **arrays)
        with self._writing(), atomic(self.folder / f"{key}.npz") as file:
            file.write(data.getbuffer())
        return not self._has_warned

    def forget(self, *keys: str) -> None:
        for key in keys if self.folder else ():
            with self._writing():
                Path(self.folder or "", f"{key}.npz").unlink(missing_ok=True)

    def _files(self, pattern: str) -> list[Path]:
        return sorted(self.folder.glob(pattern)) if self.folder else []

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (YatzyError, OSError) as error:
            if not self._has_warned:
                logging.getLogger("yatzy_env").warning(
                    f"The tournament plays on, but could not go on after a kill: {error}"
                )
            self._has_warned = True
