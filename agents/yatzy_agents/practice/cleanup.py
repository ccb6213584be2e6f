"""Deletes the games that are not to be kept, and checks that the store can be written."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from yatzy_agents.practice.settings import Settings
from yatzy_agents.practice.store.database import reason_of
from yatzy_agents.practice.store.queries import Store

_DAY = 24 * 3600
_SWEEP_SECONDS, _CHECK_SECONDS, _FRESH_SECONDS, _PATIENCE_SECONDS = 3600, 30, 1, 3
_log = logging.getLogger("yatzy")


class Cleanup:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._added, self._crowded = 0, asyncio.Event()
        self._check: asyncio.Future[str | None] | None = None
        self._checked = 0.0
        self._trouble: str | None = None

    def note_new_game(self) -> None:
        self._added += 1
        if self._added * 20 >= self._settings.max_unplayed:
            self._added = 0
            self._crowded.set()

    async def trouble(self) -> str | None:
        """Why the store cannot be written, if so. Each change is logged."""
        is_stale = time.monotonic() > self._checked + _FRESH_SECONDS
        if self._check is None or (self._check.done() and is_stale):
            self._checked = time.monotonic()
            self._check = asyncio.ensure_future(asyncio.to_thread(self._store.why_not_ready))
        try:
            trouble = await asyncio.wait_for(asyncio.shield(self._check), _PATIENCE_SECONDS)
        except TimeoutError:
            trouble = f"a write takes more than {_PATIENCE_SECONDS} seconds"
        if trouble and not self._trouble:
            _log.error({"event": "store_unwritable", "error": trouble})
        elif self._trouble and not trouble:
            _log.warning({"event": "store_writable"})
        self._trouble = trouble
        return trouble

    async def run(self) -> None:
        swept = -float("inf")
        while True:
            is_due = time.monotonic() > swept + _SWEEP_SECONDS
            swept = time.monotonic() if is_due else swept
            try:
                if is_due and self._settings.delete_after:
                    await self._delete(
                        "old", self._store.delete_older, self._settings.delete_after * _DAY
                    )
                if is_due or self._crowded.is_set():
                    self._crowded.clear()
                    await self._delete(
                        "unplayed", self._store.delete_unplayed, self._settings.max_unplayed
                    )
            except SQLAlchemyError as error:
                _log.error({"event": "deleting_failed", "error": reason_of(error)})
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._crowded.wait(), _CHECK_SECONDS)
            await self.trouble()

    async def _delete(self, kind: str, some: Callable[[Any], int], limit: float) -> None:
        count = 0
        while deleted := await asyncio.to_thread(some, limit):
            count += deleted
        if count:
            _log.info({"event": "deleted", "kind": kind, "games": count})
