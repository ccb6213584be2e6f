"""Importing this registers the game with OpenSpiel, as "yatzy".

Its parameters are `players`, 1 or 2, and `rules`, a name or a file. The players' actions are those
of the environments, and a chance node's outcomes are indexes in `ROLLS`.
"""

import functools
from typing import Any

import numpy as np

from yatzy_env import Card, Games, Move, Rules, action_masks, observations
from yatzy_env.engine import features
from yatzy_env.engine.outcomes import moved
from yatzy_env.errors import IllegalActionError, YatzyError, one_of
from yatzy_env.rules import DEFAULT
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.dice import KEEPS, N_DICE, N_ROLLS, REROLLS, ROLL_CHANCES, ROLLS
from yatzy_env.rules.rule_set import OWN
from yatzy_env.rules.transition import outcome

try:
    import pyspiel
except ImportError:
    raise YatzyError(
        "this needs the 'open-spiel' extra: in the project's folder, run "
        'pip install ".[open-spiel]"'
    ) from None

_PARAMETERS: dict[str, Any] = {"players": 2, "rules": DEFAULT.name}
_Row = tuple[int, ...]
# Before OpenSpiel 1.6.6, a PlayerId does not compare with an int.
_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)


def _game_type(players: int) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name="yatzy",
        long_name="Yatzy",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.Information.PERFECT_INFORMATION,
        utility=kinds.Utility.ZERO_SUM if players == 2 else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=2,
        min_num_players=1,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_PARAMETERS,
    )


class YatzyGame(pyspiel.Game):
    """A solo game returns its total, and a two-player game +1, 0 or -1.

    Pickled games and states hold their rules in full, so they need no rules file to be read again.
    """

    def __init__(self, params: dict[str, Any] | None = None, _rules: Rules | None = None) -> None:
        params = _PARAMETERS | (params or {})
        one_of("players", players := params["players"], (1, 2))
        self.rules = rules = _rules or Rules.named(params["rules"])
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.n_actions,
            max_chance_outcomes=N_ROLLS,
            num_players=players,
            min_utility=-1 if players == 2 else 0,
            max_utility=1 if players == 2 else rules.max_total,
            utility_sum=0 if players == 2 else None,
            max_game_length=players * rules.n_boxes * (REROLLS + 1),
        )
        super().__init__(_game_type(players), info, params)
        self._first_row = tuple(Games(1, players, rules=rules).rows()[0].tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(), self.rules)

    def new_initial_state(self) -> "YatzyState":
        """The chance node of the first roll."""
        return YatzyState(self, self._first_row, 0, keep=0)

    def state_from(self, position: Any) -> "YatzyState":
        """The state in which a `Position`, or its dict, is to be played. It has no history."""
        position = Games(1, self.num_players(), rules=self.rules).checked(position)
        return YatzyState(self, tuple(position.to_row().tolist()), position.seat)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if params:
            raise YatzyError("this game's observations take no parameters")
        return _Observer(self, bool(iig_obs_type and iig_obs_type.perfect_recall))


class YatzyState(pyspiel.State):
    """`row` is the position as its mover sees it, which any of our agents can `act` on."""

    def __init__(self, game: YatzyGame, row: _Row, seat: int, keep: int | None = None) -> None:
        super().__init__(game)
        self.row, self._seat, self._is_over = row, seat, False
        self._keep = keep  # at a chance node: the dice that stay
        self._rules, self._start = game.rules, (row, seat, keep)

    def __reduce__(self) -> tuple[Any, ...]:
        return _replayed, (self.get_game(), self._start, self.history())

    def __deepcopy__(self, memo: dict[int, Any]) -> "YatzyState":
        return self.clone()

    def current_player(self) -> int:
        if self._is_over:
            return _TERMINAL
        return self._seat if self._keep is None else _CHANCE

    def is_terminal(self) -> bool:
        return self._is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(_rolls_after(self._keep))

    def _legal_actions(self, player: int) -> list[int]:
        return np.flatnonzero(action_masks([self.row], self._rules)).tolist()

    def _apply_action(self, action: int) -> None:
        if self._keep is not None:
            if not (0 <= action < N_ROLLS and ROLL_CHANCES[self._keep, action]):
                raise IllegalActionError(f"roll {action} cannot follow: see chance_outcomes()")
            self.row, self._keep = (*ROLLS[action], *self.row[N_DICE:]), None
            return
        after = moved([self.row], [action], self._rules)
        self.row, self._is_over = tuple(after.rows[0].tolist()), bool(after.done[0])
        self._keep = None if self._is_over else int(after.keeps[0])
        self._seat = (self._seat + (action >= FIRST_SCORE)) % self.num_players()

    def _action_to_string(self, player: int, action: int) -> str:
        if player == _CHANCE:
            return "roll " + " ".join(map(str, ROLLS[action]))
        return str(Move.from_action(action, self.row[:N_DICE], self._rules))

    def _cards(self) -> list[Card]:
        """By seat."""
        rules = self._rules
        starts = (OWN, rules.opponent_column)[: self.num_players()]
        cards = [Card.from_columns(self.row[at : at + rules.card_width], rules) for at in starts]
        return cards[::-1] if self._seat else cards

    def returns(self) -> list[float]:
        if not self._is_over:
            return [0.0] * self.num_players()
        first, *second = (float(card.total) for card in self._cards())
        return [sign * float(outcome(first - second[0])) for sign in (1, -1)] if second else [first]

    def __str__(self) -> str:
        dice = self.row[:N_DICE] if self._keep is None else KEEPS[self._keep]
        now = f"seat {self._seat} {'has' if self._keep is None else 'rolls, keeping'} {list(dice)}"
        now = "the game is over" if self._is_over else f"{now}; rolls left: {self.row[N_DICE]}"
        return "\n".join([now, *(str(card.to_dict()) for card in self._cards())])


def _replayed(
    game: YatzyGame, start: tuple[_Row, int, int | None], history: list[int]
) -> YatzyState:
    """OpenSpiel keeps a state's history itself, and adds to it only by `apply_action`."""
    state = YatzyState(game, *start)
    for action in history:
        state.apply_action(action)
    return state


@functools.cache
def _rolls_after(keep: int) -> tuple[tuple[int, float], ...]:
    return tuple(
        (roll, chance) for roll, chance in enumerate(ROLL_CHANCES[keep].tolist()) if chance
    )


class _Observer:
    """Both players see the same. The tensor is the mover's observation in the environments, and is
    all zeros at a chance node and at the end."""

    def __init__(self, game: YatzyGame, recalls: bool) -> None:
        self._rules, self._seats, self._recalls = game.rules, game.num_players(), recalls
        self.tensor = np.zeros(features.width(self._seats, self._rules), np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: YatzyState, player: int) -> None:
        has_mover = state.current_player() >= 0
        self.tensor[:] = observations([state.row], self._seats, self._rules)[0] if has_mover else 0

    def string_from(self, state: YatzyState, player: int) -> str:
        return state.history_str() if self._recalls else str(state)


pyspiel.register_game(_game_type(2), YatzyGame)
