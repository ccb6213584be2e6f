"""Puts the server together."""

import contextlib
import gc
import mimetypes
import sqlite3
import sys
from collections.abc import AsyncIterator
from importlib import metadata
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from yatzy_agents.evaluation import hints
from yatzy_agents.players.loading import load, win_estimator
from yatzy_agents.players.robots import Robot
from yatzy_agents.practice import games_api, robot_api
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.guards import Guards
from yatzy_agents.practice.inference import Inference
from yatzy_agents.practice.replies import Refusal
from yatzy_agents.practice.settings import Settings
from yatzy_agents.practice.store import Store
from yatzy_env import Card, Games, Position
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
                "such as `optimal` exported under those rules"
            )
        return win_estimator()
    robot = load(settings.robot, rules=settings.rules)
    if not isinstance(robot, Robot):
        raise YatzyError(f"{settings.robot} is no robot file: make one with `yatzy export`")
    return robot


async def _warm_up(inference: Inference, at_table: Inference) -> None:
    """Compile and load all that a request needs, so that the first one does not wait."""
    game = Game("champion")
    game.sit("")
    position = game.position()
    game.view(0)
    hints.hint(position)
    game.play(position, *await at_table.moves([position], "easy", 0))
    game.record().replay()
    position = Games(1, 2, rules=inference.robot.rules).position()
    hints.hint(position)
    card = Card.from_dict(dict.fromkeys(DEFAULT.boxes[:-2], 0))  # late enough to be solved exactly
    hints.hint(Position(position.dice, 2, card, card))
    await inference.moves([position], "easy", 0)


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = f"{error.detail}: /openapi.json lists the routes"
        error = Refusal(error.status_code, "no_route", message, error.headers)
    if not isinstance(error, Refusal):
        error = Refusal(503, "storage", f"the database failed, and nothing changed: {error}")
    return error.response()


def _serve_file(app: FastAPI, path: str, name: str) -> None:
    async def page(request: Request) -> Response:
        return FileResponse(STATIC / name, headers=_ASK_FIRST)

    app.add_route(path, page, include_in_schema=False)


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings.published()

    @contextlib.asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with contextlib.ExitStack() as stack:
            state, robot = app.state, served_robot(settings)
            state.store = stack.enter_context(contextlib.closing(Store(settings.data)))
            state.inference = state.at_table = Inference(robot, settings.threads)
            stack.callback(state.inference.close)
            if robot.rules != DEFAULT:  # the table keeps the default rules, and so their robot
                state.at_table = Inference(win_estimator(), settings.threads)
                stack.callback(state.at_table.close)
            await _warm_up(state.inference, state.at_table)
            sys.setswitchinterval(0.0005)  # by default a thread waits 5 ms for a busy event loop
            gc.freeze()  # full collections would otherwise stall on the libraries' objects
            yield

    # FastAPI's own documentation pages load scripts from other hosts, so /docs is ours.
    app = FastAPI(
        title="Yatzy practice robot",
        version=metadata.version("yatzy-env"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.state.settings = settings
    app.include_router(robot_api.router)
    app.include_router(games_api.router)
    mimetypes.add_type("text/javascript", ".js")  # some systems' own tables say text/plain
    for path, name in (("/", "index.html"), ("/docs", "docs.html"), ("/worker.js", "worker.js")):
        _serve_file(app, path, name)
    app.mount("/static", _Files(directory=STATIC))
    for kind in (Refusal, HTTPException, sqlite3.Error):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(Guards, rate_limit=settings.rate_limit)
    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["authorization", "content-type"],
        )
    return app
