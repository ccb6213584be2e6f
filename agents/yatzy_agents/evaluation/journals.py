"""Keeps a tournament's finished duels and forfeits, so that it goes on from them after a kill.

Each is a file, named by a hash of all that decides it. So a bot that was edited plays anew.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.evaluation.duels import DuelBatch
from yatzy_env.cache import cache_folder
from yatzy_env.files import atomic, check_version

FORMAT, VERSION = "yatzy-duel", 1
_PATTERN = "duel-*.npz"
_ARRAYS = ("totals", "results", "luck")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def folder_in_cache(*command: Any) -> Path | None:
    """A folder for this command, as it is given in this working folder."""
    cache = cache_folder()
    return cache and cache / "tournaments" / digest(str(Path.cwd()), *command)


class DuelJournal:
    """With no folder it keeps nothing."""

    def __init__(self, folder: Path | str | None) -> None:
        self.folder = None if folder is None else Path(folder)

    def save(self, key: str, batches: Sequence[DuelBatch] = (), forfeit: str | None = None) -> None:
        if self.folder is None:
            return
        facts = {"format": FORMAT, "version": VERSION, "forfeit": forfeit}
        played = [
            [each.numbers.start, each.numbers.stop, each.seconds, each.moves] for each in batches
        ]
        arrays: dict[str, Any] = {"facts": json.dumps(facts | {"batches": played})}
        for name in _ARRAYS if batches else ():
            arrays[name] = np.concatenate([getattr(batch, name) for batch in batches])
        np.savez_compressed(data := io.BytesIO(), **arrays)
        with atomic(self._path(key)) as file:
            file.write(data.getbuffer())

    def batches(self, key: str) -> list[DuelBatch]:
        """Empty if that duel is still to be played."""
        facts, arrays = self._read(key)
        found = []
        for start, stop, seconds, moves in facts.get("batches", ()):
            own = slice(start - facts["batches"][0][0], stop - facts["batches"][0][0])
            totals, results, luck = (arrays[name][own] for name in _ARRAYS)
            found.append(DuelBatch(range(start, stop), totals, results, luck, [], seconds, moves))
        return found

    def forfeit(self, key: str) -> str | None:
        return self._read(key)[0].get("forfeit")

    def clear(self) -> None:
        for path in self.folder.glob(_PATTERN) if self.folder else ():
            path.unlink(missing_ok=True)

    def _path(self, key: str) -> Path:
        return Path(self.folder or "", _PATTERN.replace("*", key))

    def _read(self, key: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A file that is missing or damaged counts as nothing, and its duel is played again."""
        if self.folder is None:
            return {}, {}
        try:
            with np.load(self._path(key)) as file:
                arrays = dict(file)
            facts = json.loads(arrays.pop("facts").item())
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
            return {}, {}
        check_version(facts, FORMAT, VERSION, self._path(key))
        return facts, arrays
