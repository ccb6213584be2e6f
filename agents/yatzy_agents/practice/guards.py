"""Limits each client's rate, checks the API key, and sets the security headers."""

import math
import secrets
import time
from collections import OrderedDict
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.seats import token_of
from yatzy_agents.practice.settings import BURST_SECONDS

_MOST_CLIENTS = 50_000
_PROBES = ("/healthz", "/readyz")
_ADDED_OR_DROPPED_SLASH = 307
_POLICY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"
_HEADERS = [
    (b"content-security-policy", _POLICY),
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
                if message["status"] == _ADDED_OR_DROPPED_SLASH:
                    MutableHeaders(scope=message)["location"] = _relative_location(scope)
            await send(message)

        app = self._app
        if self._limit and scope["type"] == "http" and not scope["path"].endswith(_PROBES):
            client = (scope["client"] or ("",))[0]
            if wait := self._limit.wait(client, time.monotonic()):
                message = f"more than {self._limit.rate:g} requests a second: wait, and try again"
                app = Refusal(
                    429, "rate_limit", message, {"retry-after": str(math.ceil(wait))}
                ).response()
        await app(scope, receive, send_with_headers)


def _relative_location(scope: Scope) -> str:
    """The router's own address would lack a proxy's prefix."""
    bare = scope["path"].rstrip("/")
    slashes, last = len(scope["path"]) - len(bare), quote(bare.rpartition("/")[2])
    location = "../" * slashes + last if slashes else f"./{last}/"
    return location + ("?" + query if (query := scope["query_string"].decode("latin-1")) else "")


def require_key(request: Request) -> None:
    """Prometheus sends it as a bearer token."""
    key = request.app.state.settings.api_key
    sent = request.headers.get("x-api-key", token_of(request))
    if key is not None and not secrets.compare_digest(key.encode(), (sent or "").encode()):
        if sent is None:
            raise Refusal(401, "no_key", "send the server's API key as 'X-API-Key: KEY'")
        raise Refusal(401, "wrong_key", "this API key is not the server's")
