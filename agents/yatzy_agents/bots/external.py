"""Agents that play in a process of their own: a user's Python file, or any program.

That keeps accidents and tricks away from the rules, the dice and the rivals. It is no sandbox.
"""

import hashlib
import json
import math
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from yatzy_agents.bots import user_code
from yatzy_agents.bots.limits import FLUSH_CURE, Limits, Misbehaviour
from yatzy_agents.bots.processes import BotProcess
from yatzy_env import Move, Position
from yatzy_env.envs.agent import Forfeit, as_array
from yatzy_env.errors import AgentError, YatzyError, shown
from yatzy_env.files import parse_json
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.rows import as_rows

COMMAND = "cmd:"
_LONGEST_REASON = 500
_LEAST_FREE_BYTES = 2**30
_NOT_RUNNING: Any = None


class OutsideBot:
    """Its process starts when it is first needed, and again after `close`."""

    runs_users_code = True
    code = ""  # a hash of its files, once it has started
    log: Path | None = None  # for its standard error

    def __init__(self, source: str, limits: Limits | None = None) -> None:
        self.name, self.limits = source, limits or Limits()
        self._folder, self._process = Path.cwd(), _NOT_RUNNING
        self.files_read: dict[str, str | None] = {}  # as `DataFiles` gives them, where it can tell

    def start(self) -> None:
        """Raises `AgentError` if it cannot be loaded."""
        raise NotImplementedError

    def ready(self) -> None:
        """As `start`, in the middle of play."""
        try:
            self.start()
        except AgentError as error:
            raise Forfeit(f"did not start again ({error})") from None

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = _NOT_RUNNING

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_process": _NOT_RUNNING}


def close_bots(agents: Iterable[Any]) -> None:
    for agent in agents:
        if isinstance(agent, OutsideBot):
            agent.close()


def make_room(idle: Iterable[Any]) -> None:
    """End some of these agents' processes if memory is short. They start again when needed."""
    for agent in reversed(list(idle)):
        if psutil.virtual_memory().available > _LEAST_FREE_BYTES:
            return
        close_bots([agent])


class FileBot(OutsideBot):
    """What `load` makes of `FILE.py`, `FILE.py:Name`, `module:Name` or a folder with a bot.py."""

    rules: Rules | None = None  # those that it declares, once it has started
    files: Sequence[str] = ()  # those that `code` is of
    is_seeded = False  # whether it is a `SeededBot`

    def __init__(
        self, source: str, seed: int = 0, rules: RulesLike = None, limits: Limits | None = None
    ) -> None:
        super().__init__(source, limits)
        self.file = user_code.file_of(source, "agent")
        self._loading: dict[str, Any] = {"source": source, "seed": seed}
        self._loading["rules"] = rules and Rules.named(rules).stored()
        self._text: bytes | None = None
        self._sent: tuple[Any, bytes] | None = None  # to which process, and what

    def __getstate__(self) -> dict[str, Any]:
        """Its file travels with it, for a machine that has no copy or a stale one."""
        return super().__getstate__() | {"_text": self.file.read_bytes(), "_sent": None}

    def start(self) -> None:
        if self._process:
            return
        is_here = self.file.exists() and self.file.read_bytes() == self._text
        if self._text is not None and not is_here:
            self._copy = tempfile.TemporaryDirectory()
            (path := Path(self._copy.name, self.file.name)).write_bytes(self._text)
            self._loading["source"] = f"{path}:{user_code.parts_of(self.name)[1]}".rstrip(":")
        child = [sys.executable, "-P", "-m", "yatzy_agents.bots.child"]
        self._process = BotProcess(child, self.limits, self._folder, True, self.log)
        self._load(_request("hello", path=sys.path, has_log=bool(self.log)), math.inf)
        reply = self._load(_request("load", **self._loading))
        if is_here and self.code not in ("", reply.get("code")):
            self.close()
            raise AgentError(
                f"a Python file that {self.name} uses is not the same on every worker: copy its "
                "files to each node again, or use a shared folder"
            )
        self.code, self._draws = str(reply.get("code")), bool(reply.get("draws"))
        self.files, self.is_seeded = reply.get("files", ()), bool(reply.get("is_seeded"))
        self.rules = Rules.from_stored(reply["rules"]) if reply.get("rules") else None

    def begin(self, first_game: int) -> None:
        """As `SeededBot.begin`."""
        self.start()
        self._load(_request("begin", first_game=first_game))

    def _load(self, request: bytes, seconds: float | None = None) -> dict[str, Any]:
        try:
            return self._call(request, seconds or self.limits.for_loading)
        except Misbehaviour as error:
            self.close()
            reason = f"it took over {self.limits.for_loading:g} s" if error.is_late else str(error)
            if not reason.startswith("cannot load"):
                reason = f"cannot load the agent {self.name}: {reason}"
            raise AgentError(reason) from None

    def act(self, rows: np.ndarray, numbers: np.ndarray | None = None) -> np.ndarray:
        """`numbers` are those of the rows' games, as `act_in_games` takes them."""
        self.ready()
        try:
            return self._act(self._act_request(rows, numbers), self.limits.for_moves(len(rows)))
        except Misbehaviour as error:
            row = self._failing_row(rows)
            self.close()
            raise Forfeit(str(error), row) from None

    def think_about(self, rows: np.ndarray, numbers: np.ndarray) -> None:
        """Let it begin on the next `act`, while the caller does other work."""
        if self._process:
            self._sent = self._process, self._act_request(rows, numbers)
            with self._process.within(self.limits.for_moves(len(rows))):
                self._process.send(self._sent[1])

    def _act_request(self, rows: np.ndarray, numbers: np.ndarray | None = None) -> bytes:
        told = numbers.tolist() if self._draws and numbers is not None else None
        rows = np.asarray(rows, np.int8)
        return _request("act", shape=rows.shape, numbers=told) + rows.tobytes()

    def _act(self, request: bytes, seconds: float) -> np.ndarray:
        is_sent, self._sent = self._sent == (self._process, request), None
        reply = self._call(b"" if is_sent else request, seconds, "raised ")
        if "wrong" in reply:
            raise Misbehaviour(str(reply["wrong"])[:_LONGEST_REASON])
        return as_array(reply.get("actions"))

    def _failing_row(self, rows: np.ndarray) -> int | None:
        """The first row on which it fails alone, in a fresh process. None if there is none."""
        self.close()
        if len(rows) == 1:
            return 0
        try:
            self.start()
        except AgentError:
            return None
        for index in range(len(rows)):
            try:  # its first move may take longer, as in a batch
                self._act(
                    self._act_request(rows[[index]]), self.limits.for_moves(1 if index else 3)
                )
            except Misbehaviour:
                return index
        return None

    def _call(self, request: bytes, seconds: float, verb: str = "") -> dict[str, Any]:
        with self._process.within(seconds):
            line = self._process.ask(request)
        try:
            reply = dict(json.loads(line))
            if reply.get("read"):
                self.files_read = dict(reply["read"]) | self.files_read
        except (ValueError, TypeError, RecursionError):
            raise Misbehaviour("garbled its answer") from None
        if "failed" in reply:
            reason = str(reply["failed"])[:_LONGEST_REASON]
            raise Misbehaviour(verb + reason)
        return reply


