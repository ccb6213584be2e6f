"""The requests' bodies: how they are read and checked."""

import secrets
import unicodedata
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    StrictInt,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
)
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request

from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.schemas import MOVE, POSITION
from yatzy_agents.practice.settings import MAX_BATCH, MAX_BODY_BYTES, MAX_NAME_LENGTH, MAX_NESTING
from yatzy_env import Move, Position, Rules
from yatzy_env.errors import YatzyError, suggestion
from yatzy_env.files import decode_text, parse_json

_SMALL_BODY = 4096  # bytes; a larger one is parsed off the event loop


def _plain_name(name: str) -> str:
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in name):
        raise ValueError("a name cannot hold control characters")
    return name.strip()


def _position(data: object, info: ValidationInfo) -> Position:
    return Position.from_dict(data, info.context)


APosition = Annotated[Position, PlainValidator(_position), WithJsonSchema(POSITION)]
AMove = Annotated[Move, PlainValidator(Move.from_dict), WithJsonSchema(MOVE)]
Level = Literal["beginner", "easy", "medium", "hard", "champion"]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_plain_name)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class HintRequest(Body):
    position: APosition


class RobotRequest(Body):
    level: Level = "champion"
    seed: Annotated[StrictInt, Field(ge=0, lt=2**64)] | None = None

    def seed_or_drawn(self) -> int:
        """A drawn seed fits a JavaScript number."""
        return secrets.randbits(53) if self.seed is None else self.seed


class MoveRequest(RobotRequest):
    position: APosition


class BatchRequest(RobotRequest):
    positions: Annotated[list[APosition], Field(max_length=MAX_BATCH)]


class Seating(Body):
    name: Name = ""


class NewPractice(Seating):
    level: Level = "champion"


class PlayersMove(Body):
    step: Annotated[StrictInt, Field(ge=0)]  # the game's `step` when the player chose
    move: AMove


Model = TypeVar("Model", bound=Body)


def _too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        nested = [item for item in level if isinstance(item, dict | list)]
        if not nested:
            return False
        level = [
            inner
            for item in nested
            for inner in (item.values() if isinstance(item, dict) else item)
        ]
    return True


def _parsed(raw: bytes, model: type[Model], rules: Rules) -> Model:
    try:
        data = parse_json(decode_text(raw, "the body"), "the body") if raw else {}
    except YatzyError as error:
        raise Refusal(400, "bad_json", str(error)) from None
    if raw.count(b"[") + raw.count(b"{") > MAX_NESTING and _too_deep(data):
        raise Refusal(400, "too_deep", f"the body nests deeper than {MAX_NESTING} levels")
    if not isinstance(data, dict):
        raise Refusal(422, "bad_request", "the body must be a JSON object")
    for key in data:
        if key not in model.model_fields:
            raise Refusal(
                422,
                "bad_request",
                f"unknown key {key[:60]!r}: {suggestion(key, model.model_fields)}",
            )
    try:
        return model.model_validate(data, context=rules)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place, reason = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise Refusal(422, "bad_request", f"{place}: {reason}") from None


async def read_body(request: Request, model: type[Model]) -> Model:
    too_large = f"the body is larger than {MAX_BODY_BYTES:,} bytes"
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise Refusal(413, "too_large", too_large)
    raw = b""
    try:
        async for chunk in request.stream():
            raw += chunk
            if len(raw) > MAX_BODY_BYTES:
                raise Refusal(413, "too_large", too_large)
    except ClientDisconnect:
        raise Refusal(400, "cut_off", "the body was cut off") from None
    rules = request.app.state.inference.robot.rules  # the only ones that positions may be of
    if len(raw) <= _SMALL_BODY:
        return _parsed(raw, model, rules)
    return await run_in_threadpool(_parsed, raw, model, rules)
