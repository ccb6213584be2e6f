"""How kernels are compiled."""

import contextlib
import functools
import gc
import logging
import weakref
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

from yatzy_env.cache import KernelCache, cache_folder, holds_kernels_beside

Function = TypeVar("Function", bound=Callable[..., Any])
# Without the runtime (_nrt), passing an array to a helper costs no reference count.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "forceinline": True, "_nrt": False}
_NUMBA: Any = numba.config
_FIRST_USE = "Yatzy compiles its code at first use, which takes some seconds. Later runs reuse it."
_NO_CACHE = "Yatzy compiles its code at each start: set YATZY_CACHE to a folder that it can write."


class _Compilations(event.Listener):
    """Tells of the first use, and pauses the garbage collector while one of our kernels compiles:
    the compiler's many objects would set off one collection after another."""

    def __init__(self) -> None:
        self.kernels = weakref.WeakSet[Any]()
        self._paused_for: Any = None

    def on_start(self, event: Any) -> None:
        if (compiled := event.data["dispatcher"]) in self.kernels:
            if not holds_kernels_beside(compiled.py_func):
                _tell_once(_FIRST_USE if cache_folder() else _NO_CACHE)
            if gc.isenabled():
                self._paused_for = compiled
                gc.disable()

    def on_end(self, event: Any) -> None:
        if event.data["dispatcher"] is self._paused_for:
            self._paused_for = None
            gc.enable()


event.register("numba:compile", _COMPILATIONS := _Compilations())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing and releases the GIL, and cache it."""
    with _compiling():
        compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    _COMPILATIONS.kernels.add(compiled)
    if _NUMBA.DISABLE_JIT:
        compiled.compile = _compiling()(compiled.compile)
    return compiled


def inlined(function: Function) -> Function:
    """Let kernels call a function. Called from Python, it stays plain Python."""
    return register_jitable(**_OPTIONS)(function)


def called(function: Function) -> Function:
    """As `inlined`, for a long function, of which a kernel should hold only one copy."""
    return register_jitable(**_OPTIONS | {"forceinline": False})(function)


def spliced(function: Function) -> Function:
    """As `inlined`, for a function that only kernels call, and never with `*arguments`.

    It is compiled only as a part of its caller. An `inlined` one is also compiled alone, along with
    all that it calls, which is slow where that is much.
    """
    with _compiling():
        return numba.njit(inline="always", **_OPTIONS)(function)


@contextlib.contextmanager
def _compiling() -> Iterator[None]:
    """Lift NUMBA_DISABLE_JIT for our kernels alone: vector instructions have no Python form."""
    disabled, _NUMBA.DISABLE_JIT = _NUMBA.DISABLE_JIT, 0
    if disabled:
        _tell_once(
            "NUMBA_DISABLE_JIT applies to your own code: Yatzy's kernels are compiled all the same."
        )
    try:
        yield
    finally:
        _NUMBA.DISABLE_JIT = disabled


@functools.cache
def _tell_once(message: str) -> None:
    logging.getLogger("yatzy_env").warning(message)
