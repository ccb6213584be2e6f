"""The stateless routes, for a site's own back end."""

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from yatzy_agents.evaluation import hints
from yatzy_agents.practice import bodies
from yatzy_agents.practice.bodies import read_body
from yatzy_agents.practice.inference import Inference
from yatzy_agents.practice.replies import reply
from yatzy_agents.practice.schemas import (
    BOOLEAN,
    INTEGER,
    MOVE,
    NUMBER,
    POSITION,
    STRING,
    array_of,
    described,
    object_of,
)

router = APIRouter(tags=["robot"])
HINT = object_of(
    position=POSITION,
    moves=array_of(object_of(move=MOVE, expected_total=NUMBER, cost=NUMBER, win_chance=NUMBER)),
    win_chance_is_estimate=BOOLEAN,
)


@router.get("/healthz", **described(None, object_of(status=STRING, robot=STRING)))
async def health(request: Request) -> Response:
    """Answers 200 once the server can play."""
    return reply({"status": "ok", "robot": request.app.state.inference.robot.hash})


@router.post(
    "/api/v1/move",
    **described(bodies.MoveRequest, object_of(move=MOVE, robot=STRING, seed=INTEGER)),
)
async def move(request: Request) -> Response:
    """The robot's move. The same position, level and seed always get the same move."""
    body = await read_body(request, bodies.MoveRequest)
    inference: Inference = request.app.state.inference
    seed = body.seed_or_drawn()
    (chosen,) = await inference.moves([body.position], body.level, seed)
    return reply({"move": chosen.to_dict(), "robot": inference.robot.hash, "seed": seed})


@router.post(
    "/api/v1/moves",
    **described(bodies.BatchRequest, object_of(moves=array_of(MOVE), robot=STRING, seed=INTEGER)),
)
async def moves(request: Request) -> Response:
    """The robot's move in each of many positions, as the single route would give it."""
    body = await read_body(request, bodies.BatchRequest)
    inference: Inference = request.app.state.inference
    seed = body.seed_or_drawn()
    chosen = [move.to_dict() for move in await inference.moves(body.positions, body.level, seed)]
    return reply({"moves": chosen, "robot": inference.robot.hash, "seed": seed})


@router.post("/api/v1/hint", **described(bodies.HintRequest, HINT))
async def hint(request: Request) -> Response:
    """Every legal move, best first by expected final total."""
    body = await read_body(request, bodies.HintRequest)
    return reply(await run_in_threadpool(hints.hint, body.position))
