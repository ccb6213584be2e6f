"""Games as a learner meets them: observations, rewards, illegal actions and autoreset.

Every environment is a thin adapter over this.
"""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
from gymnasium import spaces

from yatzy_env.engine import views
from yatzy_env.engine.games import Games, OnIllegal
from yatzy_env.engine.last_rows import scattered
from yatzy_env.engine.playing import ENDED, GOES_ON, ILLEGAL
from yatzy_env.engine.stepper import Endings, Stepper
from yatzy_env.envs.reset import Reset, Seeds, read_options
from yatzy_env.errors import YatzyError, one_of, suggestion
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.rows import row_bounds
from yatzy_env.text.position import Position

Observation = Literal["features", "raw", "position"]
OBSERVATIONS = get_args(Observation)
_NOTHING_TO_UNDO = contextlib.nullcontext()
_RESET_FIRST = "call reset() before step()"
_RULES_OF_SPACE = "yatzy_rules"
#: The observations, the masks as int8, the rewards, and what ended.
Step = tuple[np.ndarray, np.ndarray, np.ndarray, Endings]


def card_summary(cards: np.ndarray, rules: RulesLike = None) -> dict[str, np.ndarray]:
    """The totals of some `Games.scorecards`, and which have the upper bonus and a Yatzy."""
    rules = Rules.named(rules)
    return {
        "total": cards["total"].astype(np.int64),
        "upper_bonus": (cards["upper"] >= rules.upper_goal) & (rules.upper_bonus > 0),
        "yatzy": cards["armed"] > 0,
    }


