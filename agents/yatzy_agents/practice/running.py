"""Starts the server, after checking all that could stop it."""

import contextlib
import os
import signal
import socket
import sys
import tempfile

import uvicorn

from yatzy_agents.practice.app import served_robot
from yatzy_agents.practice.monitoring import SHARED_FOLDER, log_config
from yatzy_agents.practice.settings import Settings, check_proxies
from yatzy_agents.practice.store import Store
from yatzy_env.errors import YatzyError

_GRACE_SECONDS = 30
_HUNG_SECONDS = 60  # a worker is silent while it loads libraries, which is slow on a busy machine
_KEEP_ALIVE_SECONDS = 75  # longer than a proxy's, so that the proxy is the one to close


def _free_port(host: str, port: int) -> int:
    """The port, or for 0 one that the system picks."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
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


def run(settings: Settings, host: str, port: int, workers: int, proxies: str) -> None:
    check_proxies(proxies)
    port = _free_port(host, port)
    served_robot(settings)
    if not settings.api_only:
        Store(settings.data, settings.database).close()
    settings.publish()
    _allow_many_connections()
    # Uvicorn finishes the requests under way, and then raises the signal again for this handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    key = "with" if settings.api_key else "without"
    address += "docs" * settings.api_only
    print(f"Serving on {address} ({key} an API key; Ctrl-C stops it)", flush=True)
    with contextlib.ExitStack() as stack:
        if workers > 1 and SHARED_FOLDER not in os.environ:
            folder = tempfile.TemporaryDirectory(prefix="yatzy-metrics-")
            os.environ[SHARED_FOLDER] = stack.enter_context(folder)
        uvicorn.run(
            "yatzy_agents.practice.app:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            ws="none",
            log_config=log_config(settings.quiet),
            access_log=False,
            forwarded_allow_ips=proxies,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            timeout_worker_healthcheck=_HUNG_SECONDS,
        )
