"""Trains several runs at once: one in this process, and one in each of some workers.

A run's result does not depend on where it trains. Every callback is made in the caller's thread.
"""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from yatzy_agents import worker_process
from yatzy_agents.learners.settings import LearnerConfig
from yatzy_agents.pool import Pool
from yatzy_agents.sigterm import Terminated
from yatzy_agents.training.listener import Listener, Relay
from yatzy_env.engine.threads import available_cores
from yatzy_env.errors import YatzyError, shown

#: It must pickle, and so must its result. If its worker dies, it is done again.
Job = Callable[[Listener], Any]
_SAVING_SECONDS = 20  # that a worker gets for its checkpoint after SIGTERM


def count_workers(asked: int | None, configs: Iterable[LearnerConfig]) -> int:
    """How many of these runs to train at once. By default they fill the cores, unless one has an
    object, of which a worker would get only a copy."""
    if asked is not None and not (isinstance(asked, int) and asked >= 1):
        raise YatzyError(f"workers is a whole number from 1 up, not {shown(asked)}")
    configs = list(configs)
    if any(code.given is not None for each in configs for code in each.users_code.values()):
        return asked or 1
    return asked or max(available_cores() // max(each.threads for each in configs), 1)


class _Stopped(BaseException):
    """Carries an exception through this process's own job, which must not take it for its own."""


def side_by_side(
    jobs: Sequence[Job], workers: int, listener: Listener, on_done: Callable[[int, Any], object]
) -> None:
    """Do the jobs, which begin in their order. `on_done` gets each one's index and result.

    An exception in a job or in a callback ends them all, as a kill would.
    """
    waiting, inbox = enumerate(jobs), queue.SimpleQueue[tuple[Any, ...]]()
    unfinished = set(range(len(jobs)))

    def deliver(*message: Any) -> None:
        """Pass a message on, and then any that the workers have sent meanwhile."""
        try:
            while message:
                kind, *contents = message
                if kind == "failed":
                    raise contents[0]
                if kind != "done":
                    getattr(listener, kind)(*contents)
                elif contents[0] in unfinished:
                    unfinished.remove(contents[0])
                    on_done(*contents)
                message = () if inbox.empty() else inbox.get()
        except Exception as error:
            raise _Stopped(error) from None

    own = next(waiting, None)
    with _workers(min(workers, len(jobs)) - 1, waiting, inbox):
        try:
            while own:
                deliver("done", own[0], own[1](Relay(deliver)))
                own = next(waiting, None)
            while unfinished:
                deliver(*inbox.get())
        except _Stopped as stopped:
            raise stopped.args[0] from stopped.args[0].__cause__


@contextlib.contextmanager
def _workers(count: int, waiting: Any, inbox: queue.SimpleQueue[Any]) -> Iterator[None]:
    def feed(pool: Pool, started: int) -> None:
        try:
            pool.result(started)  # it takes no job until it is ready for one
            while job := next(waiting, None):
                pool.result(pool.submit(job))
        except Exception as error:
            inbox.put(("failed", error))
        pool.close()

    pools = [Pool(_work, on_message=inbox.put) for _ in range(count)]
    feeders = [threading.Thread(None, feed, args=(x, x.submit(None)), daemon=True) for x in pools]
    try:
        for feeder in feeders:
            feeder.start()
        yield
    except Terminated:
        list(waiting)  # so that nobody takes another
        for pool in pools:
            pool.ask_to_stop()
        for feeder in feeders:
            feeder.join(_SAVING_SECONDS)
        raise
    finally:
        for pool in pools:
            pool.close()


def _work(job: tuple[int, Job] | None) -> None:
    from yatzy_agents.training.torch_setup import keep_freed_memory

    def send(*message: Any) -> None:
        worker_process.tell(message)
        if worker_process.stopping.is_set():
            raise Terminated

    keep_freed_memory()
    with contextlib.suppress(Terminated):
        if job:
            send("done", job[0], job[1](Relay(send)))
