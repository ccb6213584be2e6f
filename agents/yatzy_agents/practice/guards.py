"""Middleware that limits each client's rate, and sets the security headers."""

import math
import time
from collections import OrderedDict

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.settings import BURST_SECONDS

_MOST_CLIENTS = 50_000
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; form-action 'self'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


class RateLimit:
    """A token bucket for each address. The longest silent are forgotten first."""

    def __init__(self, rate: float) -> None:
        self.rate, self._burst = rate, max(rate * BURST_SECONDS, 1)
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def wait(self, client: str, now: float) -> float:
        """0 if a request may pass, or else the seconds until one may."""
        tokens, then = self._buckets.pop(client, (self._burst, now))
        tokens = min(tokens + (now - then) * self.rate, self._burst)
        self._buckets[client] = (tokens - (tokens >= 1), now)
        if len(self._buckets) > _MOST_CLIENTS:
            self._buckets.popitem(last=False)
        return max(1 - tokens, 0) / self.rate


class Guards:
    def __init__(self, app: ASGIApp, rate_limit: float) -> None:
        self._app = app
        self._limit = RateLimit(rate_limit) if rate_limit else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._app
        if self._limit and scope["type"] == "http" and not scope["path"].endswith("/healthz"):
            client = (scope["client"] or ("",))[0]
            if wait := self._limit.wait(client, time.monotonic()):
                message = f"more than {self._limit.rate:g} requests a second: wait, and try again"
                app = Refusal(
                    429, "rate_limit", message, {"retry-after": str(math.ceil(wait))}
                ).response()
        await app(scope, receive, send_with_headers)
