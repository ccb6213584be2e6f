"""Starts the server, after checking all that could stop it."""

import signal
import socket
import sys

import uvicorn

from yatzy_agents.practice.app import served_robot
from yatzy_agents.practice.settings import Settings
from yatzy_agents.practice.store import Store
from yatzy_env.errors import YatzyError

_GRACE_SECONDS = 30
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


def run(settings: Settings, host: str, port: int, workers: int, proxies: str) -> None:
    port = _free_port(host, port)
    served_robot(settings)
    Store(settings.data).close()
    settings.publish()
    # Uvicorn finishes the requests under way, and then raises the signal again for this handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    print(
        f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}/ (Ctrl-C stops it)",
        flush=True,
    )
    uvicorn.run(
        "yatzy_agents.practice.app:create_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        ws="none",
        log_level="warning",
        access_log=False,
        forwarded_allow_ips=proxies,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
