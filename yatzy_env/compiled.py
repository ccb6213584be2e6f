"""How kernels are compiled."""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numba
from numba.extending import register_jitable

from yatzy_env.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
# Without the runtime (_nrt), passing an array to a helper costs no reference count.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "forceinline": True, "_nrt": False}
_NUMBA: Any = numba.config


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing and releases the GIL, and cache it."""
    with _compiling():
        compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    if _NUMBA.DISABLE_JIT:
        compiled.compile = _compiling()(compiled.compile)
    return compiled


def inlined(function: Function) -> Function:
    """Let kernels call a function. Called from Python, it stays plain Python."""
    return register_jitable(**_OPTIONS)(function)


def called(function: Function) -> Function:
    """As `inlined`, for a long function, of which a kernel should hold only one copy."""
    return register_jitable(**_OPTIONS | {"forceinline": False})(function)


@contextlib.contextmanager
def _compiling() -> Iterator[None]:
    """Lift NUMBA_DISABLE_JIT for our kernels alone: vector instructions have no Python form."""
    disabled, _NUMBA.DISABLE_JIT = _NUMBA.DISABLE_JIT, 0
    if disabled:
        _tell_of_compiling()
    try:
        yield
    finally:
        _NUMBA.DISABLE_JIT = disabled


@functools.cache
def _tell_of_compiling() -> None:
    logging.getLogger("yatzy_env").warning(
        "NUMBA_DISABLE_JIT applies to your own code: Yatzy's kernels are compiled all the same."
    )
