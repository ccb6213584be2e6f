"""Plays an exported robot with onnxruntime. Nothing here imports torch or unpickles anything."""

import functools
import hashlib
import json
import numbers
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.players.quick import UNSURE, QuickRobot
from yatzy_agents.players.strengths import CHAMPION, LEVELS, Ladder, Level, mixed
from yatzy_env import Games
from yatzy_env.engine.sampling import draw_actions
from yatzy_env.errors import AgentError, YatzyError, one_of, shown
from yatzy_env.files import check_version, parse_json, read_bytes
from yatzy_env.rules import DEFAULT, Rules
from yatzy_env.rules.dice import as_seed
from yatzy_env.rules.rows import as_rows, read_turns
from yatzy_env.rules.rule_set import RULES_NAME

FORMAT, VERSION = "yatzy-robot", 1
BLANK_CHECKSUM = "checksum" * 8  # as long as a real one
MAX_ROBOT_BYTES = 256 * 2**20
_BATCH = 64  # a look-ahead's intermediate values outgrow the processor's cache beyond this


def with_checksum(data: bytes) -> bytes:
    """Fill in a file's blank checksum with the SHA-256 of the file as it is."""
    return data.replace(BLANK_CHECKSUM.encode(), hashlib.sha256(data).hexdigest().encode())


def _is_whole(data: bytes, checksum: str) -> bool:
    blank = data.replace(checksum.encode(), BLANK_CHECKSUM.encode())
    return hashlib.sha256(blank).hexdigest() == checksum


def rules_as_metadata(rules: Rules) -> str:
    stored = RULES_NAME if rules == DEFAULT else rules.stored()
    return stored if isinstance(stored, str) else json.dumps(stored)


