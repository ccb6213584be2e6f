"""One log line a request, and the Prometheus metrics.

A line names the route and never the path, a header or a body, so it holds no token or invitation.
"""

import collections
import contextlib
import datetime
import json
import logging
import os
import re
import sys
import threading
import time
from typing import Any

import prometheus_client as prometheus
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # where several workers keep their counts
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_MOST_LINES, _FLUSH_SECONDS = 20_000, 0.05
_log = logging.getLogger("yatzy")


class Metrics:
    def __init__(self) -> None:
        self._registry = own = prometheus.CollectorRegistry()
        self.requests = prometheus.Counter(
            "yatzy_requests", "Requests answered.", ["method", "route", "status"], registry=own
        )
        self.seconds = prometheus.Histogram(
            "yatzy_request_seconds", "Time to answer.", ["route"], registry=own, buckets=_BUCKETS
        )
        self.games = prometheus.Counter(
            "yatzy_games", "Games begun and ended.", ["kind", "event"], registry=own
        )
        self.store_errors = prometheus.Counter(
            "yatzy_store_errors", "Requests that the database failed.", registry=own
        )

    def response(self) -> Response:
        registry = self._registry
        if SHARED_FOLDER in os.environ:
            MultiProcessCollector(registry := prometheus.CollectorRegistry())
        return Response(prometheus.generate_latest(registry), media_type=_TEXT_FORMAT)


_TEXT_FORMAT = "text/plain; version=0.0.4"


class Monitor:
    """Middleware. A route may add to its line through `scope["logged"]`."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status, more = time.perf_counter(), 500, scope.setdefault("logged", {})

        async def send_noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_noted)
        finally:
            seconds, route = time.perf_counter() - start, _route(scope)
            method = scope["method"] if scope["method"] in _METHODS else "other"
            self._metrics.requests.labels(method, route, status).inc()
            if "waited" not in more:
                self._metrics.seconds.labels(route).observe(seconds)
            line = {"event": "request", "method": method, "route": route, "status": status}
            line |= {"ms": round(seconds * 1000, 2), "client": (scope["client"] or [None])[0]}
            _log.log(logging.ERROR if status >= 500 else logging.INFO, line | _id(scope) | more)


def _route(scope: Scope) -> str:
    route, path = getattr(scope.get("route"), "path", None), scope["path"]
    if route is None and "endpoint" in scope:
        route = "/static" if "/static/" in path else path
    return route or "unmatched"


def _id(scope: Scope) -> dict[str, str]:
    """The proxy's, by which its log and this one can be joined."""
    for name, value in scope["headers"]:
        if name == b"x-request-id" and re.fullmatch(rb"[\w.-]{1,100}", value):
            return {"request_id": value.decode()}
    return {}


class JsonLines(logging.Handler):
    """Writes to standard error from a thread, so that a slow reader never holds up a request."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: collections.deque[logging.LogRecord] = collections.deque()
        self._dropped, self._closing = 0, threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, name="log", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if len(self._waiting) < _MOST_LINES:
            self._waiting.append(record)
        else:
            self._dropped += 1

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.datetime.fromtimestamp(record.created, datetime.UTC)
        line = {"time": when.isoformat(timespec="milliseconds"), "level": record.levelname.lower()}
        is_ours = isinstance(record.msg, dict)
        facts: Any = record.msg if is_ours else {"event": "note", "text": super().format(record)}
        return json.dumps(line | facts)

    def close(self) -> None:
        self._closing.set()
        self._writer.join(2)
        super().close()

    def _write_until_closed(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._closing.wait(_FLUSH_SECONDS)
            if dropped := self._dropped:
                self._dropped -= dropped
                _log.warning({"event": "log_lines_dropped", "lines": dropped})
            while self._waiting:  # a few at a time, so that several workers' lines stay whole
                records = [self._waiting.popleft() for _ in range(min(len(self._waiting), 10))]
                with contextlib.suppress(OSError):
                    text = "".join(self.format(record) + "\n" for record in records)
                    os.write(sys.stderr.fileno(), text.encode())


class WorkerDeaths(logging.Filter):
    """Keeps uvicorn's warnings, and makes one of a worker's death, which it notes as routine."""

    def filter(self, record: logging.LogRecord) -> bool:
        if died := re.fullmatch(r"Child process \[(\d+)\] died", str(record.msg)):
            _log.warning({"event": "worker_replaced", "pid": int(died[1])})
        return record.levelno >= logging.WARNING


def log_config(quiet: bool) -> dict[str, Any]:
    """For `logging.config.dictConfig`, which each worker calls."""
    levels = {"yatzy": "WARNING" if quiet else "INFO", "uvicorn": "WARNING"}
    loggers = {
        name: {"handlers": ["json"], "level": level, "propagate": False}
        for name, level in levels.items()
    }
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": {"json": {"class": f"{__name__}.JsonLines"}},
        "filters": {"deaths": {"()": f"{__name__}.WorkerDeaths"}},
        "loggers": loggers | {"uvicorn.error": {"level": "INFO", "filters": ["deaths"]}},
    }
