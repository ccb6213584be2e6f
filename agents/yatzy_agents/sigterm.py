"""SIGTERM, with which a scheduler ends a job. A program's own handler of it is left alone."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any


class Terminated(BaseException):
    """It passes every handler of errors, as KeyboardInterrupt does."""


def _terminate(*_: Any) -> None:
    raise Terminated


@contextlib.contextmanager
def _handled(before: Any, handler: Callable[..., object]) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    with contextlib.ExitStack() as afterwards:
        if is_main and signal.getsignal(signal.SIGTERM) is before:
            afterwards.callback(signal.signal, signal.SIGTERM, before)
            signal.signal(signal.SIGTERM, handler)
        yield


@contextlib.contextmanager
def exiting() -> Iterator[None]:
    """The work is left in good order, and the process then exits with the signal's usual code."""
    try:
        with _handled(signal.SIG_DFL, _terminate):
            yield
    except Terminated:
        raise SystemExit(128 + signal.SIGTERM) from None


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Within `exiting`, the signal waits for the end of this block."""
    received: list[Any] = []
    with _handled(_terminate, lambda *call: received.append(call)):
        yield
    if received:
        raise Terminated
