"""Shorter ways through FastAPI and SQLAlchemy, for the requests that every player keeps sending."""

import contextlib
import inspect
import sqlite3
from typing import Any

import sqlalchemy as sql
from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError


def add_plain_route(app: FastAPI, route: APIRoute) -> None:
    """Call it before the route's router is included, which still describes it. The route takes
    the request, and then only text from the path and the query."""
    _, *names = inspect.signature(route.endpoint).parameters

    async def answer(request: Request) -> Response:
        request.scope["route"] = route  # for the log
        query = request.query_params if request.scope["query_string"] else {}
        given = {name: query[name] for name in names if name in query}
        return await route.endpoint(request, **given | request.path_params)

    app.add_route(route.path, answer, list(route.methods or ()), include_in_schema=False)


def result_of(connection: sql.Connection, statement: Any, values: Any) -> Any:
    """The rows, or how many were changed."""
    result = connection.execute(statement, values)
    return result.all() if statement.is_select else result.rowcount


class ImpatientConnection:
    """To SQLite, for the event loop: it answers sooner than a thread would wake, and never waits
    for a lock. The `frequent` statements are compiled once, and their rows are plain tuples."""

    def __init__(self, engine: sql.Engine, frequent: list[Any]) -> None:
        self._connection = engine.connect()
        self._connection.exec_driver_sql("PRAGMA busy_timeout = 0")
        self.driver: Any = self._connection.connection.driver_connection
        dialect = sqlite.dialect(paramstyle="named")
        self._texts = {each: str(each.compile(dialect=dialect)) for each in frequent}

    def attempt(self, statement: Any, values: Any) -> Any:
        """As `result_of`. None if another worker holds the file, or anything else goes wrong."""
        with contextlib.suppress(DBAPIError, sqlite3.Error):
            if statement not in self._texts:
                return result_of(self._connection, statement, values)
            cursor = self.driver.execute(self._texts[statement], values)
            return cursor.fetchall() if statement.is_select else cursor.rowcount
        return None

    def close(self) -> None:
        self._connection.close()
