"""Plays an exported robot. Nothing here imports torch or unpickles anything."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.exact.solver import Solution
from yatzy_agents.players import card_values, robot_file
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.robot_file import EXPORT_AGAIN, MAX_ROBOT_BYTES
from yatzy_agents.players.strengths import LEVELS, Ladder, Level
from yatzy_agents.players.win_player import JUDGES, WinPlayer
from yatzy_env import Games
from yatzy_env.errors import AgentError, YatzyError
from yatzy_env.files import read_bytes
from yatzy_env.rules.dice import as_seed
from yatzy_env.rules.rows import as_rows, read_turns

__all__ = ["LEVELS", "Robot"]

_BATCH, _LOOK_AHEAD_BATCH = 512, 64  # beyond these, intermediate values outgrow the cache


class Robot(LevelledRobot):
    """An ONNX robot at one level or strength. Its action depends only on the seed and the row.

    A robot of `win`, `selfplay` or `value` is played from its weights, and any other by its graph.
    """

    def __init__(
        self, path: Path | str, level: Level = "champion", seed: int = 0, threads: int = 1
    ):
        self.path, self.level, self.threads = Path(path), level, threads
        self.seed = int(as_seed(seed))
        self.data = read_bytes(self.path, "robot file", MAX_ROBOT_BYTES)
        try:
            self._open()
        except YatzyError as error:  # the file's fault and not the caller's, so it may forfeit
            raise AgentError(str(error)) from None
        self.place_of(level)

    def __repr__(self) -> str:
        return f"Robot({str(self.path)!r}, level={self.level!r})"

    def _open(self) -> None:
        model, self.metadata = robot_file.parse(self.data, self.path)
        self.hash = hashlib.sha256(self.data).hexdigest()
        self.rules = robot_file.rules_of(self.metadata, self.path)
        self.plays_to_win = self.metadata.get("plays_to_win") == "true"
        self.estimates_wins = any(output.name == "win_chance" for output in model.graph.output)
        try:
            ladder = self.metadata.get("ladder")
            self.ladder = Ladder.from_dict(json.loads(ladder)) if ladder else None
            self._win_player = self._win_player_of(model.graph)
            if self._win_player is None:
                self.run(Games(1, rules=self.rules).rows(), "action", "preferences", "levels")
        except Exception:  # onnxruntime's errors share no other base class
            raise YatzyError(
                f"{self.path} lacks a robot's input or outputs, or cannot run: {EXPORT_AGAIN}"
            ) from None

    def _quick_facts(self) -> dict[str, Any]:
        """Only a file with its checksum is known to have the graph that its weights stand for."""
        return json.loads(self.metadata.get("quick", "{}")) if self.metadata.get("checksum") else {}

    def _win_player_of(self, graph: Any) -> WinPlayer | None:
        facts = self._quick_facts()
        if not (facts.get("version") in JUDGES and self.ladder):
            return None
        weights = robot_file.named_weights(graph, self.data)
        has_all = WinPlayer.can_play(weights, facts)
        return WinPlayer(weights, facts, self.ladder, self.rules) if has_all else None

    @functools.cached_property
    def _card_values(self) -> Solution | None:
        if not (layers := self._quick_facts().get("value_layers")):
            return None
        graph = robot_file.parse(self.data, self.path)[0].graph
        return card_values.of_network(
            robot_file.named_weights(graph, self.data), layers, self.rules
        )

    @functools.cached_property
    def _session(self) -> Any:
        return self._session_of(self.data)

    @functools.cached_property
    def _best_play_session(self) -> Any:
        """onnxruntime works out every output, whichever are asked for."""
        return self._session_of(robot_file.with_best_play_alone(self.data))

    def _session_of(self, data: bytes) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads  # the default ignores a container's limit
        options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])

    def __getstate__(self) -> dict[str, Any]:
        opened = ("_session", "_best_play_session", "_win_player", "_card_values", "_named_places")
        return {key: value for key, value in vars(self).items() if key not in (*opened, "ladder")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open()

    @property
    def strength(self) -> dict[str, Any]:
        """What its export measured."""
        return json.loads(self.metadata.get("strength", "{}"))

    @property
    def curve(self) -> list[dict[str, Any]]:
        """The learning curve of the run that made it, if one did."""
        return json.loads(self.metadata.get("training", "{}")).get("curve", [])

    @property
    def preferences_unit(self) -> str:
        """What its `preferences` are, such as "logits" or "expected final total"."""
        return self.metadata.get("preferences_unit", "not stated")

    def preferences(self, rows: np.ndarray) -> np.ndarray:
        """float32 [n, actions]: how good it finds each action at its full strength, in its
        `preferences_unit`. An action outside the mask gets float32's minimum."""
        read_turns(rows, self.rules)
        return self.run(rows, "preferences")[0]

    def run(self, rows: Any, *outputs: str) -> list[np.ndarray]:
        """The named outputs of the graph, for rows that are known to be well formed."""
        rows = as_rows(rows, self.rules)
        if not len(rows):
            return [output[:0] for output in self.run(Games(1, rules=self.rules).rows(), *outputs)]
        session = (
            self._best_play_session if set(outputs) <= set(robot_file.BEST_PLAY) else self._session
        )
        looks_ahead = self.preferences_unit.startswith("expected final total")
        size = _LOOK_AHEAD_BATCH if looks_ahead else _BATCH
        parts = [
            session.run(outputs, {"position": rows[start : start + size]})
            for start in range(0, len(rows), size)
        ]
        return [np.concatenate(output) for output in zip(*parts, strict=True)]

    def _chances(self, rows: np.ndarray) -> np.ndarray:
        if self._win_player:
            return self._win_player.ladder(rows)
        return self.run(rows, "ladder" if self.ladder else "levels")[0]

    def _best_actions(self, rows: np.ndarray) -> np.ndarray:
        if self._win_player:
            return self._win_player.action(rows)
        if self._card_values:
            return card_values.best_actions(self._card_values.action_values(rows))
        return self.run(rows, "action")[0]

    @property
    def _called(self) -> str:
        return self.path.name

    def _targets(self) -> list[float]:
        return [level["solo_target"] for level in json.loads(self.metadata["levels"])[:-1]]

    def win_chances(self, rows: np.ndarray) -> np.ndarray:
        """[n, actions]: the mover's estimated chance of winning after each action in the mask."""
        if self._win_player is None or not self.estimates_wins:
            return self.run(rows, "win_chance")[0]
        if not len(rows := as_rows(rows, self.rules)):
            return np.zeros((0, self.rules.n_actions), np.float32)
        return self._win_player.win_chance(rows)
