"""Keeps a tournament's finished duels and its drawn seed, so that it goes on after a kill.

Each is a file, named by a hash of what is known to decide it. Several tournaments share a folder.
"""

import contextlib
import hashlib
import io
import json
import logging
import shutil
import time
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from yatzy_agents.evaluation.duels import DuelBatch
from yatzy_env.cache import cache_folder
from yatzy_env.errors import YatzyError
from yatzy_env.files import atomic, check_version, read_json, write_json

FORMAT, VERSION = "yatzy-duel", 1
SEED_FORMAT, SEED_VERSION = "yatzy-tournament", 1
_ARRAYS = ("totals", "results", "luck")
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
    files_read: dict[str, str | None]  # by its bots: each path's digest


class DuelJournal:
    """With no folder it keeps nothing. What it cannot write costs only the chance to resume, and a
    file that is missing or damaged counts as nothing."""

    def __init__(self, folder: Path | str | None) -> None:
        self.folder = None if folder is None else Path(folder)
        self._has_warned = False

    def seed(self, key: str) -> int | None:
        if self.folder is None:
            return None
        try:
            facts = read_json(path := self._seed_path(key), "tournament's seed", 1024)
        except YatzyError:
            return None
        check_version(facts, SEED_FORMAT, SEED_VERSION, path)
        return facts.get("seed")

    def save_seed(self, key: str, seed: int) -> None:
        if self.folder is not None:
            facts = {"format": SEED_FORMAT, "version": SEED_VERSION, "seed": seed}
            with self._writing():
                write_json(self._seed_path(key), facts)

    def stored(self, key: str) -> StoredDuel | None:
        """None if that duel is still to be played."""
        if self.folder is None:
            return None
        try:
            with np.load(self._duel_path(key)) as file:
                arrays = dict(file)
            facts = json.loads(arrays.pop("facts").item())
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
            return None
        check_version(facts, FORMAT, VERSION, self._duel_path(key))
        found = []
        for start, stop, seconds, moves in facts["batches"]:
            own = slice(start - facts["batches"][0][0], stop - facts["batches"][0][0])
            totals, results, luck = (arrays[name][own] for name in _ARRAYS)
            found.append(DuelBatch(range(start, stop), totals, results, luck, [], seconds, moves))
        return StoredDuel(found, facts.get("files_read", {}))

    def save(self, key: str, duel: StoredDuel) -> None:
        if self.folder is None:
            return
        batches, files_read = duel
        played = [
            [each.numbers.start, each.numbers.stop, each.seconds, each.moves] for each in batches
        ]
        facts = {"format": FORMAT, "version": VERSION, "batches": played, "files_read": files_read}
        arrays: dict[str, Any] = {"facts": json.dumps(facts)}
        for name in _ARRAYS:
            arrays[name] = np.concatenate([getattr(batch, name) for batch in batches])
        np.savez_compressed(data := io.BytesIO(), **arrays)
        with self._writing(), atomic(self._duel_path(key)) as file:
            file.write(data.getbuffer())

    def forget(self, key: str) -> None:
        if self.folder is not None:
            with self._writing():
                self._duel_path(key).unlink(missing_ok=True)

    def _seed_path(self, key: str) -> Path:
        return Path(self.folder or "", f"tournament-{key}.json")

    def _duel_path(self, key: str) -> Path:
        return Path(self.folder or "", f"duel-{key}.npz")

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
