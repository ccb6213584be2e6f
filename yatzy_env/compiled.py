"""How kernels are compiled."""

import contextlib
import functools
import gc
import logging
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numba
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from yatzy_env.cache import KernelCache, cache_folder, holds_kernels_beside
from yatzy_env.linking import HelperCode, KernelCode

Function = TypeVar("Function", bound=Callable[..., Any])
# Without the runtime (_nrt), passing an array to a helper costs no reference count.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_NUMBA: Any = numba.config
_FIRST_USE = "Yatzy compiles its code at first use, which takes some seconds. Later runs reuse it."
_NO_CACHE = "Yatzy compiles its code at each start: set YATZY_CACHE to a folder that it can write."


class _HelperCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = HelperCode(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        if not holds_kernels_beside(function):
            _tell_once(_FIRST_USE if cache_folder() else _NO_CACHE)
        self.state.library = KernelCode(self.state.targetctx.codegen(), function.__qualname__)
        was_collecting = gc.isenabled()
        gc.disable()  # the compiler's many objects would set off one collection after another
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing and releases the GIL, and cache it."""
    with _compiling():
        compiled: Any = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    if _NUMBA.DISABLE_JIT:
        compiled.compile = _compiling()(compiled.compile)
    return compiled


def inlined(function: Function) -> Function:
    """Let kernels call a function. Called from Python, it stays plain Python."""
    return register_jitable(forceinline=True, pipeline_class=_HelperCompiler, **_OPTIONS)(function)


def called(function: Function) -> Function:
    """As `inlined`, for a long function, of which a kernel should hold only one copy."""
    return register_jitable(forceinline=False, pipeline_class=_HelperCompiler, **_OPTIONS)(function)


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
