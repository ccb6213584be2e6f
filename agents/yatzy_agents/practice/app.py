"""Puts the server together."""

import contextlib
import mimetypes
from collections.abc import AsyncIterator
from importlib import metadata
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from yatzy_agents.evaluation.optimal_robot import OptimalRobot, standard_robot
from yatzy_agents.players.baselines import Optimal
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.loading import load
from yatzy_agents.players.robots import Robot
from yatzy_agents.players.strengths import LEVELS
from yatzy_agents.practice import middleware
from yatzy_agents.practice.batcher import Batcher
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.models import Refused
from yatzy_agents.practice.monitoring import Metrics, Monitor
from yatzy_agents.practice.page import STATIC, Opponent
from yatzy_agents.practice.refusals import Refusal, bad_request
from yatzy_agents.practice.routes import games, health, lessons, rematches, robot, rooms
from yatzy_agents.practice.routes.page import ASK_FIRST, add_page
from yatzy_agents.practice.settings import Settings
from yatzy_agents.practice.site_file import read_site
from yatzy_agents.practice.store.database import reason_of
from yatzy_agents.practice.table import open_table
from yatzy_agents.practice.uploads import Uploads
from yatzy_agents.practice.workers import Jobs
from yatzy_env import Card, Games
from yatzy_env.errors import YatzyError, argument
from yatzy_env.rules import DEFAULT, Rules

_LEAST_COMPRESSED_BYTES = 8192  # so hints and reviews are, and moves and tokens are not


def create_app(settings: Settings | None = None) -> FastAPI:
    """Make the server's ASGI app. Without `settings`, it reads the `YATZY_SERVE_` variables."""
    settings = settings or Settings.published()
    app = FastAPI(
        title="Yatzy practice robot",
        version=metadata.version("yatzy-env"),
        lifespan=_lifespan,
        docs_url=None,  # FastAPI's own page loads Swagger UI from another host
        redoc_url=None,
        servers=[{"url": "."}],  # so that it works under a proxy's prefix
        responses={code: {"model": Refused, "description": "Refused"} for code in ("4XX", 503)},
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.settings, app.state.site = settings, read_site(settings.site)
    app.state.robot = served = _served_robot(settings)
    app.state.metrics, app.state.uploads = Metrics(), Uploads()

    routers = [each.router for each in (games, robot, rooms, rematches, lessons, health)]
    if settings.api_only:
        routers = [robot.router, health.router]
    for router in routers:
        app.include_router(router)
    _add_docs(app)
    if not settings.api_only:
        facts = served.hash, served.rules, served.ladder, served.best_mean, served.plays_to_win
        add_page(app, Opponent(*facts))
    for kind in (HTTPException, RequestValidationError, SQLAlchemyError):
        app.add_exception_handler(kind, _refuse)

    # The one that is added last sees a request first.
    app.add_middleware(GZipMiddleware, minimum_size=_LEAST_COMPRESSED_BYTES, compresslevel=3)
    app.add_middleware(middleware.BodyLimit)
    if settings.rate_limit:
        app.add_middleware(middleware.RateLimit, rate=settings.rate_limit)
    app.add_middleware(middleware.Headers)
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


def _served_robot(settings: Settings) -> LevelledRobot:
    if settings.robot is None:
        return standard_robot(Rules.named(settings.rules))
    robot = load(settings.robot, rules=settings.rules)
    if isinstance(robot, Optimal):
        return OptimalRobot(robot.rules)
    if not isinstance(robot, Robot):
        raise YatzyError(f"{settings.robot} is no robot file: make one with `export`")
    if robot.level != LEVELS[-1]:
        raise YatzyError(
            f"{argument('robot')} takes a whole robot, not {settings.robot}: requests name a level"
        )
    return robot


@contextlib.asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    state, settings = app.state, app.state.settings
    async with contextlib.AsyncExitStack() as stack:
        state.batcher = Batcher(state.robot, settings.threads)
        stack.callback(state.batcher.close)
        own = None if settings.robot is None and state.robot.rules == DEFAULT else state.robot
        state.jobs = Jobs(own, state.site.languages, settings.threads)
        stack.callback(state.jobs.close)
        await _warm_up(state.batcher, has_table=not settings.api_only)
        # The table comes last, so that a start that fails migrates nothing, and so that the
        # players' absence counts only from now.
        if not settings.api_only:
            table = open_table(settings, state.metrics, state.batcher, state.jobs)
            state.table = await stack.enter_async_context(table)
        yield


async def _warm_up(batcher: Batcher, has_table: bool) -> None:
    """Compile and load all that a move needs, so that the first one does not wait."""
    Card.from_dict({"yatzy": 50, "ones": 5, "yatzy_bonuses": 1})
    position = Games(1, 2, rules=batcher.robot.rules).position()
    for level in ("champion", "easy"):
        await batcher.choose(position, level, 0)
        (game := Game(level, position.rules)).sit("")
        while has_table and not game.finished:
            game.play(own := game.position(), own.legal_moves()[-1])
            await batcher.play_turn(game)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Refusal):
        refusal = error
    elif isinstance(error, HTTPException):
        message = f"{error.detail}: /openapi.json lists the routes"
        refusal = Refusal(error.status_code, "no_route", message, error.headers)
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        refusal = bad_request(first["msg"], first["loc"][1:])  # without "body" or "query"
        for each in error.errors():
            each.pop("ctx", None)  # a validator's exception would hold the body in a cycle
    else:
        request.app.state.metrics.store_errors.inc()
        request.scope["logged"]["error"] = reason_of(error)
        refusal = Refusal(503, "storage", "the database failed: try again; the log says why")
    return refusal.response(request.scope)


def _add_docs(app: FastAPI) -> None:
    def add(path: str, name: str) -> None:
        async def send(request: Request) -> Response:
            return FileResponse(STATIC / name, headers={"cache-control": ASK_FIRST})

        app.add_route(path, send, include_in_schema=False)

    add("/docs", "docs.html")
    add("/docs/start.js", "docs.js")
    mimetypes.add_type("text/javascript", ".js")  # some systems' own tables say text/plain
    app.mount("/static/viewer", _Viewer(packages=[("fastapi_swagger", "resources")]))


class _Viewer(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["cache-control"] = ASK_FIRST
        return response
