"""The requests' bodies: how they are read and checked."""

import secrets
import unicodedata
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PlainValidator,
    PrivateAttr,
    StrictBool,
    StrictInt,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from starlette.requests import Request

from yatzy_agents.coaching.reasons import LANGUAGES
from yatzy_agents.players.robots import Robot
from yatzy_agents.players.strengths import LEVELS
from yatzy_agents.practice.back_room import Robots
from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.schemas import MOVE, POSITION, RECORD, STRING, array_of, object_of
from yatzy_agents.practice.settings import (
    MAX_BATCH,
    MAX_ID_LENGTH,
    MAX_NAME_LENGTH,
    MAX_NESTING,
    MAX_RECORDS,
)
from yatzy_env import Move, Position, Rules
from yatzy_env.errors import YatzyError, suggestion
from yatzy_env.files import decode_text, parse_json
from yatzy_env.text.dice import dice_as_typed
from yatzy_env.values import read_keys, without_overrides

_SMALL_BODY = 4096  # bytes; a larger one is parsed in the back room


def _plain_name(name: str) -> str:
    if any(unicodedata.category(char) in ("Cc", "Cs") for char in name):
        raise ValueError("a name cannot hold control characters")
    return without_overrides(name).strip()


def _position(data: object, info: ValidationInfo) -> Position:
    return Position.from_dict(data, info.context)


def is_id(value: Any) -> bool:
    return type(value) in (str, int) and len(str(value)) <= MAX_ID_LENGTH


def _id(value: Any) -> Any:
    if not is_id(value):
        raise ValueError(f"it must be a whole number, or text of up to {MAX_ID_LENGTH} characters")
    return value


APosition = Annotated[Position, PlainValidator(_position), WithJsonSchema(POSITION)]
AMove = Annotated[Move, PlainValidator(Move.from_dict), WithJsonSchema(MOVE)]
AnId = Annotated[Any, PlainValidator(_id), WithJsonSchema({"type": ["string", "integer"]})]
Level = Literal[LEVELS]  # type: ignore[valid-type]
Language = Literal[LANGUAGES]  # type: ignore[valid-type]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_plain_name)]
Count = Annotated[StrictInt, Field(ge=0)]
_EXAMPLE = POSITION["examples"][0]


def _example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Known(Body):
    """Its `id` comes back in the answer."""

    id: AnId | None = None

    @property
    def echo(self) -> dict[str, Any]:
        return {} if self.id is None else {"id": self.id}


class Opposed(Body):
    """Names the robot's level, or its strength: a solo mean."""

    level: Level = "champion"
    strength: Annotated[float, Field(strict=True, allow_inf_nan=False)] | None = None

    @property
    def names_level(self) -> bool:
        return "level" in self.model_fields_set or self.strength is not None

    def level_for(self, robot: Robot, otherwise: str | float = "champion") -> str | float:
        if self.strength is None:
            return self.level if self.names_level else otherwise
        if "level" in self.model_fields_set:
            raise Refusal(422, "bad_request", "give `level` or `strength`, not both")
        try:
            robot.place_of(self.strength)
        except YatzyError as error:
            raise Refusal(422, "bad_request", f"strength: {error}") from None
        return self.strength


class HintRequest(Opposed, Known):
    """With a level or a strength, the chances of winning are against that."""

    model_config = _example(position=_EXAMPLE, languages=["en"])
    position: APosition
    languages: Annotated[list[Language], Field(max_length=len(LANGUAGES))] = []


class RobotRequest(Opposed, Known):
    seed: Annotated[StrictInt, Field(ge=0, lt=2**64)] | None = None

    def seed_or_drawn(self) -> int:
        """A drawn seed fits a JavaScript number."""
        return secrets.randbits(53) if self.seed is None else self.seed


