"""The limits on a bot's time and memory, and the thread that holds a bot to them."""

import contextlib
import itertools
import math
import threading
import time
from dataclasses import dataclass

import psutil

from yatzy_agents.bots import reaper
from yatzy_env.errors import YatzyError, argument, shown

#: With no time limit, a bot counts as hung when one answer takes so long. A program that answers
#: line by line counts as hung sooner, once it has done nothing at all for so long.
HUNG_SECONDS, IDLE_SECONDS = 600, 20
FLUSH_CURE = "it must end each move with a newline, and flush"
_LEAST_WORK = 0.1  # processor seconds in that time; an idle runtime's own timers use less
_LOOK_SECONDS, _LOOKS_PER_SEARCH = 0.05, 5  # at the limits; for new children, which takes longer
_IDLE_LOOK_SECONDS = 1
_SLACK_SECONDS = 0.2  # for each call, so that a busy machine does not forfeit a quick bot
_LEAST_LOADING_SECONDS = 20


@dataclass(frozen=True)
class Limits:
    """`seconds` for one move, and `megabytes` of resident memory. None is no limit."""

    seconds: float | None = None
    megabytes: float | None = None

    def __post_init__(self) -> None:
        for name, value in (("time", self.seconds), ("memory", self.megabytes)):
            if value is not None and not (isinstance(value, int | float) and value > 0):
                raise YatzyError(f"the {name} limit must be a number above 0, not {shown(value)}")

    @property
    def is_timed(self) -> bool:
        return math.isfinite(self.for_moves(1))

    def for_moves(self, count: int) -> float:
        return max(count, 1) * (self.seconds or math.inf)

    @property
    def for_loading(self) -> float:
        return max(self.for_moves(_LEAST_LOADING_SECONDS), _LEAST_LOADING_SECONDS)


class Misbehaviour(Exception):
    """What a bot did, such as "exited with code 3". `is_late` if it passed its time limit."""

    def __init__(self, reason: str, is_late: bool = False) -> None:
        super().__init__(reason)
        self.is_late = is_late


class Watchdog(threading.Thread):
    """Ends a bot that passes a limit, which also frees whoever is waiting for its answer.

    The bot's processes are the descendants of `root`. One that `may_idle` can wait for something
    else, such as the network, for as long as another could think.
    """

    def __init__(self, root: psutil.Process, limits: Limits, may_idle: bool) -> None:
        super().__init__(daemon=True)
        self.stopped = threading.Event()
        self.is_busy = threading.Event()  # set whenever the bot is asked
        self.verdict: Misbehaviour | None = None
        self.asked_at = math.inf  # when the answer that is awaited was asked for
        self._root, self._limits, self._may_idle = root, limits, may_idle
        self._deadline, self._worked_at, self._work = math.inf, -math.inf, 0.0
        self._processes: list[psutil.Process] = []

    def allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds + _SLACK_SECONDS

    def run(self) -> None:
        for look in itertools.count():
            # A tournament's many idle bots cost next to nothing.
            is_busy = self._deadline < math.inf or self.asked_at < math.inf
            is_busy = is_busy or self.is_busy.wait(_IDLE_LOOK_SECONDS)
            self.is_busy.clear()
            if self.stopped.wait(_LOOK_SECONDS):
                return
            searches = is_busy and look % _LOOKS_PER_SEARCH == 0
            self.verdict = self.verdict or self._too_slow(searches) or self._too_large(searches)
            if self.verdict:
                reaper.kill_descendants(self._root)

    def _too_slow(self, searches: bool) -> Misbehaviour | None:
        now, limit = time.monotonic(), self._limits.seconds
        if now > self._deadline:
            return Misbehaviour(f"passed the time limit of {limit:g} s a move", is_late=True)
        waited = now - self.asked_at
        if limit is not None or waited < _LOOK_SECONDS:
            return None
        cure = f"if it needs longer, give a {argument('time_limit')}"
        if waited > HUNG_SECONDS:
            return Misbehaviour(f"gave no answer for {HUNG_SECONDS:g} s ({cure})")
        if searches and not self._may_idle and min(waited, self._idle_for(now)) > IDLE_SECONDS:
            idle = f"gave no answer and did nothing for {IDLE_SECONDS:g} s"
            return Misbehaviour(f"{idle} ({FLUSH_CURE}; {cure})")
        return None

    def _idle_for(self, now: float) -> float:
        work = 0.0
        for process in reaper.descendants(self._root):
            with contextlib.suppress(psutil.Error):
                times = process.cpu_times()
                work += times.user + times.system + times.children_user + times.children_system
        if abs(work - self._work) > _LEAST_WORK:
            self._work, self._worked_at = work, now
        return now - self._worked_at

    def _too_large(self, searches: bool) -> Misbehaviour | None:
        if not (limit := self._limits.megabytes):
            return None
        if searches:
            self._processes = reaper.descendants(self._root)
        used = 0
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                used += process.memory_info().rss
        is_over = used > limit * 1e6
        return Misbehaviour(f"passed the memory limit of {limit:g} MB") if is_over else None
