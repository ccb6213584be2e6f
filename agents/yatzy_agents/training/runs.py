"""A run's folder. `docs/formats.md` lists what it holds. Reading one needs no torch."""

import contextlib
import errno
import itertools
import platform
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, SoftFileLease, Timeout
from pydantic_core import to_jsonable_python

from yatzy_agents.learners.settings import Config
from yatzy_agents.players.loading import ROBOT_FILE
from yatzy_agents.training.config import to_yaml, validated, without_shared
from yatzy_agents.training.config_files import read_settings
from yatzy_agents.training.migrations import migrated
from yatzy_env.errors import YatzyError, argument
from yatzy_env.files import check_version, read_json, write_json, write_text

FORMAT, VERSION = "yatzy-run", 2
RUNS = Path("runs")
MAX_INDEX_BYTES = 32 * 2**20
_LOCK = ".lock"
_LEASE_SECONDS = 30.0  # on a disk with no flock: a claim that is not renewed for so long is free
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_PACKAGES: tuple[str, ...] = ("yatzy-env", "numpy", "numba", "gymnasium", "onnx", "onnxruntime")
_PACKAGES += ("torch", "stable-baselines3", "sb3-contrib", "pytorch-optimizer")


class Run:
    """A run's folder, with the paths of its config, checkpoints and robot."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        self.robot = self.folder / ROBOT_FILE
        self.last = self.folder / "checkpoints" / "last.pt"
        self.best = self.folder / "checkpoints" / "best.pt"
        self._config = self.folder / "config.yaml"
        self._index = self.folder / "run.json"
        self.tensorboard = self.folder / "tensorboard"
        self._in_force: Config | None = None  # the config that this object last stored
        self._had_config = True  # before `create`
        self._lock: Any = None

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.folder,)  # a lock does not travel

    @property
    def exists(self) -> bool:
        return self._index.is_file()

    @property
    def is_begun(self) -> bool:
        return self.exists or self._is_half_made

    @classmethod
    def fresh(cls, name: str) -> "Run":
        """In a new folder: `runs/NAME-1`, `runs/NAME-2`, and so on."""
        for number in itertools.count(1):
            with _writing(RUNS), contextlib.suppress(FileExistsError):
                (folder := RUNS / f"{name.strip('<>')}-{number}").mkdir(parents=True)
                break
        return cls(folder)

    def check_held(self) -> None:
        """A process that stood still for long may have lost its lease."""
        if getattr(self._lock, "compromise", None):
            raise YatzyError(f"another process has taken over {self.folder}: leave the run to it")

    @classmethod
    def latest(cls) -> "Run":
        """That may be a folder of seeds."""
        indexes = [*RUNS.glob("*/run.json"), *RUNS.glob("*/seed-*/run.json")]
        if not indexes:
            raise YatzyError(
                f"there is no run in {RUNS}/ to resume: name its folder with {argument('out')}"
            )
        return cls(max(indexes, key=lambda path: path.stat().st_mtime).parents[-3])

    @contextlib.contextmanager
    def locked(self, wait: bool = False) -> Iterator[None]:
        """Keeps a second process out. The system frees the lock of one that is killed, while a
        lease must first be seen to lapse."""
        with _writing(self.folder), contextlib.suppress(Timeout):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                self._lock = FileLock(self.folder / _LOCK, fallback_to_soft=False)
                self._lock.acquire(timeout=-1 if wait else 0)
            except OSError as error:
                if error.errno not in _NO_FLOCK:
                    raise
                self._lock = SoftFileLease(self.folder / ".lease", lease_duration=_LEASE_SECONDS)
                self._lock.acquire(timeout=-1 if wait else 1.5 * _LEASE_SECONDS)
        if not self._lock.is_locked:
            raise YatzyError(f"another process is training in {self.folder}: wait for it")
        try:
            yield
        finally:
            self._lock.release()

    def check_free(self, config: Config | None = None) -> None:
        """A folder that holds only this very config is of a start that was cut short."""
        if self.exists:
            raise self.taken_by("a run")
        if self._is_half_made and config is not None and self.config() == config:
            return
        if self.folder.is_file() or any(self.folder.glob("[!.]*")):
            resume = f"add {argument('resume', True)} to train its config.yaml, or "
            cure = resume * self._is_half_made + f"choose another {argument('out')}"
            raise YatzyError(f"{self.folder} is not an empty folder: {cure}")

    def taken_by(self, what: str) -> YatzyError:
        cure = f"add {argument('resume', True)}, or choose another {argument('out')}"
        return YatzyError(f"{self.folder} already holds {what}: {cure}")

    @property
    def _is_half_made(self) -> bool:
        return list(self.folder.glob("[!.]*")) == [self._config]

    def create(self, config: Config, source: Any = None, chosen: list[str] | None = None) -> None:
        """`source` is what the config's file says, without the command's changes. `chosen` are
        the settings that the user set, by which a comparison labels the run."""
        self._had_config = self._is_half_made
        if not self._had_config:
            self.check_free()
        index = {
            "format": FORMAT,
            "version": VERSION,
            "python": platform.python_version(),
            "packages": {name: metadata.version(name) for name in _PACKAGES},
            "config": config.model_dump(),
            "source": as_json(source),
            "code": {},
            "curve": [],
            "result": None,
        }
        self._write_config(config)
        write_json(self._index, index if chosen is None else index | {"chosen": chosen})

    def reserve(self, config: Config) -> None:
        """Leave only its config.yaml, from which a resume begins it."""
        with self.locked():
            self.check_free()
            self._write_config(config)

    def set_config(self, config: Config, source: Any, changed: list[str], **entries: Any) -> None:
        self._write_config(config)
        if (chosen := self.read().get("chosen")) is not None:
            entries["chosen"] = sorted({*chosen, *changed})
        entries |= {"source": as_json(source)} if source else {}
        self.update(config=config.model_dump(), **entries)

    def _write_config(self, config: Config) -> None:
        """A file that says the same is left as it is, with any comments."""
        settings = without_shared(whole := config.model_dump(), whole)
        if not self._config.exists() or read_settings(self._config) not in (settings, whole):
            write_text(self._config, to_yaml(config))
        self._in_force = config

    def discard(self) -> None:
        """Remove what `create` and a loop wrote, and any folder that this leaves empty."""
        for folder in (self.last.parent, self.tensorboard):
            shutil.rmtree(folder, ignore_errors=True)
        with contextlib.suppress(OSError):
            self._index.unlink()
            if not self._had_config:
                self._config.unlink()
            (self.folder / _LOCK).unlink(missing_ok=True)
            self.folder.rmdir()
            if self.folder.parent == RUNS:
                RUNS.rmdir()

    def read(self) -> dict[str, Any]:
        if not self.exists:
            raise YatzyError(f"{self.folder} is not a run folder: it has no run.json")
        index = read_json(self._index, "run index", MAX_INDEX_BYTES)
        check_version(index, FORMAT, VERSION, self._index)
        if config := index.get("config"):
            index["config"] = migrated(config, has_old_ppo=float(index["version"]) == 1)
        return index

    @property
    def is_version_1(self) -> bool:
        """It stays so, since its config file may still say `ppo` for `sb3-ppo`."""
        return self.exists and float(self.read()["version"]) == 1

    def update(self, **entries: Any) -> None:
        write_json(self._index, self.read() | entries)

    def settings(self) -> dict[str, Any]:
        """What its config.yaml says. Unlike `config`, this runs no code of a user's learner."""
        if not self._is_half_made:
            self.read()
        settings = {"learner": "ppo"} | read_settings(self._config)
        return migrated(settings, has_old_ppo=self.is_version_1)

    def config(self) -> Config:
        return self._in_force or validated(self.settings())


def release() -> str:
    return metadata.version("yatzy-env")


def as_json(settings: dict[str, Any] | None) -> Any:
    """A value that a command overrode was never validated, so it may be anything."""
    return to_jsonable_python(settings, inf_nan_mode="strings", bytes_mode="hex", fallback=str)


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise YatzyError(
            f"cannot write in {folder}: {error.strerror}; choose another {argument('out')}"
        ) from None
