"""Reads the arguments of `reset`, and deals the games that they ask for."""

import functools
import logging
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from yatzy_env.engine.games import Games, game_number
from yatzy_env.errors import YatzyError, shown, suggestion
from yatzy_env.rules.dice import as_seed
from yatzy_env.text.position import Position

Seeds = int | Sequence[int | None] | None
_OPTIONS = ("position", "game", "reset_mask")


class Reset(NamedTuple):
    which: np.ndarray
    seed: int | None  # for all those slots, which share its games
    own_seeds: dict[int, int] | None  # or else by slot
    game: int | None
    position: Position | None

    def deal(self, games: Games, is_first: bool) -> None:
        """A slot that is given no seed goes on to its next game, or to the one that is asked."""
        if is_first and len(self.which) < len(games):
            raise YatzyError("the first reset() must begin every game: leave out reset_mask")
        own = self.own_seeds
        if own is not None and is_first:
            own = {slot: own.get(slot, secrets.randbits(63)) for slot in self.which.tolist()}
        others = np.setdiff1d(self.which, list(own)) if own else self.which
        if self.seed is not None or is_first:
            seed = secrets.randbits(63) if self.seed is None else self.seed
            games.restart(seed, self.game or 0, others)
        elif self.game is None:
            games.reset(others)
        else:
            games.rewind(self.game, others)
        if own:
            games.restart_apart(own.values(), self.game or 0, list(own))
        if self.position is not None:
            games.set_position(self.position, self.which)

    def adjust(self, games: Games, slot: int) -> None:
        """Apply the options to one slot that has just been dealt."""
        if self.game is not None:
            games.deal([self.game], [slot])
        if self.position is not None:
            games.set_position(self.position, [slot])


def read_options(seed: Seeds, options: Mapping[str, Any] | None, games: Games) -> Reset:
    """All that can be refused is refused here, before a game changes."""
    options = options or {}
    for key in options:
        if key not in _OPTIONS:  # PettingZoo's own test requires that these pass
            _tell_of_unknown(shown(key), suggestion(key, _OPTIONS))
    given, game = options.get("position"), options.get("game")
    position = None if given is None else Position.from_dict(given, games.rules)
    which = _chosen(options.get("reset_mask"), len(games))
    seeds: Any = seed.tolist() if isinstance(seed, np.ndarray) else seed
    shared, own = seeds, None
    if isinstance(seeds, Sequence) and not isinstance(seeds, str):
        if len(seeds) != len(games):
            raise YatzyError(f"give one seed, or a list of {len(games)}, not of {len(seeds)}")
        shared, own = None, {i: seeds[i] for i in which.tolist() if seeds[i] is not None}
    for each in (own or {}).values() if shared is None else [shared]:
        as_seed(each)
    return Reset(which, shared, own, None if game is None else game_number(game), position)


def _chosen(reset_mask: Any, n: int) -> np.ndarray:
    if reset_mask is None:
        return np.arange(n)
    mask = np.asarray(reset_mask)
    if mask.shape != (n,) or mask.dtype != bool:
        raise YatzyError(f"reset_mask must hold {n} booleans, not {mask.dtype} {list(mask.shape)}")
    return np.flatnonzero(mask)


@functools.lru_cache(maxsize=64)
def _tell_of_unknown(key: str, cure: str) -> None:
    logging.getLogger("yatzy_env").warning("reset() has no option %s: %s", key, cure)


class SeededByGymnasium:
    """Ties the dice to `np_random`, so that `reset(seed=env.np_random_seed)` replays them."""

    np_random: np.random.Generator
    np_random_seed: Any
    _dealt_from: np.random.Generator | None = None

    def _seed_of_dice(self, has_begun: bool) -> int | None:
        """For a reset without a seed. None while the games of the last seed go on."""
        generator = self.np_random
        is_set_by_hand = self.np_random_seed == -1
        if is_set_by_hand and generator is not self._dealt_from:
            self._dealt_from = generator
            return int(generator.integers(2**63))
        return None if has_begun else self.np_random_seed
