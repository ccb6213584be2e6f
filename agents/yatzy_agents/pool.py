"""The one pool of worker processes, for measures, training and the server.

Its processes are loky's, which unlike the standard ones do not run a user's main script again.
"""

import contextlib
import functools
import io
import itertools
import multiprocessing
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle

from yatzy_agents import worker_process
from yatzy_env.errors import YatzyError

RETRIES = 3  # of a task whose worker died
_CACHED = type(functools.cache(int))


class WorkerDied(YatzyError):
    """At every try of one task."""


class Pool:
    """Calls `work` on tasks in `count` processes, which begin with the first task and end with this
    process. If one dies, all begin anew, and the unfinished tasks are done again."""

    def __init__(
        self,
        work: Callable[[Any], Any],
        count: int = 1,
        threads: int = 1,
        retries: int = RETRIES,
        on_message: Callable[[Any], object] = bool,
    ) -> None:
        self._work, self._count, self._retries = pickled(work), count, retries
        self._variables = dict.fromkeys(("YATZY_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        # loky would take a network or a solved table for a leak, and start the worker again.
        self._variables |= {"PYTHONSAFEPATH": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
        self._on_message, self._tickets = on_message, itertools.count()
        self._lock = threading.Lock()  # another thread may close it
        self._under_way: dict[int, tuple[bytes, Any]] = {}  # each task, and its future
        self._executor: Any = None
        self.is_closed = False

    def submit(self, task: Any) -> int:
        """A ticket for `result`."""
        self._send(ticket := next(self._tickets), pickled(task))
        return ticket

    def result(self, ticket: int) -> Any:
        from loky import BrokenProcessPool

        for tries_left in range(self._retries, -1, -1):
            try:
                result = self._under_way[ticket][1].result()
            except (BrokenProcessPool, BrokenPipeError):
                self._end_processes()
                for each, (task, _) in list(self._under_way.items()) if tries_left else ():
                    self._send(each, task)
                continue
            except Exception as error:
                result = error
            del self._under_way[ticket]
            if isinstance(result, Exception):
                raise result
            return result
        del self._under_way[ticket]
        raise WorkerDied("a worker keeps dying, perhaps for want of memory: use fewer workers")

    def cancel(self, tickets: Iterable[int]) -> None:
        """loky can end a running task only with all of its workers."""
        self.close()

    def ask_to_stop(self) -> None:
        """Set `worker_process.stopping` in a pool of one."""
        with self._lock, contextlib.suppress(OSError):
            if self._executor:
                self._link.send(True)

    def close(self) -> None:
        """It does not wait for tasks that nobody will ask for."""
        self.is_closed = True
        self._end_processes()

    def _send(self, ticket: int, task: bytes) -> None:
        import loky

        with self._lock, _holding_ctrl_c():
            if self.is_closed:
                raise WorkerDied("the workers were ended")
            if self._executor is None:
                self._link, self._their_link = multiprocessing.Pipe()
                threading.Thread(target=self._listen, args=(self._link,), daemon=True).start()
                self._executor = loky.ProcessPoolExecutor(
                    self._count,
                    initializer=worker_process.start,
                    initargs=(self._their_link, self._work),
                    env=self._variables,
                )
            try:
                future = self._executor.submit(worker_process.run, task)
            except (loky.BrokenProcessPool, BrokenPipeError) as error:
                (future := loky.Future()).set_exception(error)
            self._under_way[ticket] = task, future

    def _listen(self, link: Connection) -> None:
        with link, contextlib.suppress(EOFError, OSError):
            while True:
                self._on_message(link.recv())

    def _end_processes(self) -> None:
        with self._lock:
            executor, self._executor = self._executor, None
            if executor:
                is_busy = not all(future.done() for _, future in list(self._under_way.values()))
                executor.shutdown(kill_workers=is_busy)
                self._their_link.close()


def in_order(pool: Any, tasks: Iterable[Any], window: int) -> Iterator[Any]:
    """The results of a `Pool`, or of Ray's like, with a `window` of tasks under way."""
    tickets = map(pool.submit, tasks)
    under_way = deque(itertools.islice(tickets, window))
    try:
        while under_way:
            result = pool.result(under_way[0])
            under_way.popleft()
            under_way.extend(itertools.islice(tickets, 1))
            yield result
    finally:
        if under_way:
            pool.cancel(under_way)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        """cloudpickle sends a cached function by its name, though a worker could not import it."""
        if isinstance(obj, _CACHED):
            home = sys.modules.get(obj.__module__) if obj.__module__ != "__main__" else None
            if getattr(home, obj.__name__, None) is not obj:
                return _cached, (obj.__wrapped__, obj.cache_parameters())
        return super().reducer_override(obj)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pickled(thing: object) -> bytes:
    """Code that a worker could not import travels with it."""
    try:
        _Pickler(data := io.BytesIO()).dump(thing)
    except (TypeError, pickle.PicklingError) as error:
        raise YatzyError(
            f"your code cannot be pickled for a worker ({error}): try it with one worker"
        ) from None
    return data.getvalue()


@contextlib.contextmanager
def _holding_ctrl_c() -> Iterator[None]:
    """A process that starts within it does not hear Ctrl-C, even while it starts."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    from loky.backend import resource_tracker

    resource_tracker.ensure_running()  # its start would lift the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
