"""Answers for the environments in a batch, which libraries ask as if each were an object."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from yatzy_env.envs.duels import DuelEpisodes
from yatzy_env.envs.episodes import Episodes
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules
from yatzy_env.text import rendering

#: A single environment's constants, which a batch has too, and its methods that act on them all.
_SHARED = ("render_mode", "metadata", "spec", "rules", "opponent")
_FOR_ALL = ("set_opponent", "reseed")
_OWN = ("position", "action_masks", "render", "np_random_seed", "observation_space", "action_space")


class SlotAttributes:
    """`batch` is the vector environment. What is set under a new name is kept for each slot."""

    def __init__(self, batch: Any, kept: dict[str, dict[int, Any]]) -> None:
        self._batch, self._kept = batch, kept

    def has(self, name: str) -> bool:
        is_shared = name in (*_SHARED, *_FOR_ALL) and hasattr(self._batch, name)
        return is_shared or name in _OWN or name in self._kept

    def get(self, name: str, slots: Iterable[int]) -> list[Any]:
        """Each slot's attribute. A method comes uncalled."""
        episodes: Episodes = self._batch.episodes
        games, slots = episodes.games, list(slots)
        if name in self._kept:
            return [self._kept[name].get(slot) for slot in slots]
        if name == "position":
            return [games.position(slot) for slot in slots]
        if name == "action_masks":
            return [mask.copy for mask in games.masks(slots)]
        if name == "render":
            mode = self._batch.render_mode
            return [lambda slot=slot: rendering.render(games, slot, mode) for slot in slots]
        if name == "np_random_seed":
            return games.seeds[slots].tolist()
        if name in ("observation_space", "action_space"):
            return [getattr(episodes, name)()] * len(slots)
        if self.has(name):
            return [getattr(self._batch, name)] * len(slots)
        raise AttributeError(f"the environments in this batch have no attribute {name!r}")

    def call(self, name: str, slots: Iterable[int], *args: Any, **kwargs: Any) -> list[Any]:
        """As `get`, but with each method called. One for the whole batch is called once."""
        slots = list(slots)
        if name == "action_masks":  # asked at every step
            return list(self._batch.episodes.games.masks(np.array(slots, np.int64)))
        found = self.get(name, slots)
        if name in _FOR_ALL:
            self.require_all(name, slots)
            return [found[0](*args, **kwargs)] * len(slots)
        is_method = name != "opponent" and all(map(callable, found))
        return [method(*args, **kwargs) for method in found] if is_method else found

    def set(self, name: str, slots: Iterable[int], values: list[Any]) -> None:
        slots = list(slots)
        if name in ("opponent", "render_mode") and hasattr(self._batch, name):
            self.require_all(name, slots)
            if any(value is not values[0] and value != values[0] for value in values):
                raise YatzyError(f"'{name}' is shared by the whole batch: give one value")
            value = rendering.checked_mode(values[0]) if name == "render_mode" else values[0]
            setattr(self._batch, name, value)
        elif name in self._kept or not (self.has(name) or name in DuelEpisodes.SETTINGS):
            self._kept.setdefault(name, {}).update(zip(slots, values, strict=True))
        else:
            raise YatzyError(f"'{name}' cannot be set: give it when the environment is made")

    def require_all(self, name: str, slots: Iterable[int]) -> None:
        if len(set(slots)) != self._batch.num_envs:
            raise YatzyError(f"'{name}' is shared by the whole batch: leave out `indices`")


class HasSlotAttributes:
    """What Gymnasium's and SB3's batches have in common."""

    episodes: Episodes

    @property
    def rules(self) -> Rules:
        return self.episodes.games.rules

    def action_masks(self) -> np.ndarray:
        return self.episodes.games.masks()

    def reseed(self, seed: int) -> None:
        """Keep the positions and replace the dice to come, so that a search cannot see them."""
        self.episodes.games.reseed(seed)

    @property
    def _slots(self) -> SlotAttributes:
        return SlotAttributes(self, vars(self).setdefault("_kept_attributes", {}))
