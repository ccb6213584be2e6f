"""The stateless routes, for a site's own back end, and those that watch the server."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from yatzy_agents.practice import answers, bodies
from yatzy_agents.practice.bodies import read_body
from yatzy_agents.practice.guards import require_key
from yatzy_agents.practice.inference import Inference
from yatzy_agents.practice.replies import Refusal, reply, written
from yatzy_agents.practice.schemas import (
    BOOLEAN,
    INTEGER,
    MOVE,
    NUMBER,
    POSITION,
    REFUSAL,
    RULES,
    STRING,
    array_of,
    described,
    object_of,
)

router = APIRouter(tags=["robot"])
probes = APIRouter(tags=["server"])
_WHY = object_of(
    boxes=array_of(object_of(box=STRING, chance=NUMBER, with_points=NUMBER)),
    points=NUMBER,
    upper_bonus=NUMBER,
)
HINT = object_of(
    position=POSITION,
    moves=array_of(
        object_of(
            move=MOVE,
            expected_total=NUMBER,
            cost=NUMBER,
            win_chance=NUMBER,
            win_chance_is_exact=BOOLEAN,
            play=BOOLEAN,
            why=_WHY,
            reason=object_of(en=STRING, fa=STRING),
        )
    ),
    win_chance_is_estimate=BOOLEAN,
    win_chance_against=STRING,
)
_REPLAY: dict[str, Any] = {"robot": STRING, "seed": INTEGER, "id": {"type": ["string", "integer"]}}
_ANSWER = object_of(
    move=MOVE, hold=array_of(INTEGER), points=INTEGER, bonus=INTEGER, difficulty=NUMBER, **_REPLAY
)
_BATCH = object_of(moves=array_of(MOVE), answers=array_of({"anyOf": [_ANSWER, REFUSAL]}), **_REPLAY)
_OR_NULL = {"type": ["number", "null"]}
MATCH = object_of(
    strength=_OR_NULL, nearest_level=STRING, player_mean=NUMBER, games=INTEGER, passed_over=INTEGER
)
_HEALTH = object_of(status=STRING, robot=STRING, rules=RULES, strengths={"type": ["array", "null"]})


async def _in_back_room(request: Request, job: Callable[..., str]) -> Response:
    require_key(request)
    state = request.app.state
    return written(await state.back_room.run(job, await state.uploads.body(request)))


@router.post("/api/v1/move", **described(bodies.MoveRequest, _ANSWER, needs="key"))
async def move(request: Request) -> Response:
    """The robot's move. The same position, level or strength, and seed always get the same."""
    require_key(request)
    body = await read_body(request, bodies.MoveRequest)
    inference: Inference = request.app.state.inference
    seed = body.seed_or_drawn()
    found = await inference.judged_move(body.position, body.level_for(inference.robot), seed)
    return reply(answers.of_move(body, *found, seed) | {"robot": inference.robot.hash})


@router.post("/api/v1/moves", **described(bodies.BatchRequest, _BATCH, needs="key"))
async def moves(request: Request) -> Response:
    """The robot's `moves` in many `positions`, or its `answers` to many `requests`."""
    return await _in_back_room(request, answers.batch)


@router.post("/api/v1/hint", **described(bodies.HintRequest, HINT, needs="key"))
async def hint(request: Request) -> Response:
    """Every legal move with its `why`, best first by expected final total. One has `play` true."""
    return await _in_back_room(request, answers.hint)


@router.post("/api/v1/strength", **described(bodies.StrengthRequest, MATCH, needs="key"))
async def strength(request: Request) -> Response:
    """The strength that gives a player an even game."""
    return await _in_back_room(request, answers.recommendation)


@probes.head("/healthz", include_in_schema=False)
@probes.get("/healthz", **described(None, _HEALTH))
async def health(request: Request) -> Response:
    """Answers 200 once the server can play."""
    robot = request.app.state.inference.robot
    strengths = robot.ladder and [robot.ladder.lowest, robot.ladder.highest]
    facts = {"robot": robot.hash, "rules": robot.rules.stored(), "strengths": strengths}
    return reply({"status": "ok"} | facts)


@probes.head("/readyz", include_in_schema=False)
@probes.get("/readyz", **described(None, object_of(status=STRING)))
async def readiness(request: Request) -> Response:
    """Answers 200 if games can be stored too, and otherwise 503."""
    state = request.app.state
    if not state.settings.api_only and (trouble := await state.upkeep.trouble()):
        request.scope["logged"]["error"] = trouble
        raise Refusal(503, "storage", "the store cannot be written: the server's log says why")
    return reply({"status": "ready"})


@probes.get("/metrics", response_class=Response, openapi_extra={"security": [{"key": []}]})
async def metrics(request: Request) -> Response:
    """For Prometheus, summed over all the workers."""
    require_key(request)
    return await run_in_threadpool(request.app.state.metrics.response)
