"""Runs a user's Python bot in a process of its own. `external.FileBot` is the other end.

Each request is a line of JSON, and for a move the rows as bytes after it. Each reply is a line of
JSON: nothing that comes from a bot is ever unpickled.
"""

import contextlib
import json
import os
import sys
from typing import IO, Any

import numpy as np

from yatzy_agents.bots import user_code
from yatzy_agents.bots.data_files import DataFiles
from yatzy_agents.bots.finding import SeededBot, agent_for_batches
from yatzy_agents.bots.imports import digest_of_texts
from yatzy_agents.bots.processes import await_briefly
from yatzy_agents.bots.seeds import act_in_games, draws_its_moves
from yatzy_env import Rules
from yatzy_env.envs.agent import as_array, declared_rules, require_rules, why_no_actions


class _Child:
    def __init__(self, requests: IO[bytes]) -> None:
        self._requests, self.has_log = requests, False
        self._for_life = contextlib.ExitStack()

    def hello(self, path: list[str], has_log: bool) -> dict[str, Any]:
        sys.path[:], self.has_log = path, has_log
        return {}

    def load(self, source: str, seed: int, rules: Any) -> dict[str, Any]:
        asked = Rules.from_stored(rules) if rules else Rules.named()
        code = user_code.Code(source, "agent")
        self._imports = code.imports
        self._for_life.enter_context(code.imports.opened())  # also for its threads and children
        self._agent: Any = agent_for_batches(code, seed, asked)
        if rules:
            require_rules(self._agent, asked, source)
        declared = declared_rules(self._agent)
        return {
            "rules": declared and declared.stored(),
            "code": digest_of_texts(code.imports.texts),
            "files": list(map(str, code.imports.texts)),
            "draws": draws_its_moves(self._agent),
            "is_seeded": isinstance(self._agent, SeededBot),
        }

    def begin(self, first_game: int) -> dict[str, Any]:
        self._agent.begin(first_game)
        return {}

    def act(self, shape: list[int], numbers: list[int] | None) -> dict[str, Any]:
        data = self._requests.read(shape[0] * shape[1])
        rows = np.frombuffer(data, np.int8).reshape(shape).astype(np.int64)
        with self._imports.opened():  # which reads what it imports, for `DataFiles` to see
            if numbers is None:
                answer = as_array(self._agent.act(rows))
            else:
                answer = act_in_games(self._agent, rows, np.array(numbers, np.int64))
        if wrong := why_no_actions(answer, shape[0]):
            return {"wrong": wrong}
        return {"actions": answer.tolist()}


def main() -> None:
    """The bot gets an empty input, and its output goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    child, parse, write = _Child(requests), json.loads, json.dumps  # which a bot may yet patch
    data_files = DataFiles()
    while line := requests.readline():
        name, arguments = parse(line)
        try:
            reply = getattr(child, name)(**arguments)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            if child.has_log or os.environ.get("YATZY_TRACEBACK"):
                sys.excepthook(type(error), error, error.__traceback__)
            is_ours = name != "act" and isinstance(error, ValueError)
            reply = {"failed": str(error) if is_ours else user_code.described(error)}
        reply["read"] = data_files.take_new(apart_from=reply.get("files", ()))
        replies.write(write(reply).encode() + b"\n")
        replies.flush()
        await_briefly(requests)


if __name__ == "__main__":
    main()
