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

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, (self.status, self.code, str(self), self.headers)

    def to_dict(self) -> dict[str, str]:
        return {"code": self.code, "detail": str(self)}

    def response(self) -> Response:
        return reply(self.to_dict(), self.status, self.headers)


def as_json(data: Any) -> str:
    """In ASCII, which can carry any text that a client sent, however broken."""
    return json.dumps(data, separators=(",", ":"))


def reply(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return written(as_json(data), status, headers)


def written(text: str, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """For what is JSON already."""
    headers = {"cache-control": "no-store", **(headers or {})}
    return Response(text, status, headers, "application/json")
