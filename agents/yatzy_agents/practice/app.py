"""Puts the server together."""

import asyncio
import contextlib
import gc
import mimetypes
import sys
from collections.abc import AsyncIterator
from importlib import metadata
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from yatzy_agents.players.loading import load, win_estimator
from yatzy_agents.players.robots import Robot
from yatzy_agents.players.strengths import LEVELS
from yatzy_agents.practice import answers, endings_api, games_api, learning_api, robot_api
from yatzy_agents.practice.back_room import BackRoom
from yatzy_agents.practice.database import reason_of
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.guards import Guards
from yatzy_agents.practice.inference import Inference
from yatzy_agents.practice.monitoring import Metrics, Monitor
from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.schemas import SECURITY
from yatzy_agents.practice.settings import Settings
from yatzy_agents.practice.shortcuts import add_plain_route
from yatzy_agents.practice.store import Store
from yatzy_agents.practice.turns import Turns, play_turns
from yatzy_agents.practice.upkeep import Upkeep
from yatzy_agents.practice.uploads import Uploads
from yatzy_agents.practice.watching import Watcher
from yatzy_env import Card, Games
from yatzy_env.errors import YatzyError
from yatzy_env.rules import DEFAULT, Rules

STATIC = Path(__file__).with_name("static")
_ASK_FIRST = {"cache-control": "no-cache"}  # so that a browser never mixes two releases' modules


class _Files(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(_ASK_FIRST)
        return response


def served_robot(settings: Settings) -> Robot:
    if settings.robot is None:
        if (rules := Rules.named(settings.rules)) != DEFAULT:
            raise YatzyError(
                f"the shipped robot is for the rules {DEFAULT}, not {rules}: give --robot, "
                "such as `optimal` exported under those rules, and --api-only"
            )
        return win_estimator()
    robot = load(settings.robot, rules=settings.rules)
    if not isinstance(robot, Robot):
        raise YatzyError(f"{settings.robot} is no robot file: make one with `yatzy export`")
    if robot.level != LEVELS[-1]:
        raise YatzyError(
            f"--robot takes a whole robot, not {settings.robot}: requests name a level"
        )
    if robot.rules != DEFAULT and not settings.api_only:
        raise YatzyError(
            f"{settings.robot} is for the rules {robot.rules}, and the table has only {DEFAULT}: "
            "add --api-only to serve the robot without the table"
        )
    return robot


async def _warm_up(inference: Inference, has_table: bool) -> None:
    """Compile and load all that a move needs, so that the first one does not wait."""
    Card.from_dict({"yatzy": 50, "ones": 5, "yatzy_bonuses": 1})
    for level in ("champion", "easy"):
        await inference.judged_move(Games(1, 2, rules=inference.robot.rules).position(), level, 0)
        (game := Game(level)).sit("")
        while has_table and not game.finished:
            game.play(position := game.position(), position.legal_moves()[-1])
            play_turns(inference.robot, [game])


async def _refused(request: Request, error: Exception) -> Response:
    logged = request.scope.setdefault("logged", {})
    if isinstance(error, HTTPException):
        message = f"{error.detail}: /openapi.json lists the routes"
        error = Refusal(error.status_code, "no_route", message, error.headers)
    if not isinstance(error, Refusal):
        request.app.state.metrics.store_errors.inc()
        logged["error"] = reason_of(error)
        error = Refusal(503, "storage", "the database failed: try again; the log says why")
    logged["code"] = error.code
    return error.response()


def _serve_file(app: FastAPI, path: str, name: str) -> None:
    async def page(request: Request) -> Response:
        return FileResponse(STATIC / name, headers=_ASK_FIRST)

    app.add_route(path, page, include_in_schema=False)


@contextlib.asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    state, settings = app.state, app.state.settings
    with contextlib.ExitStack() as stack:

        def closed_at_the_end(part: Any) -> Any:
            return stack.enter_context(contextlib.closing(part))

        robot = served_robot(settings)
        state.back_room = closed_at_the_end(BackRoom(robot, settings.threads))
        is_warm = state.back_room.run(answers.warm_up)
        state.inference = closed_at_the_end(Inference(robot, settings.threads))
        await _warm_up(state.inference, has_table=not settings.api_only)
        await is_warm
        # The store comes last, so that a start that fails migrates nothing, and so that the
        # players' absence counts only from now.
        if not settings.api_only:
            state.at_table = Turns(robot)
            store = await asyncio.to_thread(
                Store, settings.data, settings.database, may_be_down=True
            )
            state.store = closed_at_the_end(store)
            state.upkeep = Upkeep(state.store, settings)
            stack.callback(asyncio.create_task(state.upkeep.run()).cancel)
            state.watcher = Watcher(state.store, settings.away_after)
            stack.callback(asyncio.create_task(state.watcher.run()).cancel)
            stack.enter_context(state.watcher.stopping_with_the_server())
        sys.setswitchinterval(0.0005)  # by default a thread waits 5 ms for a busy event loop
        gc.freeze()  # full collections would otherwise stall on the libraries' objects
        yield


def _describe(app: FastAPI) -> None:
    """/docs is Swagger UI from this server. FastAPI's own page loads it from another host."""
    generated = app.openapi

    def with_security() -> dict[str, Any]:
        description = generated()
        description.setdefault("components", {})["securitySchemes"] = SECURITY
        return description

    app.openapi = with_security  # type: ignore[method-assign]
    _serve_file(app, "/docs", "docs.html")
    app.mount("/static/viewer", _Files(packages=[("fastapi_swagger", "resources")]))


def create_app(settings: Settings | None = None) -> FastAPI:
    """Without settings, they come from the variables."""
    settings = settings or Settings.published()
    served_robot(settings)  # refuses one that cannot be served
    app = FastAPI(
        title="Yatzy practice robot",
        version=metadata.version("yatzy-env"),
        lifespan=_lifespan,
        docs_url=None,
        redoc_url=None,
        servers=[{"url": "."}],  # so that it works under a proxy's prefix
    )
    app.state.settings, app.state.metrics, app.state.uploads = settings, Metrics(), Uploads()
    for route in [] if settings.api_only else games_api.router.routes:
        if isinstance(route, APIRoute) and route.endpoint in (games_api.play, games_api.see_game):
            add_plain_route(app, route)
    table = [] if settings.api_only else [games_api.router, endings_api.router, learning_api.router]
    routers = [robot_api.router, *table, robot_api.probes]
    for router in routers:
        app.include_router(router)
    if not settings.api_only:
        _serve_file(app, "/", "index.html")
        _serve_file(app, "/worker.js", "worker.js")
    _describe(app)
    mimetypes.add_type("text/javascript", ".js")  # some systems' own tables say text/plain
    app.mount("/static", _Files(directory=STATIC))
    for kind in (Refusal, HTTPException, SQLAlchemyError):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(Guards, rate_limit=settings.rate_limit)
    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["authorization", "content-type", "x-api-key", "x-request-id"],
            expose_headers=["retry-after"],
        )
    routes = [route for router in (app.router, *routers) for route in router.routes]
    app.add_middleware(Monitor, metrics=app.state.metrics, routes=routes)
    return app
