"""Trains several runs at once: one in this process, and one in each of some worker processes.

A run's result does not depend on where it trains. Every callback is made in the caller's thread.
The processes are loky's, which unlike the standard ones do not run a user's main script again.
"""

import collections
import contextlib
import multiprocessing
import os
import pickle
import queue
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection, Pipe
from typing import Any

from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.lifeline import end_with_parent, holding_ctrl_c
from yatzy_agents.training import sources
from yatzy_agents.training.listener import Listener
from yatzy_agents.training.runs import Run
from yatzy_env.engine.threads import available_cores
from yatzy_env.errors import YatzyError, shown

#: It must pickle, and so must its result.
Job = Callable[[Listener], Any]
_READY, _DONE, _FAILED = "ready", "done", "failed"  # messages, beside a listener's own
_DIED = "a worker died, perhaps for want of memory: go on with --resume and fewer --workers"


def count_workers(asked: int | None, configs: Iterable[LearnerConfig]) -> int:
    """How many of these runs to train at once. By default they fill the cores."""
    if asked is not None and not (isinstance(asked, int) and asked >= 1):
        raise YatzyError(f"workers is a whole number from 1 up, not {shown(asked)}")
    configs = list(configs)
    if any(map(sources.needs_main_script, configs)):
        if (asked or 1) > 1:
            raise YatzyError("other workers cannot find code in __main__: move it to a file")
        return 1
    return asked or max(available_cores() // max(each.threads for each in configs), 1)


def side_by_side(
    jobs: Sequence[Job], workers: int, listener: Listener, on_done: Callable[[int, Any], object]
) -> None:
    """Do the jobs, which begin in their order. `on_done` gets each one's index and result.

    An exception in a job or in a callback ends them all, as a kill would.
    """
    waiting = collections.deque(enumerate(jobs))
    inbox, own = _Inbox(listener, on_done, len(jobs)), _take(waiting)
    with contextlib.ExitStack() as others:
        for _ in range(min(workers - 1, len(waiting))):
            others.enter_context(_worker(waiting, inbox.messages))
        try:
            while own:
                inbox.deliver((_DONE, own[0], own[1](_Sender(inbox.deliver))))
                own = _take(waiting)
            while inbox.jobs_left:
                inbox.deliver(inbox.messages.get())
        except _Stopped as stopped:
            raise stopped.args[0] from stopped.args[0].__cause__


def _take(waiting: collections.deque[tuple[int, Job]]) -> tuple[int, Job] | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


class _Stopped(BaseException):
    """Carries an exception through this process's own job, which must not take it for its own."""


class _Sender(Listener):
    def __init__(self, send: Callable[[tuple[Any, ...]], object]) -> None:
        self._send = send

    def stage(self, run: Run, text: str) -> None:
        self._send(("stage", run, text))

    def stepped(self, run: Run, steps: int, total: int) -> None:
        self._send(("stepped", run, steps, total))

    def evaluated(self, run: Run, point: dict[str, Any]) -> None:
        self._send(("evaluated", run, point))


class _Inbox:
    def __init__(self, listener: Listener, on_done: Callable[..., object], jobs: int) -> None:
        self.messages, self.jobs_left = queue.SimpleQueue[tuple[Any, ...]](), jobs
        self._listener, self._on_done = listener, on_done

    def deliver(self, message: tuple[Any, ...]) -> None:
        """Pass a message on, and then any that the workers have sent meanwhile."""
        try:
            self._pass_on(*message)
            while not self.messages.empty():
                self._pass_on(*self.messages.get())
        except Exception as error:
            raise _Stopped(error) from None

    def _pass_on(self, kind: str, *contents: Any) -> None:
        if kind == _FAILED:
            raise contents[0]
        self.jobs_left -= kind == _DONE
        (self._on_done if kind == _DONE else getattr(self._listener, kind))(*contents)


@contextlib.contextmanager
def _worker(waiting: Any, messages: queue.SimpleQueue[tuple[Any, ...]]) -> Iterator[None]:
    """A process that takes a job whenever it is ready for one, and a thread that listens to it."""
    from loky.backend import get_context

    def listen() -> None:
        try:
            while True:
                if (message := ours.recv()) != _READY:
                    messages.put(message)
                elif job := _take(waiting):
                    ours.send(job)
                else:
                    return process.terminate()
        except (EOFError, OSError):
            messages.put((_FAILED, YatzyError(_DIED)))
        except Exception as error:
            messages.put((_FAILED, error))

    ours, theirs = Pipe()
    context: Any = get_context("loky")
    process = context.Process(target=_work, args=(theirs,), env={"YATZY_THREADS": "1"})
    with ours:
        with theirs, holding_ctrl_c():
            process.start()
        (listening := threading.Thread(target=listen, daemon=True)).start()
        try:
            yield
        finally:
            waiting.clear()
            process.terminate()
            listening.join()
            process.join()


def _work(link: Connection) -> None:
    """A worker's life. It ends as soon as its parent does, however that ends."""
    jobs = queue.SimpleQueue[bytes]()

    def send(message: object) -> None:
        with contextlib.suppress(OSError):
            link.send(message)

    end_with_parent(link, jobs.put)
    multiprocessing.set_start_method(None, force=True)  # under loky's, a kill would leak locks
    os.dup2(2, 1)  # what a user's code prints stays out of --json
    from yatzy_agents.training.torch_setup import keep_freed_memory

    keep_freed_memory()
    while True:
        send(_READY)
        try:
            index, job = pickle.loads(jobs.get())
            send((_DONE, index, job(_Sender(send))))
        except Exception as error:
            is_told = isinstance(error, YatzyError | OSError | MemoryError)
            told = error if is_told else RuntimeError(f"a worker failed: {error!r}")
            told.add_note(traceback.format_exc())
            send((_FAILED, told))
