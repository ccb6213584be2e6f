"""Receives the requests' bodies as JSON, within limits of time, memory and depth."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect

from yatzy_agents.practice.refusals import Refusal
from yatzy_agents.practice.settings import MAX_NESTING
from yatzy_env import YatzyError
from yatzy_env.files import decode_text, parse_json

UPLOAD_SECONDS = 30
MOST_HELD_BYTES = 16 * 2**20  # of all the unfinished uploads in one worker
_SMALL_BYTES = 4096  # a larger body is decoded in a thread, so that moves go on meanwhile


class JsonRoute(APIRoute):
    """Takes a body for JSON whatever its content type, since `curl -d` calls it a form. No route
    trusts a cookie, so another site's form gains nothing by that."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_json(request: Request) -> Response:
            MutableHeaders(scope=request.scope)["content-type"] = "application/json"
            return await handle(_JsonRequest(request.scope, request.receive))

        return handle_as_json


class _JsonRequest(Request):
    """Its JSON is read as the project's files are. No body stands for an empty object."""

    _received = b""

    async def body(self) -> bytes:
        self._received = self._received or await self.app.state.uploads.receive(self) or b"{}"
        return self._received

    async def json(self) -> Any:
        body = await self.body()
        return (
            _decode(body) if len(body) <= _SMALL_BYTES else await asyncio.to_thread(_decode, body)
        )


def _decode(body: bytes) -> Any:
    try:
        data = parse_json(decode_text(body, "the body"), "the body")
    except YatzyError as error:
        raise Refusal(400, "bad_json", str(error)) from None
    level = [data]
    for _ in range(MAX_NESTING + 1):
        if not (nested := [each for each in level if isinstance(each, (dict, list))]):
            return data
        level = [
            item for each in nested for item in (each.values() if type(each) is dict else each)
        ]
    raise Refusal(400, "too_deep", f"the body nests deeper than {MAX_NESTING} levels")


class Uploads:
    """When too much is held, the upload that has been silent for longest is dropped."""

    def __init__(self) -> None:
        self._held: dict[asyncio.Timeout, bytearray] = {}
        self._bytes = 0

    async def receive(self, request: Request) -> bytes:
        body, size, deadline = bytearray(), 0, asyncio.timeout(UPLOAD_SECONDS)
        try:
            async with deadline:
                async for chunk in request.stream():
                    if len(body) < size:  # it has been dropped
                        raise TimeoutError
                    size += len(chunk)
                    self._hold(deadline, body, chunk)
            return bytes(body)
        except ClientDisconnect:
            raise Refusal(400, "cut_off", "the body was cut off") from None
        except TimeoutError:
            message = "the body came too slowly: send it again"
            raise Refusal(408, "too_slow", message, {"connection": "close"}) from None
        finally:
            self._let_go(deadline)

    def _hold(self, deadline: asyncio.Timeout, body: bytearray, chunk: bytes) -> None:
        self._held.pop(deadline, None)
        self._held[deadline] = body  # last in the order of silence
        body += chunk
        self._bytes += len(chunk)
        while self._bytes > MOST_HELD_BYTES:
            self._let_go(silent := next(iter(self._held)))
            if not silent.expired():
                silent.reschedule(asyncio.get_running_loop().time())

    def _let_go(self, deadline: asyncio.Timeout) -> None:
        body = self._held.pop(deadline, bytearray())
        self._bytes -= len(body)
        body.clear()
