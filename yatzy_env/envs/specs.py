"""Keeps an environment's `spec` to JSON, from which recorders such as Minari make it again."""

import os
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.envs.registration import EnvSpec

from yatzy_env.envs.duels import OpponentName
from yatzy_env.envs.episodes import Episodes


class HasJsonSpec:
    """Gymnasium sets `spec` to the arguments as given. These become the values that they meant."""

    episodes: Episodes

    @property
    def spec(self) -> Any:
        return vars(self).get("spec")

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        if spec is not None:
            kwargs = {name: self._as_json(name, value) for name, value in spec.kwargs.items()}
            spec = replace(spec, kwargs=kwargs)
        vars(self)["spec"] = spec

    def _as_json(self, name: str, value: Any) -> Any:
        if value is None:
            return None
        if name == "rules":  # a file's too, since it may change or be missing later
            return self.episodes.games.rules.stored()
        if name == "start_card":
            return self.episodes.games.start_card.to_dict()
        if name == "opponent" and not isinstance(value, str):
            return os.fspath(value) if isinstance(value, os.PathLike) else OpponentName.of(value)
        return value.item() if isinstance(value, np.generic) else value
