"""What environments need of a batch beyond `Games`: steps with results and autoreset."""

from typing import Any, NamedTuple

import numpy as np

from yatzy_env.engine import advancing, playing, random_turns
from yatzy_env.engine.advancing import AT_ONCE, NEVER, TERMINATED, Batch
from yatzy_env.engine.games import LEAST_PER_THREAD, MOVERS, Games, OnIllegal
from yatzy_env.engine.last_rows import LastRows, free_among
from yatzy_env.engine.rows import load_rows
from yatzy_env.engine.threads import in_parts
from yatzy_env.rules.rule_set import OWN

_NO_LAST = (np.empty((0, 0), np.float32), np.empty(0, np.int64))
_OWN_SEEDS = np.empty(0, np.uint64)


class Endings(NamedTuple):
    terminated: np.ndarray  # bool [n]: whether the step ended the game
    #: Arrays [n], which are zero for the games that did not end; empty if none did. `total`,
    #: `upper_bonus`, `yatzy` and `illegal_action`. With two seats also `opponent_total`, `seat`,
    #: and the `outcome`: +1, 0 or -1. Whoever forfeits loses.
    results: dict[str, np.ndarray]
    #: What `Episodes.last_observations` gives, if the step has it at hand.
    last: np.ndarray | None = None
    #: Likewise, what `Stepper.shown_seats` gives.
    shown: np.ndarray | None = None


