"""How the server refuses a request."""

from collections.abc import Mapping, Sequence
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import Scope


class Refusal(HTTPException):
    """`code` is for programs, such as the page. The detail is for people."""

    def __init__(
        self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None
    ) -> None:
        # A detail may quote broken text from a request, which UTF-8 cannot carry.
        super().__init__(status, detail.encode(errors="backslashreplace").decode(), headers)
        self.code = code

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, (self.status_code, self.code, self.detail, self.headers)

    def to_dict(self) -> dict[str, str]:
        return {"code": self.code, "detail": self.detail}

    def response(self, scope: Scope) -> JSONResponse:
        """It also puts the code in the request's log line."""
        scope["logged"]["code"] = self.code
        return JSONResponse(self.to_dict(), self.status_code, self.headers)


def bad_request(reason: object, place: Sequence[object] = ()) -> Refusal:
    """`place` is the path to the faulty value, such as ("positions", 3)."""
    where = f"{'.'.join(map(str, place))}: " if place else ""
    return Refusal(422, "bad_request", where + str(reason).removeprefix("Value error, "))
