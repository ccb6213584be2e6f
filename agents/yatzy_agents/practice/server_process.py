"""What runs in a worker of `yatzy serve` around the app. It imports little, to start at once."""

import gc
import logging
import multiprocessing
import os
import sys
import threading
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE

#: More than the requests that begin or end together hold. At Python's default, the collector walks
#: through the waiting requests again and again, and frees nothing.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def create_worker_app() -> ASGIApp:
    """For one of several workers. It ends with the main process, however that ends."""
    main = multiprocessing.parent_process()
    threading.Thread(target=_exit_after, args=[main], name="main's end", daemon=True).start()
    from yatzy_agents.practice.app import create_app
    from yatzy_env.errors import YatzyError

    try:
        return create_app()
    except (YatzyError, OSError) as error:
        logging.getLogger("yatzy").error(str(error))
        sys.exit(STARTUP_FAILURE)  # after any other code, uvicorn would start it again for ever


def _exit_after(main: BaseProcess) -> None:
    main.join()
    os._exit(1)


class ReadyNotice:
    """Tunes the interpreter and tells the main process. Uvicorn calls it as soon as a worker
    answers requests, and then at intervals."""

    def __init__(self, to_main: Connection) -> None:
        self._to_main, self._is_sent = to_main, False

    async def __call__(self) -> None:
        if not self._is_sent:
            self._is_sent = True
            sys.setswitchinterval(0.0005)  # by default a thread waits 5 ms for a busy event loop
            gc.freeze()  # full collections would otherwise stall on the libraries' objects
            gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
            self._to_main.send(None)