class Stepper:
    def __init__(self, games: Games) -> None:
        self.games = games
        #: All of them, as the `which` that `Games` need not check.
        self.slots = games._all
        #: The games that gave way at once, as they ended. Its other slots mean nothing.
        self.last = games.blank()
        arrays = (games.state, games.cards, self.last.state, self.last.cards)
        self._batch = Batch(games._record, games._scales, games._start, *arrays)
        self._last_rows: list[LastRows] = []
        self._done, self._seat = games.state["done"], games.state["seat"]

    def __reduce__(self) -> tuple[type, tuple[Games]]:
        return Stepper, (self.games,)

    def advance(
        self, actions: Any, on_illegal: OnIllegal, renew: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, Endings]:
        """A whole step of games whose seats are all the caller's. Returns the observations, int8
        masks, rewards and endings. With two seats, a reward is the last mover's outcome."""
        games = self.games
        n, actions = len(games._all), games._accepted(actions, games._all, on_illegal)
        rewards, (numbers, flags) = np.zeros(n), self._blank_results()
        shown = None if games.seats == 1 else np.empty(n, np.int64)
        out = games._outputs.empty((n, games._width), np.float32)
        masks = games._outputs.empty((n, games._n_actions), np.int8)
        arrays, last = (actions, renew, rewards, numbers, flags, out, masks, shown), None
        if games.threads > 1:
            counts = in_parts(
                lambda part: advancing.advance(
                    self._batch, part.start, part.stop, *arrays, *_NO_LAST
                ),
                n,
                games.threads,
                LEAST_PER_THREAD,
            )
            ended, illegal = map(sum, zip(*counts, strict=True))
        elif renew == AT_ONCE:
            free = free_among(self._last_rows, n, games._width)
            ended, illegal = advancing.advance(self._batch, 0, n, *arrays, *free.arrays)
            last = free.lend(ended)
        else:
            ended, illegal = advancing.advance(self._batch, 0, n, *arrays, *_NO_LAST)
        if illegal:
            slot = flags[advancing.ILLEGAL_ACTION].argmax()
            games._tell_of_forfeit(self.last if renew == AT_ONCE else games, slot, actions[slot])
        results = _results(ended, numbers, flags)
        results.pop("outcome", None)
        return out, masks, rewards, Endings(flags[TERMINATED], results, last, shown)

    def advance_one(self, action: int, on_illegal: OnIllegal) -> tuple[float, bool, Any, Any]:
        """A step of a batch of one solo game, with no autoreset. Returns the gain, whether the
        game is over, and its observation and int8 mask."""
        games = self.games
        out, mask = (
            np.empty((1, games._width), np.float32),
            np.empty((1, games._n_actions), np.int8),
        )
        fate, gain = advancing.advance_one(
            games._record, games._scales, games.state, games.cards, action, out, mask
        )
        if fate == playing.ILLEGAL:
            games.step([action], on_illegal=on_illegal)
            return self.advance_one(action, on_illegal)  # which now shows the forfeited game
        return float(gain), fate != playing.GOES_ON, out[0], mask[0]

    def play_one(self, action: int) -> tuple[int, int]:
        """`playing.play` in a batch of one, which changes nothing for an illegal action."""
        games = self.games
        return advancing.play_one(games._record, games.state, games.cards, action)

    def mover(self) -> int | None:
        """In a batch of one: the seat that is to move, or None once the game is over."""
        return None if self._done.item() else self._seat.item()

    def shown_seats(self) -> np.ndarray:
        """With two seats: each game's mover, or the seat that moved last if it is over."""
        advancing.write_shown_seats(self.games.state, seats := np.empty(len(self.games), np.int64))
        return seats

    def conclude(
        self, were_over: np.ndarray, seats: np.ndarray | None, renew: int = NEVER
    ) -> Endings:
        """Once a step's moves are made: its endings for `seats` [n], and then autoreset."""
        seats, (numbers, flags) = MOVERS if seats is None else seats, self._blank_results()
        ended = advancing.conclude(self._batch, were_over, seats, renew, numbers, flags)
        return Endings(flags[TERMINATED], _results(ended, numbers, flags))

    def view(self, seats: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The observations and int8 masks of `seats` [n], each of which is to move or finished."""
        games = self.games
        masks = games._outputs.empty((len(games), games._n_actions), np.int8)
        return games._views(games._all, MOVERS if seats is None else seats, masks), masks

    def begin_from(self, cards: np.ndarray, which: np.ndarray) -> None:
        """Begin these slots' games again, with the first seat to move on `cards`, which are not
        checked. They are [m, seats, columns], each as in a row."""
        games = self.games
        games._deal(which, games.state["number"][which])
        rows = games.rows(which)
        rows[:, OWN : OWN + games.seats * games.rules.card_width] = cards.reshape(len(which), -1)
        load_rows(games._record, games.state, games.cards, which, rows, np.zeros_like(which))

    def coin_tosses(self, which: np.ndarray) -> np.ndarray:
        """0 or 1 for each of these games, fixed by its seed and number but apart from its dice."""
        seats = np.empty(len(which), np.int64)
        playing.draw_seats(self.games.state, which, seats)
        return seats

    def play_at_random(self, which: np.ndarray | None, until: np.ndarray, seed: int | None) -> None:
        """Make the moves of `RandomAgent(seed)` in two-player games, until each ends or its seat
        in `until` is to move. The seed is by default that of each game."""
        which = self.games._all if which is None else which
        seeds = _OWN_SEEDS if seed is None else np.array([seed], np.uint64)
        self.games._run(random_turns.play, which, until, tables=(seeds,))

    def _blank_results(self) -> tuple[np.ndarray, np.ndarray]:
        """The `numbers` and `flags` that kernels fill for the games that end."""
        n, seats = self.games.cards.shape
        return np.zeros((1 if seats == 1 else 4, n), np.int64), np.zeros((4, n), bool)


def _results(ended: int, numbers: np.ndarray, flags: np.ndarray) -> dict[str, np.ndarray]:
    if not ended:
        return {}
    results = {
        "total": numbers[advancing.TOTAL],
        "upper_bonus": flags[advancing.UPPER_BONUS],
        "yatzy": flags[advancing.YATZY],
        "illegal_action": flags[advancing.ILLEGAL_ACTION],
    }
    if len(numbers) > 1:
        results["opponent_total"], results["seat"], results["outcome"] = numbers[1:]
    return results
