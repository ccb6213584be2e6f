"""The folder for compiled kernels and solved tables. Nothing in it is trusted or needed."""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

from yatzy_env.files import atomic

_CHECKSUM_BYTES = 32


@functools.cache
def cache_folder() -> Path | None:
    """The folder, or None where nothing can be written."""
    folder = Path(os.environ.get("YATZY_CACHE") or platformdirs.user_cache_dir("yatzy-env"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder.resolve()


@functools.cache
def kernel_digest(folder: Path) -> str:
    """A hash of the sources in one folder, and of all that their kernels may build on."""
    game, digest = Path(__file__).parent, hashlib.sha256()
    for each in sorted({folder, game, game / "rules", game / "engine"}):
        for path in sorted(each.glob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _kernel_folder(function: Callable[..., Any]) -> Path | None:
    folder, sources = cache_folder(), Path(function.__code__.co_filename).parent
    return folder and folder / "kernels" / kernel_digest(sources)


def holds_kernels_beside(function: Callable[..., Any]) -> bool:
    """Whether the cache holds any kernel that was compiled from the same sources as this one."""
    return bool((folder := _kernel_folder(function)) and os.access(folder, os.F_OK))


class KernelCache(caching.NullCache):
    """One file for each compiled signature, under a checksum. Any failure means compiling anew.

    Numba's own cache stops at a damaged file, or runs it. It also misses changes to the tables
    and callees that it froze into a kernel, so the folder here is named after all the sources.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with contextlib.suppress(Exception):
            if path := self._path(sig, target_context.codegen()):
                data = path.read_bytes()
                checksum, payload = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
                if checksum == _checksum(path, payload):
                    rtsys.initialize(target_context)  # a full `refresh` serves only compiling
                    return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        with contextlib.suppress(Exception):
            if (path := self._path(sig, cres.codegen)) and not cres.library.has_dynamic_globals:
                payload = serialize.dumps(cres._reduce())
                with atomic(path) as file:
                    file.write(_checksum(path, payload) + payload)

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        if (folder := _kernel_folder(function := self._function)) is None:
            return None
        made_by = (signature, codegen.magic_tuple(), numba.__version__, sys.version)
        key = hashlib.sha256(repr(made_by).encode()).hexdigest()[:16]
        return folder / f"{function.__module__}.{function.__name__}-{key}"


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()
