"""`Games`: many games at once, on the compiled engine."""

import copy
import logging
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from yatzy_env.engine import masks, playing, saving, views
from yatzy_env.engine import rows as row_kernels
from yatzy_env.engine.arguments import (
    distinct_slots,
    each_once,
    integers,
    slots,
    throws,
    whole_number,
)
from yatzy_env.engine.buffers import BufferPool
from yatzy_env.engine.records import CARD, GAME
from yatzy_env.engine.threads import in_parts
from yatzy_env.errors import IllegalActionError, YatzyError, one_of
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.boxes import OPEN
from yatzy_env.rules.dice import ROLLS, THROW_ROLL, as_seed, draws_of
from yatzy_env.rules.rows import as_rows
from yatzy_env.rules.rule_set import ROLLS_LEFT
from yatzy_env.text.card import Card
from yatzy_env.text.position import Position, illegal_action_message
from yatzy_env.text.rendering import Scene

log = logging.getLogger("yatzy_env")
OnIllegal = Literal["end", "raise"]
MAX_GAMES = 2**26
LEAST_PER_THREAD = 16384  # below this, waking a thread costs more than it saves
MOVERS = np.empty(0, np.int64)
_USE_MASKS = "Use the action mask: in stable-baselines3, train MaskablePPO from sb3-contrib"
_NO_MASKS = np.empty((0, 0), np.int8)


class Undoing:
    """The context manager of `Games.all_or_nothing`. A generator would cost more than a move."""

    def __init__(self, games: "Games", arrays: tuple[np.ndarray, ...]) -> None:
        self._games, self._arrays = games, arrays

    def __enter__(self) -> None:
        self._seed, self._before = self._games.seed, [array.tobytes() for array in self._arrays]

    def __exit__(self, kind: type | None, *_: object) -> None:
        if kind is not None:
            self._games.seed = self._seed
            for array, before in zip(self._arrays, self._before, strict=True):
                array[:] = np.frombuffer(before, array.dtype).reshape(array.shape)


