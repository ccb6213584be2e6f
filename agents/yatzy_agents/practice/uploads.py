"""Receives the requests' bodies, within limits of size, time and memory."""

import asyncio

from starlette.requests import ClientDisconnect, Request

from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.settings import MAX_BODY_BYTES

UPLOAD_SECONDS = 30
MOST_HELD_BYTES = 16 * 2**20  # of all the unfinished uploads in one worker
_HANG_UP = {"connection": "close"}


class Uploads:
    """When too much is held, the upload that has been silent for longest gives way."""

    def __init__(self) -> None:
        self._held: dict[asyncio.Timeout, bytearray] = {}
        self._bytes = 0

    async def body(self, request: Request) -> bytes:
        too_large = f"the body is larger than {MAX_BODY_BYTES:,} bytes"
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise Refusal(413, "too_large", too_large)
        body, size, deadline = bytearray(), 0, asyncio.timeout(UPLOAD_SECONDS)
        try:
            async with deadline:
                async for chunk in request.stream():
                    if (size := size + len(chunk)) > MAX_BODY_BYTES:
                        raise Refusal(413, "too_large", too_large)
                    if len(body) + len(chunk) < size:  # it has given way
                        raise TimeoutError
                    self._hold(deadline, body, chunk)
            return bytes(body)
        except ClientDisconnect:
            raise Refusal(400, "cut_off", "the body was cut off") from None
        except TimeoutError:
            message = "the body came too slowly: send it again"
            raise Refusal(408, "too_slow", message, _HANG_UP) from None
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
