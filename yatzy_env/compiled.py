"""How kernels are compiled, and where they are cached."""

import functools
import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs


@functools.cache
def cache_folder() -> Path | None:
    """The folder for kernels and solved tables, or None where nothing can be written."""
    folder = Path(os.environ.get("YATZY_CACHE") or platformdirs.user_cache_dir("yatzy-env"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


@functools.cache
def kernel_digest(package: Path) -> str:
    """A hash of the compiled sources of one package and of the game that they build on."""
    digest = hashlib.sha256()
    for folder in sorted({package, Path(__file__).parent}):
        for path in sorted(folder.glob("*.py")):
            source = path.read_bytes()
            if b"@kernel" in source or b"@intrinsic" in source:
                digest.update(source)
    return digest.hexdigest()[:16]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing and releases the GIL.

    Numba freezes tables and callees into a cached kernel, but notices changes only in the
    kernel's own file. So the cache's folder is named after all the sources.
    """
    # Without the runtime (_nrt), passing an array to a helper costs no reference count.
    options = {"nogil": True, "error_model": "numpy", "forceinline": True, "_nrt": False}
    compiled = numba.njit(**options)(function)  # type: ignore[call-overload]
    folder = cache_folder()
    if folder is not None and not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        digest = kernel_digest(Path(function.__code__.co_filename).parent)
        settings = vars(numba.config)
        before, settings["CACHE_DIR"] = settings["CACHE_DIR"], str(folder / "kernels" / digest)
        try:
            compiled.enable_caching()
        finally:
            settings["CACHE_DIR"] = before
    return compiled