class MoveRequest(RobotRequest):
    model_config = _example(position=_EXAMPLE, level="easy", id="turn-1")
    position: APosition
    _dice: Any = PrivateAttr()

    @model_validator(mode="wrap")
    @classmethod
    def _note_dice(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        body, sent = handler(data), data["position"]
        is_object = isinstance(sent, dict)
        body._dice = read_keys(sent, ("dice",), "it", set())["dice"] if is_object else sent.dice
        return body

    @property
    def dice_as_sent(self) -> list[int]:
        return dice_as_typed(self._dice)


class BatchRequest(RobotRequest):
    """Either `positions`, or `requests`: bodies of the single route, each answered alone."""

    model_config = _example(requests=[{"position": _EXAMPLE, "level": "easy", "id": 1}])
    positions: Annotated[list[APosition], Field(max_length=MAX_BATCH)] = []
    requests: Annotated[list[Any], Field(max_length=MAX_BATCH)] | None = None

    @model_validator(mode="after")
    def _has_one_list(self) -> Self:
        if ("positions" in self.model_fields_set) == (self.requests is not None):
            raise ValueError("give either `positions` or `requests`")
        return self


class StrengthRequest(Known):
    """One player's records, oldest first, and their name or their seat in all of them."""

    model_config = _example(records=[RECORD], player="you")
    records: Annotated[list[dict[str, Any]], Field(max_length=MAX_RECORDS)]
    player: AnId | None = None
    seat: Literal[0, 1] | None = None


class Seating(Body):
    model_config = _example(name="Mina")
    name: Name = ""


class Joining(Seating):
    """With a `token` that the client drew at random and kept, joining is safe to repeat."""

    token: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{32,128}$")] | None = None


class NewPractice(Seating, Opposed):
    model_config = _example(name="Mina", level="easy")


class PlayersMove(Body):
    model_config = _example(step=0, move={"keep": []})
    step: Count  # the game's `step` when the player chose
    move: AMove
    revision: Count | None = None  # after a take-back, a step's number comes again
    tutor: StrictBool = False  # a costly move is then not made, and the answer has a `warning`


class TakeBack(Body):
    model_config = _example(revision=1)
    revision: Count


class _Seat(Body):
    id: Annotated[str, Field(max_length=MAX_ID_LENGTH)]
    token: Annotated[str, Field(max_length=MAX_ID_LENGTH)]


class Seats(Body):
    """Games of one player, each as its `id` and the seat's `token`."""

    model_config = _example(games=[{"id": "ID", "token": "TOKEN"}])
    games: Annotated[
        list[_Seat],
        Field(max_length=MAX_RECORDS),
        WithJsonSchema(array_of(object_of(id=STRING, token=STRING))),
    ]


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


def parsed(raw: bytes, model: type[Model], rules: Rules) -> Model:
    """`rules` are the only ones that positions may be of."""
    try:
        data = parse_json(decode_text(raw, "the body"), "the body") if raw else {}
    except YatzyError as error:
        raise Refusal(400, "bad_json", str(error)) from None
    if raw.count(b"[") + raw.count(b"{") > MAX_NESTING and _too_deep(data):
        raise Refusal(400, "too_deep", f"the body nests deeper than {MAX_NESTING} levels")
    return checked(data, model, rules)


def checked(data: Any, model: type[Model], rules: Rules) -> Model:
    if not isinstance(data, dict):
        raise Refusal(422, "bad_request", "the body must be a JSON object")
    known = model.model_fields
    for key, value in data.items():
        if key not in known:
            raise Refusal(422, "bad_request", f"unknown key {key[:60]!r}: {suggestion(key, known)}")
        if isinstance(value, list) and len(value) > MAX_BATCH:  # before each gets its own error
            raise Refusal(422, "bad_request", f"{key}: no list holds more than {MAX_BATCH} items")
    try:
        return model.model_validate(data, context=rules)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        place, reason = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise Refusal(422, "bad_request", f"{place[:100]}: {reason}" if place else reason) from None


def _parsed_as_job(robots: Robots, raw: bytes, model: type[Model]) -> Model:
    return parsed(raw, model, robots.served.rules)


async def read_body(request: Request, model: type[Model]) -> Model:
    state = request.app.state
    raw = await state.uploads.body(request)
    if len(raw) <= _SMALL_BODY:
        return parsed(raw, model, state.inference.robot.rules)
    return await state.back_room.run(_parsed_as_job, raw, model)
