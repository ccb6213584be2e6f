"""Where the back room's process starts. It ends the moment its input does, even while it loads
libraries or is in the middle of a job, so it never outlives its server."""

import contextlib
import os
import pickle
import queue
import signal
import threading


def _receive(received: queue.SimpleQueue[bytes]) -> None:
    """Each message is pickled twice, so that this thread handles only bytes and imports nothing."""
    with contextlib.suppress(EOFError, pickle.UnpicklingError), os.fdopen(os.dup(0), "rb") as jobs:
        while True:
            received.put(pickle.load(jobs))
    os._exit(0)


def main() -> None:
    """Its server decides when it ends, once the last requests are answered."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    received: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=[received], daemon=True).start()
    from yatzy_agents.practice.back_room import serve_jobs

    serve_jobs(received)


if __name__ == "__main__":
    main()