class Games:
    """A batch of `n` games, each with one or two `seats`.

    Slot i holds game `first_game + i` of `seed`, and each `reset` moves it on by `n`. Every card
    begins as `start_card`, if one is given. Most methods take `which`, a list of slots or a
    boolean array [n]. Their other arrays then have one entry for each chosen slot. `observation`
    says what `observations` gives: "features" or "raw".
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
        rules: RulesLike = None,
        observation: str = "features",
    ) -> None:
        whole_number(n, 1, MAX_GAMES, f"a batch holds 1 to {MAX_GAMES:,} games")
        one_of("seats", seats, (1, 2))
        self.rules, self.seats = Rules.named(rules), seats
        self.threads = whole_number(threads, 1, 2**16, "threads is a whole number from 1 up")
        self.start_card = Card.from_dict({} if start_card is None else start_card, self.rules)
        if self.start_card.is_finished:
            raise YatzyError("start_card is finished: leave a box open")
        self.state, self.cards = np.zeros(n, GAME), np.zeros((n, seats), CARD)
        self.observation, self._width = (
            observation,
            views.layout(observation).width(seats, self.rules),
        )
        self._record, self._scales = self.rules.record, views.scales(self.rules, observation)
        self._n_actions = self.rules.n_actions
        self._all = np.arange(n)
        self._told_illegal = False
        self._outputs = BufferPool()
        self._start = row_kernels.one_card(self.rules, *self.start_card.columns)
        self.restart(seed, first_game)

    @classmethod
    def from_rows(
        cls,
        rows: Any,
        seed: int = 0,
        *,
        first_game: int = 0,
        rules: RulesLike = None,
        observation: str = "features",
    ) -> "Games":
        """Games that go on from these rows, each with its own dice from here on."""
        rows = as_rows(rows, rules := Rules.named(rules))
        seats = 1 if (rows[:, -1] == OPEN).all() else 2
        games = cls(
            len(rows), seats, seed, first_game=first_game, rules=rules, observation=observation
        )
        games.set_rows(rows)
        return games

    def __len__(self) -> int:
        return len(self._all)

    # What the games show.

    @property
    def done(self) -> np.ndarray:
        """bool [n]: which games are over."""
        return self.state["done"].copy()

    @property
    def seat(self) -> np.ndarray:
        """int64 [n]: whose move it is."""
        return self.state["seat"].astype(np.int64)

    @property
    def numbers(self) -> np.ndarray:
        """int64 [n]: which of its seed's games each slot holds."""
        return self.state["number"].copy()

    @property
    def seeds(self) -> np.ndarray:
        """uint64 [n]: each slot's seed."""
        return self.state["seed"].copy()

    @property
    def totals(self) -> np.ndarray:
        """int64 [n, seats], bonuses included."""
        return self.cards["total"].astype(np.int64)

    def card(self, slot: int = 0, seat: int = 0) -> Card:
        """One seat's card in one game."""
        columns = self.cards["columns"][slot, seat, : self.rules.card_width]
        return Card.from_columns(columns.tolist(), self.rules)

    def position(self, slot: int = 0) -> Position:
        """One game as its mover sees it."""
        return Position.from_row(self.rows([slot])[0], self.rules)

    def scene(self, slot: int = 0) -> Scene:
        """A game as an onlooker sees it, also once it is over."""
        game, cards = self.state[slot], [self.card(slot, seat) for seat in range(self.seats)]
        rolls_left, seat, done = (game[name].item() for name in ("rolls_left", "seat", "done"))
        return Scene(ROLLS[game["roll"]], rolls_left, cards, seat, done)

    def scorecards(self, which: Any = None) -> np.ndarray:
        """Every card, as a structured array [n, seats].

        Its fields are `total`, `points` [boxes], `bonuses` (the extra Yatzys), `round`, `filled`
        (a bit for each box), `upper` (capped at the goal) and `armed` (the Yatzy box holds 50).
        """
        return saving.scorecards(self.rules, self.cards[slots(which, self._all)])

    def rows(self, which: Any = None, seat: Any = None) -> np.ndarray:
        """int64 [n, width]: the rows as the movers see them, or as `seat` does.

        `seat` is one number for all the games, or one for each.
        """
        which = slots(which, self._all)
        rows = self._outputs.empty((len(which), self.rules.row_width), np.int64)
        self._run(row_kernels.write_rows, which, self._viewers(seat, which), rows)
        return rows

    def observations(self, which: Any = None, seat: Any = None) -> np.ndarray:
        """float32 [n, features], as the mover or `seat` sees them."""
        which = slots(which, self._all)
        return self._views(which, self._viewers(seat, which), _NO_MASKS)

    def masks(self, which: Any = None) -> np.ndarray:
        """bool [n, actions]: the movers' masks. That of a finished game is all true."""
        which = slots(which, self._all)
        out = self._outputs.empty((len(which), self._n_actions), np.int8)
        self._run(masks.write_masks, which, out)
        return out.view(bool)

    def observations_and_masks(self) -> tuple[np.ndarray, np.ndarray]:
        """Both for all games, as the movers see them, in less time than one after the other."""
        out = self._outputs.empty((len(self), self._n_actions), np.int8)
        return self._views(self._all, MOVERS, out), out.view(bool)

    # Reset games.

    def restart(self, seed: int, first_game: int = 0, which: Any = None) -> None:
        """Begin slots anew: slot i with game `first_game + i` of `seed`."""
        which, first_game = slots(which, self._all), game_number(first_game)
        self.state["seed"][which], self.state["own_seed"][which] = as_seed(seed), False
        self.seed = int(seed)
        self._deal(which, which + first_game)

    def restart_apart(self, seeds: Any, first_game: int = 0, which: Any = None) -> None:
        """Give each slot a seed of its own, whose games it plays one after the other."""
        which, first_game = distinct_slots(which, self._all), game_number(first_game)
        if len(seeds := [as_seed(seed) for seed in seeds]) != len(which):
            raise YatzyError(f"expected {len(which)} seeds, not {len(seeds)}")
        self.state["seed"][which], self.state["own_seed"][which] = seeds, True
        self._deal(which, np.full(len(which), first_game))

    def rewind(self, first_game: int, which: Any = None) -> None:
        """Begin slots anew on the seeds that they have, as if restarted with `first_game`."""
        which = slots(which, self._all)
        self._deal(which, game_number(first_game) + which * ~self.state["own_seed"][which])

    def reset(self, which: Any = None) -> None:
        """Begin the next game in the chosen slots."""
        playing.deal_next(self.state, self.cards, each_once(which, self._all), self._start)

    def deal(self, numbers: Any, which: Any = None) -> None:
        """Begin these games of the seed, one a slot. Slots with one number get the same dice."""
        which = distinct_slots(which, self._all)
        self._deal(which, integers(numbers, (len(which),), "numbers"))

    def reseed(self, seed: int) -> None:
        """Keep every position, and replace the dice to come with those of another seed."""
        if self.state["own_seed"].any():  # their numbers may repeat, and so would their dice
            self.state["number"], self.state["own_seed"] = self._all, False
        self.state["seed"], self.seed = as_seed(seed), int(seed)
        playing.derive(self.state, self.cards)

    def set_rows(self, rows: Any, which: Any = None) -> None:
        """Put positions in the chosen slots. The dice to come stay those of each slot's game."""
        which, rows = distinct_slots(which, self._all), as_rows(rows, self.rules)
        if len(rows) != len(which):
            raise YatzyError(f"expected {len(which)} rows, not {len(rows)}")
        distinct, index = np.unique(rows, axis=0, return_inverse=True)
        positions = [self.checked(Position.from_row(row, self.rules)) for row in distinct]
        self._load(positions, index.ravel(), which)

    def set_position(self, position: Position | Mapping[str, Any], which: Any = None) -> None:
        """Put one position in the chosen slots."""
        which = slots(which, self._all)
        self._load([self.checked(position)], np.zeros(len(which), np.int64), which)

    def checked(self, position: Position | Mapping[str, Any]) -> Position:
        """The position, if it is of these rules and has a card for each of this batch's seats."""
        position = Position.from_dict(position, self.rules)
        if (position.opponent is None) != (self.seats == 1):
            cure = 'leave out "opponent"' if self.seats == 1 else 'give "opponent" a card'
            raise YatzyError(f"this game has {self.seats} seat(s): {cure}")
        return position

    def show_dice(self, dice: Any, which: Any = None) -> None:
        """Replace the dice on the table with these [n, 5]."""
        which = distinct_slots(which, self._all)
        self.state["roll"][which] = THROW_ROLL[throws(dice, len(which))]

    # Playing.

    def step(
        self, actions: Any, dice: Any = None, *, which: Any = None, on_illegal: OnIllegal = "raise"
    ) -> np.ndarray:
        """Play one action in each game, and return what each mover's card gained: float64 [n].

        `dice` [n, 5] are the newly rolled dice, in place of the games' own, and never include the
        kept ones. A move that rolls k dice takes the first k. After a score, all five are the first
        roll of the next turn.

        Finished games ignore their action. An illegal action raises `IllegalActionError`, with no
        game changed. With `on_illegal="end"`, it forfeits its own game instead.
        """
        return self.play(actions, dice, which=which, on_illegal=on_illegal)[0]

    def play(
        self, actions: Any, dice: Any = None, *, which: Any = None, on_illegal: OnIllegal = "raise"
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `step`. It also returns, as bool, which of the games were over before it."""
        which = distinct_slots(which, self._all)
        actions = self._accepted(actions, which, on_illegal)
        gains, fates = np.zeros(len(which)), np.zeros(len(which), np.int8)
        if dice is None:
            illegal = self._run(playing.step, which, actions, gains, fates)
        else:
            draws = draws_of(throws(dice, len(which)))
            illegal = self._run(playing.step_with_dice, which, actions, gains, fates, draws)
        if illegal:
            j = (fates == playing.ILLEGAL).argmax()
            self._tell_of_forfeit(self, which[j], actions[j])
        return gains, fates == playing.WAS_OVER

    def step_and_observe(
        self, actions: Any, on_illegal: OnIllegal = "raise"
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """`step`, then `reset` of the games that were over before it. Returns the gains, `done`,
        and the movers' observations and masks."""
        gains, were_over = self.play(actions, on_illegal=on_illegal)
        self.reset(were_over.nonzero()[0])
        return gains, self.done, *self.observations_and_masks()

    def why_illegal(self, actions: Any, which: Any = None) -> str | None:
        """The reason and position of the first illegal action, if there is one."""
        which = slots(which, self._all)
        actions = integers(actions, (len(which),), "actions")
        j = playing.first_illegal(self._record, self.state, self.cards, which, actions)
        if j < 0:
            return None
        return illegal_action_message(self.rows([which[j]])[0], actions[j], self.rules)

    # Copies.

    def copy(self) -> "Games":
        """An independent copy that would roll the same dice. `reseed` hides them from a search."""
        return copy.deepcopy(self)

    def saved(self) -> dict[str, np.ndarray]:
        """The games as plain arrays, from which `restore` can go on."""
        return saving.saved(self.rules, self.state, self.cards)

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Go on from what `saved` gave in a batch of this size and these rules."""
        saving.restore(self.rules, self.state, self.cards, arrays)

    def all_or_nothing(self, *others: np.ndarray) -> Undoing:
        """An exception in the block puts every game back as it was, and these arrays too."""
        return Undoing(self, (self.state, self.cards, *others))

    def blank(self) -> "Games":
        """A batch like this one, whose games are yet to be filled in."""
        twin = object.__new__(type(self))
        records = {"state": np.zeros(len(self), GAME), "cards": np.zeros(self.cards.shape, CARD)}
        vars(twin).update(vars(self) | records | {"_outputs": BufferPool()})
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "Games":
        twin = self.blank()
        twin.state[:], twin.cards[:] = self.state, self.cards
        return twin

    def __getstate__(self) -> dict[str, Any]:
        names = ("seats", "seed", "threads", "rules", "start_card", "observation")
        return {"settings": {name: getattr(self, name) for name in names}, "arrays": self.saved()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Games.__init__(self, len(state["arrays"]["number"]), **state["settings"])
        self.restore(state["arrays"])

    def _deal(self, which: np.ndarray, numbers: np.ndarray) -> None:
        playing.deal(self.state, self.cards, which, numbers, self._start)

    def _load(self, positions: list[Position], index: np.ndarray, which: np.ndarray) -> None:
        if positions:
            rows = np.array([position.to_row() for position in positions])[index]
            seats = np.array([position.seat for position in positions])[index]
            row_kernels.load_rows(self._record, self.state, self.cards, which, rows, seats)

    def _accepted(self, actions: Any, which: np.ndarray, on_illegal: OnIllegal) -> np.ndarray:
        actions = integers(actions, which.shape, "actions")
        if on_illegal != "end":
            one_of("on_illegal", on_illegal, ("end", "raise"))
            if reason := self.why_illegal(actions, which):
                raise IllegalActionError(f"{reason}. {_USE_MASKS}")
        return actions

    def _tell_of_forfeit(self, holder: "Games", slot: int, action: int) -> None:
        if not self._told_illegal:
            row = holder.rows([slot])[0]
            row[ROLLS_LEFT] = holder.state["unused_rolls"][slot]
            why = illegal_action_message(row, action, self.rules)
            log.warning("%s. It ends the game. %s. This warning is shown once.", why, _USE_MASKS)
            self._told_illegal = True

    def _views(self, which: np.ndarray, seats: np.ndarray, mask_rows: np.ndarray) -> np.ndarray:
        out = self._outputs.empty((len(which), self._width), np.float32)
        self._run(views.write_views, which, seats, out, mask_rows, tables=(self._scales,))
        return out

    def _run(self, kernel: Any, *arrays: np.ndarray, tables: tuple[Any, ...] = ()) -> Any:
        """Returns what the kernel does. Where threads share it, whether any part's is true."""
        size, shared = len(arrays[0]), (self._record, *tables, self.state, self.cards)
        if self.threads == 1 or size < 2 * LEAST_PER_THREAD:
            return kernel(*shared, *arrays)
        return any(
            in_parts(
                lambda part: kernel(*shared, *(array[part] for array in arrays)),
                size,
                self.threads,
                LEAST_PER_THREAD,
            )
        )

    def _viewers(self, seat: Any, which: np.ndarray) -> np.ndarray:
        if seat is None:
            return MOVERS
        seats = np.asarray(seat, np.int64)
        if seats.view(np.uint64).max(initial=0) >= self.seats:
            raise YatzyError(f"seat must be from 0 to {self.seats - 1}")
        if seats.shape == which.shape:
            return np.ascontiguousarray(seats)
        return np.full(which.shape, seats)


def game_number(number: Any) -> int:
    return whole_number(number, 0, 2**62 - 1, "a game's number runs from 0 to 2**62")
