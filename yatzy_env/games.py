"""`Games`: many games at once, on the compiled engine."""

import copy
import logging
from typing import Any, Literal

import numpy as np

from yatzy_env import engine, features
from yatzy_env.actions import N_ACTIONS
from yatzy_env.card import Card
from yatzy_env.dice import N_DICE, N_FACES, THROW_DIGITS, THROW_ROLL, draws_of
from yatzy_env.errors import IllegalActionError, YatzyError, one_of, shown
from yatzy_env.position import Position, illegal_action_message
from yatzy_env.recycling import Recycler
from yatzy_env.rows import ROW_WIDTH, as_rows, as_seed
from yatzy_env.rules import N_BOXES, OPEN
from yatzy_env.threads import in_parts

log = logging.getLogger("yatzy_env")
OnIllegal = Literal["end", "raise"]
MAX_GAMES = 2**26
_LEAST_PER_THREAD = 16384  # below this, waking a thread costs more than it saves
_NO_DRAWS = np.empty(0, np.uint64)
_MOVERS = np.empty(0, np.int64)


class Games:
    """A batch of `n` solo or two-player games.

    Slot i holds game `first_game + i` of `seed`, and each `reset` moves it on by `n`. Every card
    begins as `start_card`, if one is given. Most methods take `which`, a list of slots or a
    boolean array [n]; their other arrays then have one entry for each chosen slot.
    """

    def __init__(
        self,
        n: int,
        seats: int = 1,
        seed: int = 0,
        *,
        first_game: int = 0,
        start_card: object = None,
        threads: int = 1,
    ) -> None:
        if not isinstance(n, int | np.integer) or not 1 <= n <= MAX_GAMES:
            raise YatzyError(f"a batch holds 1 to {MAX_GAMES:,} games, not {shown(n)}")
        one_of("seats", seats, (1, 2))
        card = Card.from_dict({} if start_card is None else start_card)
        if len(card) == N_BOXES:
            raise YatzyError("start_card is finished: leave a box open")
        self.seats = seats
        self.threads = threads
        self.state = np.zeros(n, engine.GAME)
        self.cards = np.zeros((n, seats), engine.CARD)
        self._all = np.arange(n)
        self._told_illegal = False
        self._outputs = Recycler()
        self._start = np.zeros(1, engine.CARD)
        engine.load_card(self._start[0], np.array(card.columns), 0)
        self.restart(seed, first_game)

    @classmethod
    def from_rows(cls, rows: Any, seed: int = 0, *, first_game: int = 0) -> "Games":
        """Games that go on from these rows, each with its own dice from here on."""
        rows = as_rows(rows)
        games = cls(len(rows), 1 if (rows[:, -1] == OPEN).all() else 2, seed, first_game=first_game)
        games.set_rows(rows)
        return games

    def __len__(self) -> int:
        return len(self._all)

    @property
    def done(self) -> np.ndarray:
        """bool [n]"""
        return self.state["done"].copy()

    @property
    def seat(self) -> np.ndarray:
        """int64 [n]: whose move it is."""
        return self.state["seat"].astype(np.int64)

    @property
    def numbers(self) -> np.ndarray:
        """int64 [n]: which of the seed's games each slot holds."""
        return self.state["number"].copy()

    @property
    def totals(self) -> np.ndarray:
        """int64 [n, seats], bonuses included."""
        return self.cards["total"].astype(np.int64)

    def card(self, slot: int = 0, seat: int = 0) -> Card:
        card = self.cards[slot, seat]
        return Card.from_columns([*card["points"].tolist(), card["bonuses"]])

    def position(self, slot: int = 0) -> Position:
        return Position.from_row(self.rows([slot])[0])

    def restart(self, seed: int, first_game: int = 0) -> None:
        """Begin every slot anew, from game `first_game` of `seed`."""
        if not isinstance(first_game, int | np.integer) or not 0 <= first_game < 2**62:
            raise YatzyError(f"a game's number runs from 0 to 2**62, not {shown(first_game)}")
        self._seed = as_seed(seed)
        self.seed = int(seed)
        self._deal(self._all, self._all + first_game)

    def reset(self, which: Any = None) -> None:
        """Begin the next game in the chosen slots."""
        which = self._slots(which)
        self._deal(which, self.state["number"][which] + len(self))

    def deal(self, numbers: Any) -> None:
        """Begin these games of the seed, one a slot. Slots with one number get the same dice."""
        self._deal(self._all, _integers(numbers, (len(self),), "numbers"))

    def reseed(self, seed: int) -> None:
        """Keep every position, and replace the dice to come with those of another seed."""
        self._seed = as_seed(seed)
        self.seed = int(seed)
        engine.reseed(self.state, self._seed)

    def copy(self) -> "Games":
        """An independent copy that would roll the same dice. `reseed` hides them from a search."""
        return copy.deepcopy(self)

    def set_rows(self, rows: Any, which: Any = None) -> None:
        """Put positions in the chosen slots. The dice to come stay those of each slot's game."""
        which, rows = self._slots(which), as_rows(rows)
        if len(rows) != len(which):
            raise YatzyError(f"expected {len(which)} rows, not {len(rows)}")
        distinct, index = np.unique(rows, axis=0, return_inverse=True)
        positions = [self.checked(Position.from_row(row)) for row in distinct]
        rows = np.array([position.to_row() for position in positions])[index.ravel()]
        seats = np.array([position.seat for position in positions])[index.ravel()]
        engine.load_rows(self.state, self.cards, which, rows, seats)

    def set_position(self, position: Position) -> None:
        """Put one position in every slot."""
        rows = self.checked(position).to_row()[None].repeat(len(self), 0)
        engine.load_rows(self.state, self.cards, self._all, rows, np.full(len(self), position.seat))

    def checked(self, position: Position) -> Position:
        """The position, if it has a card for each of this batch's seats."""
        if (position.opponent is None) != (self.seats == 1):
            cure = 'leave out "opponent"' if self.seats == 1 else 'give "opponent" a card'
            raise YatzyError(f"this game has {self.seats} seat(s): {cure}")
        return position

    def show_dice(self, dice: Any, which: Any = None) -> None:
        """Replace the dice on the table with these [n, 5]."""
        which = self._slots(which)
        self.state["roll"][which] = THROW_ROLL[_throws(dice, len(which))]

    def step(
        self, actions: Any, dice: Any = None, *, which: Any = None, on_illegal: OnIllegal = "raise"
    ) -> np.ndarray:
        """Play one action a game, and return what each mover's card gained: float64 [n].

        Finished games ignore their action. `dice` [n, 5] replace the games' own: a roll of k dice
        takes the first k, and the roll that opens the next turn takes all five. An illegal action
        raises with no game changed, or with `on_illegal="end"` forfeits its game.
        """
        which = self._slots(which)
        actions = self._actions(actions, which, on_illegal)
        draws = _NO_DRAWS if dice is None else draws_of(_throws(dice, len(which)))
        gains = np.empty(len(which))
        self._run(engine.step, which, actions, draws, gains, np.empty(len(which), np.uint32))
        if gains.min(initial=0) == engine.ILLEGAL:
            self._forfeit(which, actions, gains)
        return gains

    def step_and_observe(
        self, actions: Any, on_illegal: OnIllegal
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For solo games: `step`, `reset` of those that were finished before it, and then
        `done`, `observations` and `masks`, all in one call."""
        n, actions = len(self), self._actions(actions, self._all, on_illegal)
        empty = self._outputs.empty
        gains, done, order = empty((n,), np.float64), empty((n,), bool), empty((n,), np.uint32)
        out = empty((n, features.SOLO_FEATURES), np.float32)
        masks = empty((n, N_ACTIONS), np.int8)
        arrays = (self.state, self.cards, actions, gains, done, out, masks, order)
        all_legal = []

        def work(part: slice) -> None:
            parts = (array[part] for array in arrays)
            all_legal.append(features.advance_and_observe(*parts, self._seed, n, self._start))

        in_parts(work, n, self.threads, _LEAST_PER_THREAD)
        if all(all_legal):
            return gains, done, out, masks.view(bool)
        self._forfeit(self._all, actions, gains)
        return gains, self.done, self.observations(), self.masks()

    def why_illegal(self, actions: Any, which: Any = None) -> str | None:
        """The reason and position of the first illegal action, if there is one."""
        which = self._slots(which)
        actions = _integers(actions, (len(which),), "actions")
        j = engine.first_illegal(self.state, self.cards, which, actions)
        return None if j < 0 else illegal_action_message(self.rows([which[j]])[0], actions[j])

    def rows(self, which: Any = None, seat: Any = None) -> np.ndarray:
        """int64 [n, 34], as the mover sees them, or as `seat` does (one, or one a game)."""
        which = self._slots(which)
        rows = np.empty((len(which), ROW_WIDTH), np.int64)
        self._run(engine.write_rows, which, self._viewers(seat, which), rows)
        return rows

    def observations(self, which: Any = None, seat: Any = None) -> np.ndarray:
        """float32 [n, 72] solo or [n, 93] with two seats, as the mover or `seat` sees them."""
        which = self._slots(which)
        width = features.SOLO_FEATURES if self.seats == 1 else features.DUEL_FEATURES
        out = self._outputs.empty((len(which), width), np.float32)
        self._run(features.write_observations, which, self._viewers(seat, which), out)
        return out

    def masks(self, which: Any = None) -> np.ndarray:
        """bool [n, 44]: the mover's legal actions, without twins. All true once a game is over."""
        which = self._slots(which)
        masks = np.empty((len(which), N_ACTIONS), np.int8)
        self._run(features.write_masks, which, masks)
        return masks.view(bool)

    def _actions(self, actions: Any, which: np.ndarray, on_illegal: OnIllegal) -> np.ndarray:
        actions = _integers(actions, (len(which),), "actions")
        if on_illegal != "end" and (reason := self.why_illegal(actions, which)):
            raise IllegalActionError(reason)
        return actions

    def _forfeit(self, which: np.ndarray, actions: np.ndarray, gains: np.ndarray) -> None:
        illegal = gains == engine.ILLEGAL
        which, actions, gains[illegal] = which[illegal], actions[illegal], 0
        if not self._told_illegal:
            why = self.why_illegal(actions, which)
            log.warning("%s. It ends the game; use the action mask. This is told once.", why)
            self._told_illegal = True
        for field, value in (("done", True), ("forfeited", True), ("rolls_left", 0)):
            self.state[field][which] = value

    def _deal(self, which: np.ndarray, numbers: np.ndarray) -> None:
        engine.deal(self.state, self.cards, which, self._seed, numbers, self._start)

    def _run(self, kernel: Any, *arrays: np.ndarray) -> None:
        size = len(arrays[0])
        if self.threads == 1 or size < 2 * _LEAST_PER_THREAD:
            kernel(self.state, self.cards, *arrays)
            return
        in_parts(
            lambda part: kernel(self.state, self.cards, *(array[part] for array in arrays)),
            size,
            self.threads,
            _LEAST_PER_THREAD,
        )

    def _slots(self, which: Any) -> np.ndarray:
        if which is None or which is self._all:
            return self._all
        try:
            return np.atleast_1d(self._all[which]).ravel()
        except IndexError as error:
            raise YatzyError(f"`which` must choose among {len(self)} games: {error}") from None

    def _viewers(self, seat: Any, which: np.ndarray) -> np.ndarray:
        if seat is None:
            return _MOVERS
        seats = np.broadcast_to(seat, which.shape).astype(np.int64)
        if ((seats < 0) | (seats >= self.seats)).any():
            raise YatzyError(f"seat must be from 0 to {self.seats - 1}")
        return seats


def _integers(values: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != shape or (array.dtype.kind not in "iu" and array.size):
        raise YatzyError(
            f"{what} must be integers of shape {list(shape)}, not {array.dtype} {list(array.shape)}"
        )
    return np.ascontiguousarray(array, np.int64)


def _throws(dice: Any, count: int) -> np.ndarray:
    dice = _integers(dice, (count, N_DICE), "dice")
    if ((dice < 1) | (dice > N_FACES)).any():
        raise YatzyError("given dice must show 1 to 6, in all five slots")
    return (dice - 1) @ THROW_DIGITS
