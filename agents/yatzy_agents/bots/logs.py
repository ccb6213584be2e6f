"""The files that take the standard error of a tournament's bots."""

import contextlib
import errno
import hashlib
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from yatzy_env.errors import YatzyError, argument


class BotLogs:
    """One file for each bot, in a folder. An earlier tournament's file of that bot is replaced."""

    def __init__(self, folder: Path | str) -> None:
        self.folder, self.paths = Path(folder), dict[str, Path]()

    def begin(self, name: str) -> Path:
        stem = re.sub(r"[^\w.-]+", "_", name)[-60:].strip("._")
        if stem != name.lower():  # or else two names might share a file
            stem += "-" + hashlib.sha256(ascii(name).encode()).hexdigest()[:6]
        path = self.folder / f"{stem}.log"
        with self._writing():
            self.folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"")
            self.paths[name] = path
        return path.absolute() if name in self.paths else Path(os.devnull)

    def check(self) -> None:
        """Refuse a folder that cannot be written, and leave its files as they are."""
        with self._writing():
            self.folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):  # which is no reason not to play
                raise YatzyError(
                    f"cannot write logs in {self.folder}: {error.strerror}; "
                    f"choose other {argument('logs')}"
                ) from None

    def drop_empty(self) -> None:
        for name, path in list(self.paths.items()):
            with contextlib.suppress(OSError):
                if not path.stat().st_size:
                    self.paths.pop(name).unlink()
        with contextlib.suppress(OSError):
            self.folder.rmdir()
