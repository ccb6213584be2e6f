"""How the server answers, and how it refuses."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.responses import Response


class Refusal(Exception):
    """A 4xx answer. `code` is for programs, such as the page; the message is for people."""

    def __init__(
        self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
    ):
        super().__init__(message)
        self.status, self.code, self.headers = status, code, headers

    def response(self) -> Response:
        return reply({"code": self.code, "detail": str(self)}, self.status, self.headers)


def reply(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """JSON in ASCII, which can carry any text that a client sent, however broken."""
    headers = {"cache-control": "no-store", **(headers or {})}
    return Response(json.dumps(data, separators=(",", ":")), status, headers, "application/json")