class Robot:
    """An ONNX robot at one level or strength. Its action depends only on the seed and the row."""

    def __init__(
        self, path: Path | str, level: Level = "champion", seed: int = 0, threads: int = 1
    ):
        self.path, self.level, self.seed, self.threads = (
            Path(path),
            level,
            int(as_seed(seed)),
            threads,
        )
        data = read_bytes(self.path, "robot file", MAX_ROBOT_BYTES)
        try:
            self._open(data)
        except YatzyError as error:  # the file's fault and not the caller's, so it may forfeit
            raise AgentError(str(error)) from None
        self.place_of(level)

    def _open(self, data: bytes) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads  # the default ignores a container's limit
        options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.data = data
        self.hash = hashlib.sha256(data).hexdigest()
        cure = "export it again with `yatzy export`"
        try:
            self._session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        except Exception:  # onnxruntime's errors share no other base class
            if data.startswith(b"PK"):
                raise YatzyError(
                    f"{self.path} is a saved model, not a robot: load it in Python, and pass it to "
                    "yatzy_agents.from_sb3, or a torch module to from_torch"
                ) from None
            raise YatzyError(f"{self.path} is cut off or is not an ONNX file: {cure}") from None
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        if self.metadata.get("format") != FORMAT:
            raise YatzyError(f"{self.path} is an ONNX file, but no robot for these rules: {cure}")
        check_version(self.metadata, FORMAT, VERSION, self.path)
        if (checksum := self.metadata.get("checksum")) and not _is_whole(data, checksum):
            raise YatzyError(
                f"{self.path} is damaged: restore it from a copy, or {cure}. "
                "If you edited it, remove its checksum from the metadata"
            )
        stored = self.metadata.get("rules", "")
        try:
            self.rules = Rules.from_stored(parse_json(stored, "they") if "{" in stored else stored)
        except YatzyError as error:
            raise YatzyError(f"{self.path} is no robot for these rules: {error}") from None
        self.plays_to_win = self.metadata.get("plays_to_win") == "true"
        self.estimates_wins = "win_chance" in {
            output.name for output in self._session.get_outputs()
        }
        try:
            self.run(Games(1, rules=self.rules).rows(), "action", "preferences", "levels")
            ladder = self.metadata.get("ladder")
            self.ladder = Ladder.from_dict(json.loads(ladder)) if ladder else None
        except Exception:
            raise YatzyError(f"{self.path} lacks a robot's input or outputs: {cure}") from None

    def __getstate__(self) -> dict[str, Any]:
        opened = ("_session", "_quick", "_named_places", "ladder")
        return {key: value for key, value in vars(self).items() if key not in opened}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open(self.data)

    @property
    def strength(self) -> dict[str, Any]:
        """What its export measured."""
        return json.loads(self.metadata.get("strength", "{}"))

    @property
    def curve(self) -> list[dict[str, Any]]:
        """The learning curve of the run that made it, if one did."""
        return json.loads(self.metadata.get("training", "{}")).get("curve", [])

    def run(self, rows: Any, *outputs: str) -> list[np.ndarray]:
        """The named outputs of the graph, for rows that are known to be well formed."""
        rows = as_rows(rows, self.rules)
        if not len(rows):
            return [output[:0] for output in self.run(Games(1, rules=self.rules).rows(), *outputs)]
        parts = [
            self._session.run(outputs, {"position": rows[start : start + _BATCH]})
            for start in range(0, len(rows), _BATCH)
        ]
        return [np.concatenate(output) for output in zip(*parts, strict=True)]

    def act(self, rows: np.ndarray) -> np.ndarray:
        return self.act_with(rows, self.seed)

    def act_with(self, rows: np.ndarray, seeds: Any) -> np.ndarray:
        """As with another seed, or one for each row."""
        return self.act_at(rows, self.level, seeds)

    def act_at(self, rows: np.ndarray, level: Level | list[Level], seeds: Any) -> np.ndarray:
        """As at another level or strength, or at one for each row.

        These are the file's own moves, however they are found.
        """
        rows, places = as_rows(rows, self.rules), np.empty(len(rows))
        places[:] = list(map(self.place_of, level if isinstance(level, list) else [level]))
        is_open = read_turns(rows, self.rules).filled != self.rules.all_boxes
        actions = np.full(len(rows), UNSURE)
        if self._quick and len(rows) and is_open.all():
            actions = self._quick.actions(rows, places, seeds)
        if (rest := (actions == UNSURE) & (places == CHAMPION)).any():
            actions[rest] = self.run(rows[rest], "action")[0]
        if (rest := actions == UNSURE).any():
            (chances,) = self.run(rows[rest], "ladder" if self.ladder else "levels")
            own = seeds[rest] if np.ndim(seeds) else seeds
            actions[rest] = draw_actions(mixed(chances, places[rest]), rows[rest], own, self.rules)
        return actions

    def place_of(self, level: Level) -> float:
        """Where a level or a strength stands on its ladder, or in a file without one among its
        levels. One that it lacks is refused."""
        if not isinstance(level, numbers.Real) or isinstance(level, bool):
            one_of("level", level, LEVELS)
            return self._named_places[str(level)]
        if self.ladder is None:
            raise YatzyError(
                f"{self.path.name} has five levels but takes no strength: name a level, or export "
                "its run again with `yatzy export`"
            )
        if not self.ladder.lowest <= level <= self.ladder.highest:
            raise YatzyError(
                f"the strength of {self.path.name} is a mean from {self.ladder.lowest:g} to "
                f"{self.ladder.highest}, not {shown(level).removesuffix('.0')}"
            )
        return self.ladder.place(level)

    @functools.cached_property
    def _named_places(self) -> dict[str, float]:
        places: list[float] = list(range(len(LEVELS) - 1))
        if self.ladder:
            weaker = json.loads(self.metadata["levels"])[:-1]
            places = [self.ladder.place(level["solo_target"]) for level in weaker]
        return dict(zip(LEVELS, [*places, CHAMPION], strict=True))

    def win_chances(self, rows: np.ndarray) -> np.ndarray:
        """[n, actions]: the mover's estimated chance of winning after each action in the mask."""
        if self._quick and len(rows):
            return self._quick.win_chances(as_rows(rows, self.rules))
        return self.run(rows, "win_chance")[0]

    @functools.cached_property
    def _quick(self) -> QuickRobot | None:
        """A faster way to a winning robot's answers, if it gives those of the graph."""
        facts = json.loads(self.metadata.get("quick", "{}"))
        if facts.get("version") != 1:
            return None
        try:
            quick = QuickRobot(self.data, facts, self.ladder, self.rules)
        except (KeyError, ValueError, ImportError):  # a table was merged away, or onnx is missing
            return None
        games, rows = Games(2, 2, rules=self.rules), []
        while not games.done.any():
            rows.append(games.rows())
            games.step(self.rules.n_actions - 1 - games.masks()[:, ::-1].argmax(1))
        tried = np.vstack(rows)
        gaps = quick.win_chances(tried) - self.run(tried, "win_chance")[0]
        return quick if np.abs(gaps).max() < 1e-5 else None
