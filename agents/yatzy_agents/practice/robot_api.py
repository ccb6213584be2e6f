"""The stateless routes, for a site's own back end."""

from typing import Any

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
    RULES,
    STRING,
    array_of,
    described,
    object_of,
)
from yatzy_env import Position

router = APIRouter(tags=["robot"])
HINT = object_of(
    position=POSITION,
    moves=array_of(
        object_of(
            move=MOVE,
            expected_total=NUMBER,
            cost=NUMBER,
            win_chance=NUMBER,
            win_chance_is_exact=BOOLEAN,
        )
    ),
    win_chance_is_estimate=BOOLEAN,
)


async def _robots_moves(
    request: Request, body: bodies.RobotRequest, positions: list[Position]
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The moves, and what it takes to replay them."""
    inference: Inference = request.app.state.inference
    seed = body.seed_or_drawn()
    chosen = await inference.moves(positions, body.level, seed)
    return [move.to_dict() for move in chosen], {"robot": inference.robot.hash, "seed": seed}


@router.get("/healthz", **described(None, object_of(status=STRING, robot=STRING, rules=RULES)))
async def health(request: Request) -> Response:
    """Answers 200 once the server can play."""
    robot = request.app.state.inference.robot
    return reply({"status": "ok", "robot": robot.hash, "rules": robot.rules.stored()})


@router.post(
    "/api/v1/move",
    **described(bodies.MoveRequest, object_of(move=MOVE, robot=STRING, seed=INTEGER)),
)
async def move(request: Request) -> Response:
    """The robot's move. The same position, level and seed always get the same move."""
    body = await read_body(request, bodies.MoveRequest)
    (chosen,), to_replay = await _robots_moves(request, body, [body.position])
    return reply({"move": chosen} | to_replay)


@router.post(
    "/api/v1/moves",
    **described(bodies.BatchRequest, object_of(moves=array_of(MOVE), robot=STRING, seed=INTEGER)),
)
async def moves(request: Request) -> Response:
    """The robot's move in each of many positions, as the single route would give it."""
    body = await read_body(request, bodies.BatchRequest)
    chosen, to_replay = await _robots_moves(request, body, body.positions)
    return reply({"moves": chosen} | to_replay)


@router.post("/api/v1/hint", **described(bodies.HintRequest, HINT))
async def hint(request: Request) -> Response:
    """Every legal move, best first by expected final total."""
    body = await read_body(request, bodies.HintRequest)
    return reply(await run_in_threadpool(hints.hint, body.position))
