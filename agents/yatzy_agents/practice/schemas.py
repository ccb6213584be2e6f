"""The pieces of the OpenAPI description."""

from typing import Any

from pydantic import BaseModel

from yatzy_agents.evaluation.records import ENDINGS
from yatzy_env.rules import DEFAULT
from yatzy_env.rules.labels import ALL_NAMES


def object_of(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def array_of(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


INTEGER, NUMBER, STRING, BOOLEAN = (
    {"type": kind} for kind in ("integer", "number", "string", "boolean")
)
OBJECT = {"type": "object"}
REFUSAL = object_of(code=STRING, detail=STRING)
_DICE = array_of(INTEGER | {"minimum": 1, "maximum": 6}) | {"maxItems": 5}
_CARD = object_of(**{key: {"type": ["integer", "null"]} for key in (*ALL_NAMES, "yatzy_bonuses")})
RULES = {"type": ["string", "object"], "description": "By default, and only, those of the robot."}
MOVE = {
    "oneOf": [
        object_of(keep=_DICE) | {"required": ["keep"]},
        object_of(score={"enum": list(ALL_NAMES)}) | {"required": ["score"]},
    ],
    "examples": [{"keep": [4, 4, 4]}, {"score": "fours"}],
}
POSITION = object_of(
    dice=_DICE | {"minItems": 5},
    rolls_left={"enum": [0, 1, 2]},
    card=_CARD,
    opponent=_CARD,
    rules=RULES,
) | {
    "required": ["dice", "rolls_left"],
    "description": "A box that is absent or null is open. Without `opponent` the game is solo.",
    "examples": [{"dice": [4, 4, 4, 1, 6], "rolls_left": 2, "card": {"ones": 3}}],
}
GAME = object_of(
    id=STRING,
    status={"enum": ["waiting", "playing", "finished"]},
    **dict.fromkeys(
        ("revision", "step", "seat", "turn", "round", "rolls_left", "outcome", "take_backs"),
        INTEGER,
    ),
    **{key: {"type": ["string", "null"]} for key in ("level", "rematch")},
    **{key: {"type": ["integer", "null"]} for key in ("ended_by", "rematch_by")},
    strength={"type": ["number", "null"]},
    names=array_of(STRING),
    dice=array_of(INTEGER),
    cards=array_of(OBJECT),
    recent=array_of(OBJECT),
    offers=OBJECT,
    joker={"enum": ["own", "lower", "zero", None]},
    ending={"enum": [*ENDINGS, None]},
    presence={"enum": ["here", "away", "left", None]},
    warning=OBJECT | {"description": "The hint, if the tutor held a move back."},
)
_ROLLS = "11146 22256 33314 44412 55523 66612 55534 66665 22333 12346 23456 12256 45566"
#: The shortest finished game: each first roll goes in the next box.
RECORD = {
    "format": "yatzy-game",
    "version": 1,
    "players": ["you"],
    "steps": [
        {"seat": 0, "dice": dice, "move": {"score": box}}
        for dice, box in zip(_ROLLS.split(), DEFAULT.boxes, strict=True)
    ],
}
SECURITY = {
    "key": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "token": {"type": "http", "scheme": "bearer", "description": "A seat's token."},
}


def described(
    model: type[BaseModel] | None,
    answer: dict[str, Any],
    status: int = 200,
    header: dict[str, Any] | None = None,
    needs: str | None = None,
) -> dict[str, Any]:
    """A route's arguments for the OpenAPI description. FastAPI cannot infer them, because routes
    read their own bodies in order to limit them and to refuse duplicate keys. `needs` is a key of
    `SECURITY`."""

    def content(schema: dict[str, Any]) -> dict[str, Any]:
        example = {"example": schema["examples"][0]} if "examples" in schema else {}
        return {"content": {"application/json": {"schema": schema} | example}}

    responses = {
        status: {"description": "Done"} | content(answer),
        "4XX": {"description": "Refused"} | content(REFUSAL),
    }
    extra: dict[str, Any] = {"requestBody": content(model.model_json_schema())} if model else {}
    extra |= {"parameters": [header]} if header else {}
    extra |= {"security": [{needs: []}]} if needs else {}
    return {"responses": responses, "openapi_extra": extra, "status_code": status}
