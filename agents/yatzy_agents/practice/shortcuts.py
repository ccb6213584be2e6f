"""A shorter way through FastAPI, for the requests that every player keeps sending."""

import inspect

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute


def add_plain_route(app: FastAPI, route: APIRoute) -> None:
    """Call it before the route's router is included, which still describes it. The route takes
    the request, and then only text from the path and the query."""
    _, *names = inspect.signature(route.endpoint).parameters

    async def answer(request: Request) -> Response:
        query = request.query_params if request.scope["query_string"] else {}
        given = {name: query[name] for name in names if name in query}
        return await route.endpoint(request, **given | request.path_params)

    app.add_route(route.path, answer, list(route.methods or ()), include_in_schema=False)
