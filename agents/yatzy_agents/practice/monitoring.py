"""One log line a request, and the Prometheus metrics.

A line names the route and never the path, a header or a body, so it holds no token or invitation.
"""

import logging
import os
import re
import time
from collections.abc import Iterable

import prometheus_client as prometheus
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # where several workers keep their counts
RESULTS = {1: "won", 0: "drawn", -1: "lost"}
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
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
        about = "Games against the robot, by how they ended for the player."
        self.results = prometheus.Counter(
            "yatzy_results", about, ["level", "outcome"], registry=own
        )
        self.store_errors = prometheus.Counter(
            "yatzy_store_errors", "Requests that the database failed.", registry=own
        )

    def text(self) -> bytes:
        registry = self._registry
        if SHARED_FOLDER in os.environ:
            MultiProcessCollector(registry := prometheus.CollectorRegistry())
        return prometheus.generate_latest(registry)


class Monitor:
    """Middleware. A route may add to its line through `scope["logged"]`."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Iterable[BaseRoute]) -> None:
        self._app, self._metrics = app, metrics
        #: All the labels that there are, by endpoint. Nothing that a client sends can become one.
        self._templates: dict[object, str] = {}
        for route in routes:
            if isinstance(route, Route):
                self._templates[route.endpoint] = route.path.removesuffix("/{path:path}")
            elif isinstance(route, Mount):
                self._templates[route.app] = "/static"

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
            seconds = time.perf_counter() - start
            route = self._templates.get(scope.get("endpoint"), "unmatched")
            method = scope["method"] if scope["method"] in _METHODS else "other"
            self._metrics.requests.labels(method, route, status).inc()
            if "waited" not in more:
                self._metrics.seconds.labels(route).observe(seconds)
            line = {"event": "request", "method": method, "route": route, "status": status}
            line |= {"ms": round(seconds * 1000, 2), "client": (scope["client"] or [None])[0]}
            _log.log(logging.ERROR if status >= 500 else logging.INFO, line | _id(scope) | more)


def _id(scope: Scope) -> dict[str, str]:
    """The proxy's, by which its log and this one can be joined."""
    for name, value in scope["headers"]:
        if name == b"x-request-id" and re.fullmatch(rb"[\w.-]{1,100}", value):
            return {"request_id": value.decode()}
    return {}