def bounds(observation: str, seats: int, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value of each of an observation's columns, in its dtype."""
    if observation == "position":
        return row_bounds(rules)
    return views.layout(observation).bounds(seats, rules)


def rules_of_space(space: object) -> Rules | None:
    """Those of the environment that made an observation space, if one of ours did."""
    stored = getattr(space, _RULES_OF_SPACE, None)
    return None if stored is None else Rules.from_stored(stored)


class Episodes:
    """A batch of games, and what every environment does with one.

    Args:
        observation: "features" or "raw", each a float32 vector, or "position", the row.
        on_illegal: "end" ends the game; "raise" raises and changes nothing.
        start_card: a part-filled card from which every game begins.
        threads: how many threads may share a large batch.
        rules: a `Rules`, or its name or file.
    """

    SETTINGS: tuple[str, ...] = (
        "observation",
        "on_illegal",
        "start_card",
        "threads",
        "rules",
        "render_mode",
    )

    def __init__(
        self,
        n: int,
        seats: int = 1,
        *,
        observation: Observation = "features",
        on_illegal: OnIllegal = "end",
        start_card: object = None,
        threads: int = 1,
        rules: RulesLike = None,
        **unknown: Any,
    ) -> None:
        for name in unknown:
            _refuse_argument(name, self.SETTINGS)
        one_of("observation", observation, OBSERVATIONS)
        one_of("on_illegal", on_illegal, ("end", "raise"))
        floats = "features" if observation == "position" else observation
        self.games = Games(
            n, seats, start_card=start_card, threads=threads, rules=rules, observation=floats
        )
        self.observation = observation
        self.on_illegal = on_illegal
        self.has_begun = False
        self._stepper = Stepper(self.games)
        self._is_fused = seats == 1 and observation != "position"

    def observation_space(self) -> spaces.Box:
        """It notes its rules, so that a model that is saved with it says which game it learned."""
        games = self.games
        low, high = bounds(self.observation, games.seats, games.rules)
        space = spaces.Box(low, high, dtype=low.dtype.type)
        vars(space)[_RULES_OF_SPACE] = games.rules.stored()
        return space

    def action_space(self) -> spaces.Discrete:
        return spaces.Discrete(self.games.rules.n_actions)

    def reset(self, seed: Seeds, options: Mapping[str, Any] | None) -> None:
        """Begin game 0 of a seed, or else the next games, in all slots or those of `reset_mask`."""
        self._begin(read_options(seed, options, self.games))

    def reset_each(self, seed: int | None, options: Sequence[Mapping[str, Any] | None]) -> None:
        """As `reset`, with options of its own for each slot."""
        own = [read_options(None, each, self.games) for each in options]
        self._begin(read_options(seed, None, self.games), own)

    def _begin(self, reset: Reset, own: Sequence[Reset] = ()) -> None:
        for each in (reset, *own):
            if each.position is not None:
                self._check(each.position)
        with self._all_or_nothing():
            reset.deal(self.games, is_first=not self.has_begun)
            for slot, each in enumerate(own):
                each.adjust(self.games, slot)
            openings = [(np.array([slot]), each.position) for slot, each in enumerate(own)]
            self._open(*(openings or [(reset.which, reset.position)]))
        self.has_begun = True

    def advance(self, actions: Any, renew: int) -> Step:
        """Play the actions, and follow each finished game with the next when `renew` says."""
        if not self.has_begun:
            raise YatzyError(_RESET_FIRST)
        if self._is_fused:
            return self._stepper.advance(actions, self.on_illegal, renew)
        with self._all_or_nothing():
            rewards, endings = self._play(actions, renew)
        return *self.view(), rewards, endings

    def advance_one(self, action: int) -> tuple[float, bool, np.ndarray, np.ndarray]:
        """For a batch of one: the reward, whether it is over, its observation and its mask."""
        if not self.has_begun:
            raise YatzyError(_RESET_FIRST)
        is_solo = self.games.seats == 1
        if is_solo and self._is_fused:
            return self._stepper.advance_one(action, self.on_illegal)
        fate, reward = self.play_one(action)
        if not is_solo:
            reward = self.summary()["outcome"] if fate == ENDED else 0
        observations, masks = self.view()
        return float(reward), fate != GOES_ON, observations[0], masks[0]

    def play_one(self, action: int) -> tuple[int, int]:
        """For a batch of one: play on to the learner's next move. Returns as `playing.play`, but
        a forfeit has ENDED."""
        fate, gain = self._stepper.play_one(action)
        if fate != ILLEGAL:
            return fate, gain
        self.games.step([action], on_illegal=self.on_illegal)
        return ENDED, 0

    def mover(self) -> int | None:
        """For a batch of one: the seat that is to move, or None once the game is over."""
        return self._stepper.mover()

    def last_observations(self, endings: Endings) -> np.ndarray:
        """object [n]: how each game that has just given way at once last looked, or else None."""
        if endings.last is not None:
            return endings.last
        last, ended = self._stepper.last, endings.terminated.nonzero()[0]
        view = last.rows if self.observation == "position" else last.observations
        seats = endings.results["seat"][ended] if last.seats == 2 else None
        return scattered(view(ended, seats), ended, len(last))

    def last_cards(self, which: np.ndarray) -> np.ndarray:
        """The `Games.scorecards` with which these games ended, if they have just given way."""
        return self._stepper.last.scorecards(which)

    def begin_from(self, cards: np.ndarray, which: np.ndarray) -> None:
        """Begin these games again from `cards` [m, seats, columns], which must be possible."""
        self._stepper.begin_from(cards, which)
        self._open((which, None))

    def view(self, seats: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The observations of the learner or of `seats` [n], and as int8 the masks, which hold
        only for a seat that is to move or finished."""
        seats = self.seat() if seats is None else seats
        if self.observation == "position":
            return self.games.rows(seat=seats), self.games.masks().view(np.int8)
        return self._stepper.view(seats)

    def observe(self) -> np.ndarray:
        view = self.games.rows if self.observation == "position" else self.games.observations
        return view(seat=self.seat())

    def seat(self, which: Any = None) -> Any:
        """The learner's seat in these games. None stands for whoever is to move."""
        return None

    def summary(self, seat: int | None = None) -> dict[str, Any]:
        """For a batch of one: how its finished game ended, for the learner or for a `seat`."""
        seats = self.seat() if seat is None else np.array([seat])
        endings = self._stepper.conclude(np.zeros(1, bool), seats)
        return {key: values.item() for key, values in endings.results.items()}

    # A duel adds its opponent through these.

    def _all_or_nothing(self) -> contextlib.AbstractContextManager[None]:
        """Undoes a step or reset that fails half way. Without an opponent none does."""
        return _NOTHING_TO_UNDO

    def _check(self, position: Position) -> None:
        """Refuse a position that does not fit, before anything changes."""
        self.games.checked(position)

    def _open(self, *openings: tuple[np.ndarray, Position | None]) -> None:
        """Bring new games to the learner's first move: each is some slots, and their position."""

    def _play(self, actions: Any, renew: int) -> tuple[np.ndarray, Endings]:
        """Play on to the learner's next move. Returns the rewards and what ended."""
        gains, were_over = self.games.play(actions, on_illegal=self.on_illegal)
        return gains, self._stepper.conclude(were_over, None, renew)


class _UnknownArgument(YatzyError, TypeError):
    """Also a TypeError, as Python's own refusal of an argument is."""


def _refuse_argument(name: str, known: tuple[str, ...]) -> None:
    cure = suggestion(name, known)
    if name == "max_episode_steps":
        cure = 'a game ends by itself; to cut it short, add vectorization_mode="sync"'
    if name in ("opponent", "seat"):
        cure = "it is for YatzyDuel-v0"
    if name == "info_keys":
        cure = "it is for the single environments of gymnasium.make"
    raise _UnknownArgument(f"this environment takes no argument '{name}': {cure}")
