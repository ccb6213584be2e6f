"""Starts the server, after checking all that could stop it."""

import contextlib
import itertools
import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from multiprocessing.connection import Connection
from pathlib import Path

import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from yatzy_agents.exact.moments import stored_figures
from yatzy_agents.practice.app import create_app
from yatzy_agents.practice.logs import log_config
from yatzy_agents.practice.monitoring import SHARED_FOLDER
from yatzy_agents.practice.server_process import ReadyNotice, create_worker_app
from yatzy_agents.practice.settings import Settings, trusted_proxies
from yatzy_agents.practice.store.queries import Store
from yatzy_env.errors import YatzyError
from yatzy_env.files import scratch_in

_GRACE_SECONDS = 30
_HUNG_SECONDS = 60  # a worker is silent while it loads libraries, which is slow on a busy machine
_KEEP_ALIVE_SECONDS = 75  # longer than a proxy's, so that the proxy is the one to close


def _free_port(host: str, port: int, workers: int) -> int:
    """The port, or for 0 one that the system picks."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # The socket that uvicorn shares between workers takes IPv4 too.
        both = family == socket.AF_INET6 and workers > 1 and socket.has_dualstack_ipv6()
        with socket.create_server((host, port), family=family, dualstack_ipv6=both) as probe:
            return probe.getsockname()[1]
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise YatzyError(
            f"cannot listen on {host}:{port}: {reason}; choose another --port or --host"
        ) from None


def _allow_many_connections() -> None:
    """Each waiting player holds one, and a process often starts with room for a thousand."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _greeting(settings: Settings, host: str, port: int) -> str:
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/" + "docs" * settings.api_only
    key = "with" if settings.api_key else "without"
    return f"Serving on {address} ({key} an API key; Ctrl-C stops it)"


def _print_when_ready(greeting: str, notices: Connection, workers: int) -> None:
    """It goes on reading, since each worker that replaces another sends a notice too."""
    with contextlib.suppress(EOFError):
        for count in itertools.count(1):
            notices.recv()
            if count == workers:
                print(greeting, flush=True)


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        """While this process also holds a worker's end of their pipe, a worker that dies during a
        health check looks like a silent one, and is waited for until `_HUNG_SECONDS` are up."""
        for worker in self.processes:
            worker.child_conn.close()
        super().keep_subprocess_alive()


def _serve(config: uvicorn.Config) -> None:
    """Until a signal. If a worker cannot start, it exits with a failure, and the log says why."""
    if config.workers == 1:
        server = uvicorn.Server(config)
        server.run()
        has_failed = not server.started
    else:
        supervisor = _Supervisor(config, sockets=[config.bind_socket()])
        supervisor.run()
        has_failed = any(each.exitcode == STARTUP_FAILURE for each in supervisor.processes)
    if has_failed:
        sys.exit(STARTUP_FAILURE)


def run(settings: Settings, host: str, port: int, workers: int, proxies: str) -> None:
    trusted = trusted_proxies(proxies)
    port = _free_port(host, port, workers)
    if (shared := os.environ.get(SHARED_FOLDER)) is not None and not Path(shared).is_dir():
        raise YatzyError(f"{SHARED_FOLDER} names no folder: make {shared}, or unset it")
    app = create_app(settings)  # it refuses a robot that cannot be served
    if not settings.api_only:
        stored_figures(app.state.robot.rules)  # or else the first hint would wait for them
    notices, to_main = multiprocessing.Pipe(duplex=False)
    config = uvicorn.Config(
        app if workers == 1 else create_worker_app,
        factory=workers > 1,
        host=host,
        port=port,
        workers=workers,
        ws="none",
        log_config=log_config(settings.quiet),
        access_log=False,
        forwarded_allow_ips=trusted,
        callback_notify=ReadyNotice(to_main),
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
        timeout_worker_healthcheck=_HUNG_SECONDS,
    )
    for tag, notes in app.state.site.language_notes().items():
        line = {"event": "incomplete_language", "language": tag} | notes
        logging.getLogger("yatzy").warning(line)
    with contextlib.ExitStack() as stack:
        if shared is None and workers > 1:
            shared = str(stack.enter_context(scratch_in(Path(tempfile.gettempdir()))))
            Path(shared).mkdir(0o700)
        if not settings.api_only:  # the last check, since it may migrate the database
            Store(settings.data, settings.database).close()
        settings.publish()
        if shared is not None:
            os.environ[SHARED_FOLDER] = shared
        _allow_many_connections()
        # Uvicorn finishes the requests under way, and then raises the signal again for this one.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        arguments = (_greeting(settings, host, port), notices, workers)
        threading.Thread(target=_print_when_ready, args=arguments, daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            _serve(config)
