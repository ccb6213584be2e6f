"""Writes the log as JSON Lines, with no game's id, token or password in it."""

import collections
import contextlib
import datetime
import json
import logging
import os
import re
import sys
import threading
import traceback
from typing import Any

_MOST_LINES, _FLUSH_SECONDS = 20_000, 0.05
_log = logging.getLogger("yatzy")


class JobError(Exception):
    """A failure in another process. Its message is that process's `bare_traceback`."""


def bare_traceback(error: BaseException) -> str:
    """The frames and types of an error and its causes. Their messages may quote any value."""
    parts: list[str] = []
    cause: traceback.TracebackException | None = traceback.TracebackException.from_exception(error)
    while cause is not None:
        kind = next(cause.format_exception_only()).partition(":")[0].strip()
        parts.append("".join(["Traceback (most recent call last):\n", *cause.stack.format(), kind]))
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, JobError):
        parts.append(str(error))
    return "\nwhich followed:\n".join(parts)


def _without_ids(text: str) -> str:
    """A game's id has 16 such characters, and a token more."""
    return re.sub(r"[\w-]{16,}", "[hidden]", text)


def _facts(record: logging.LogRecord) -> dict[str, Any]:
    if isinstance(facts := record.msg, dict):
        if "error" in facts:  # the database's own words, which may quote a row
            return facts | {"error": _without_ids(facts["error"])}
        return facts
    text = record.getMessage()
    if record.exc_info and (error := record.exc_info[1]):
        headline = text.partition("\n")[0]  # below it, asyncio quotes the error
        text = f"{_without_ids(headline)}\n{bare_traceback(error)}"
    return {"event": "note", "text": text}


class JsonLines(logging.Handler):
    """Writes to standard error from a thread, so that a slow reader never holds up a request."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: collections.deque[logging.LogRecord] = collections.deque()
        self._dropped, self._closing = 0, threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, name="log", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if len(self._waiting) < _MOST_LINES:
            self._waiting.append(record)
        else:
            self._dropped += 1

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.datetime.fromtimestamp(record.created, datetime.UTC)
        line = {"time": when.isoformat(timespec="milliseconds"), "level": record.levelname.lower()}
        return json.dumps(line | _facts(record))

    def close(self) -> None:
        self._closing.set()
        self._writer.join(2)
        super().close()

    def _write_until_closed(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._closing.wait(_FLUSH_SECONDS)
            if dropped := self._dropped:
                self._dropped -= dropped
                _log.warning({"event": "log_lines_dropped", "lines": dropped})
            while self._waiting:  # a few at a time, so that several workers' lines stay whole
                records = [self._waiting.popleft() for _ in range(min(len(self._waiting), 10))]
                with contextlib.suppress(OSError):
                    text = "".join(self.format(record) + "\n" for record in records)
                    os.write(sys.stderr.fileno(), text.encode())


class WorkerDeaths(logging.Filter):
    """Keeps uvicorn's warnings, and makes one of a worker's death, which it notes as routine."""

    def filter(self, record: logging.LogRecord) -> bool:
        if died := re.fullmatch(r"Child process \[(\d+)\] died", str(record.msg)):
            _log.warning({"event": "worker_replaced", "pid": int(died[1])})
        return record.levelno >= logging.WARNING


def log_config(quiet: bool) -> dict[str, Any]:
    """For `logging.config.dictConfig`, which each worker calls."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": {"json": {"class": f"{__name__}.JsonLines"}},
        "filters": {"deaths": {"()": f"{__name__}.WorkerDeaths"}},
        "root": {"handlers": ["json"], "level": "WARNING"},
        "loggers": {
            "yatzy": {"level": "WARNING" if quiet else "INFO"},
            "uvicorn.error": {"level": "INFO", "filters": ["deaths"]},
        },
    }