class CommandBot(OutsideBot):
    """`cmd:PROGRAM ARGUMENTS`. For each line of JSON that it reads, it writes one: the move."""

    def __init__(self, source: str, rules: RulesLike = None, limits: Limits | None = None) -> None:
        super().__init__(source, limits)
        self.rules = Rules.named(rules)
        try:
            words = shlex.split(source.removeprefix(COMMAND), posix=os.name != "nt")
        except ValueError as error:
            raise YatzyError(f"cannot read the command {shown(source)}: {error}") from None
        if not (words and shutil.which(words[0])):
            raise YatzyError(
                f"{shown(source)} names no program that can be run: install it, or give its path "
                'and chmod +x it, as in "cmd:node bot.js" or cmd:./bot'
            )
        self._command = [word.strip('"') if os.name == "nt" else word for word in words]

    def start(self) -> None:
        if self._process:
            return
        self._process = BotProcess(self._command, self.limits, self._folder, False, self.log)
        files = [Path(word) for word in self._command if os.path.isfile(word)]  # noqa: PTH113
        self.code = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
        self._has_answered = False

    def act(self, rows: np.ndarray) -> np.ndarray:
        positions = [Position.from_row(row, self.rules) for row in as_rows(rows, self.rules)]
        lines = [_question(position) for position in positions]
        self.ready()
        actions: list[int] = []
        try:
            if lines and not self._has_answered:  # it says nothing until its first move
                with self._process.within(self.limits.for_loading + self.limits.for_moves(1)):
                    actions.append(self._action(positions[0], lines[0]))
                self._has_answered = True
            with self._process.within(self.limits.for_moves(len(lines))):
                for index in range(len(actions), len(lines)):
                    actions.append(self._action(positions[index], lines[index]))
        except Misbehaviour as error:
            self.close()
            cure = f" ({FLUSH_CURE})" if error.is_late and not self._has_answered else ""
            raise Forfeit(f"{error}{cure}", len(actions)) from None
        return np.array(actions, np.int64)

    def _action(self, position: Position, question: bytes) -> int:
        text = self._process.ask(question).decode(errors="replace").strip()
        try:
            return position.action(Move.from_dict(parse_json(text, "it")))
        except YatzyError as error:
            cure = "" if text.startswith("{") else "; anything but moves goes to standard error"
            raise Misbehaviour(f"answered {shown(text)} ({error}{cure})") from None


def _request(name: str, **arguments: Any) -> bytes:
    return json.dumps([name, arguments]).encode() + b"\n"


def _question(position: Position) -> bytes:
    moves = [move.to_dict() for move in position.legal_moves()]
    return json.dumps({"position": position.to_dict(), "legal_moves": moves}).encode() + b"\n"
