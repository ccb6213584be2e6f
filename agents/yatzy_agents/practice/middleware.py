"""What every request passes through: the limits on its size and its rate, and the headers."""

import math
import time
from collections import OrderedDict
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from yatzy_agents.practice.page import POLICY
from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.settings import BURST_SECONDS, MAX_BODY_BYTES

_MOST_CLIENTS = 50_000
_PROBES = ("/healthz", "/readyz")
_ADDED_OR_DROPPED_SLASH, _TOO_LARGE = 307, 413
_SECURITY_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]


class BodyLimit:
    """Starlette's limit. Its answer is plain text, so a refusal is sent in its place."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_too_large = False

        async def send_unless_too_large(message: Message) -> None:
            nonlocal is_too_large
            is_too_large |= message.get("status") == _TOO_LARGE
            if not is_too_large:
                await send(message)

        await self._app(scope, receive, send_unless_too_large)
        if is_too_large:
            message = f"the body is larger than {MAX_BODY_BYTES:,} bytes"
            await Refusal(_TOO_LARGE, "too_large", message).response(scope)(scope, receive, send)


class RateLimit:
    """A token bucket for each address. The longest silent are forgotten first."""

    def __init__(self, app: ASGIApp, rate: float) -> None:
        self._app, self._rate, self._burst = app, rate, max(rate * BURST_SECONDS, 1)
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, is_counted = self._app, scope["type"] == "http" and not scope["path"].endswith(_PROBES)
        if is_counted and (wait := self.wait((scope["client"] or ("",))[0], time.monotonic())):
            message = f"more than {self._rate:g} requests a second: wait, and try again"
            retry = {"retry-after": str(math.ceil(wait))}
            app = Refusal(429, "rate_limit", message, retry).response(scope)
        await app(scope, receive, send)

    def wait(self, client: str, now: float) -> float:
        """0 if a request may pass, or else the seconds until one may."""
        tokens, then = self._buckets.pop(client, (self._burst, now))
        tokens = min(tokens + (now - then) * self._rate, self._burst)
        self._buckets[client] = (tokens - (tokens >= 1), now)
        if len(self._buckets) > _MOST_CLIENTS:
            self._buckets.popitem(last=False)
        return max(1 - tokens, 0) / self._rate


class Headers:
    """Sets the security headers, keeps answers out of caches, and makes redirects relative."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SECURITY_HEADERS]
                headers = MutableHeaders(scope=message)
                headers.setdefault("content-security-policy", POLICY)
                headers.setdefault("cache-control", "no-store")
                if message["status"] == _ADDED_OR_DROPPED_SLASH:
                    headers["location"] = _relative_location(scope)
            await send(message)

        await self._app(scope, receive, send_with_headers)


def _relative_location(scope: Scope) -> str:
    """The router's own address would lack a proxy's prefix."""
    bare = scope["path"].rstrip("/")
    slashes, last = len(scope["path"]) - len(bare), quote(bare.rpartition("/")[2])
    location = "../" * slashes + last if slashes else f"./{last}/"
    return location + ("?" + query if (query := scope["query_string"].decode("latin-1")) else "")
