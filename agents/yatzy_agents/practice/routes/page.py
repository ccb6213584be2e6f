"""Sends the page's files from memory, compressed."""

import asyncio
import functools
import gzip
import hashlib
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from fastapi import FastAPI, Request, Response

from yatzy_agents.evaluation.optimal_robot import standard_robot
from yatzy_agents.exporting.web_sources import NoCardValuesError, web_source
from yatzy_agents.practice import page, page_data
from yatzy_agents.practice.job_process import served_languages, served_robot
from yatzy_agents.practice.refusals import Refusal
from yatzy_env.rules import NAMED, Rules

_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}
_PICTURES_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
_FOR_GOOD, ASK_FIRST = "public, max-age=31536000, immutable", "no-cache"


class _File(NamedTuple):
    plain: bytes
    gzipped: bytes
    tag: str


def _file_of(data: bytes) -> _File:
    return _File(data, gzip.compress(data), f'W/"{hashlib.sha256(data).hexdigest()[:16]}"')


def _standard_file(rules: Rules) -> _File:
    """These three are jobs for the pool."""
    return _file_of(page_data.robot_json(web_source(standard_robot(rules)), served_languages()))


def _robot_file() -> _File:
    """The standard robot stands in for one that cannot play from tables."""
    try:
        return _file_of(page_data.robot_json(web_source(served_robot()), served_languages()))
    except NoCardValuesError:
        return _standard_file(served_robot().rules)


def _lessons_file() -> _File:
    return _file_of(page_data.lessons_json(served_robot().rules, served_languages()))


def add_page(app: FastAPI, robot: page.Opponent) -> None:
    """A device may hold games from before the rules changed, so it can ask for any named set."""
    others = [each for each in NAMED.values() if each != robot.rules]
    made = page.Page(app.state.site, robot, app.state.settings.away_after, others)
    files = {path: _file_of(data) for path, data in made.files.items()}
    jobs: dict[str, Callable[[], _File]] = {
        made.folder + page.robot_of(each): functools.partial(_standard_file, each)
        for each in others
    }
    jobs |= {made.folder + page.ROBOT: _robot_file, made.folder + page.LESSONS: _lessons_file}
    making = asyncio.Lock()

    async def answer(request: Request, path: str) -> Response:
        if path in jobs and path not in files:
            async with making:
                files[path] = files.get(path) or await app.state.jobs.run(jobs[path], urgent=True)
        if path not in files:
            raise Refusal(404, "no_route", "this release has no such file: load the page again")
        file, kind = files[path], _TYPES[PurePath(path).suffix]
        headers = {
            "cache-control": _FOR_GOOD if path.startswith(made.folder) else ASK_FIRST,
            "content-security-policy": _PICTURES_POLICY if "image" in kind else made.policy,
            "etag": file.tag,
            "vary": "Accept-Encoding",
        }
        if file.tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(file.gzipped, 200, headers | {"content-encoding": "gzip"}, kind)
        return Response(file.plain, 200, headers, kind)

    async def static(request: Request) -> Response:
        return await answer(request, f"static/{request.path_params['path']}")

    for path, name in (("/", page.INDEX), (f"/{page.WORKER}", page.WORKER)):
        app.add_route(path, functools.partial(answer, path=name), include_in_schema=False)
    app.add_route("/static/{path:path}", static, include_in_schema=False)
