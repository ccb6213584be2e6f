"""Starts a local Ray, or joins a cluster."""

import contextlib
import logging
import os
import socket
from collections.abc import Iterator
from typing import Any
from unittest import mock

from yatzy_agents.extras import require
from yatzy_env.engine.threads import available_cores
from yatzy_env.errors import YatzyError, argument

_LOOPBACK = ("127.", "localhost", "[::1]")
_OBJECT_STORE_BYTES = 256 * 2**20
_CONNECT_SECONDS = 5


@contextlib.contextmanager
def on_loopback() -> Iterator[None]:
    """A Ray started in here listens on loopback alone, and looks up nothing outside.

    Ray has no setting for the last part: even with the dashboard and usage statistics off, its
    API server asks the cloud providers' metadata addresses where it runs. So that is not started.
    """
    variables = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    with (
        mock.patch.dict(os.environ, variables),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield


def _check_reachable(address: str) -> None:
    """Ray itself would retry for many minutes."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, ValueError, OverflowError):
        raise YatzyError(
            f"no Ray cluster answers at {address}: give its HOST:PORT, "
            f"or leave out {argument('address')}"
        ) from None


@contextlib.contextmanager
def ray_session(cores: int | None = None, address: str | None = None) -> Iterator[Any]:
    """Gives the `ray` module, connected. A connection that the caller made already is kept."""
    require("cluster")
    is_local = address is None or address.startswith(_LOOPBACK)
    with on_loopback() if is_local else contextlib.nullcontext():
        import ray

        if ray.is_initialized():
            yield ray
            return
        where: dict[str, Any] = {"address": address}
        if address is None:
            where = {"address": "local", "num_cpus": cores or available_cores()}
            where |= {"include_dashboard": False, "object_store_memory": _OBJECT_STORE_BYTES}
        elif address != "auto":
            _check_reachable(address)
        try:
            ray.init(**where, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError) as error:
            raise YatzyError(f"cannot connect to Ray: {error}") from None
        try:
            yield ray
        finally:
            ray.shutdown()
