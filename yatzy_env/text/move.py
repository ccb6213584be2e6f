"""A move, for people and JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from yatzy_env.errors import IllegalActionError, YatzyError, shown
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.actions import FIRST_SCORE, kept
from yatzy_env.rules.dice import N_DICE
from yatzy_env.rules.labels import box_named
from yatzy_env.text.dice import read_dice
from yatzy_env.values import read_keys

_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Move:
    """Either `Move(keep=(4, 4, 4))`, which rolls the other dice, or `Move(score="fours")`."""

    keep: tuple[int, ...] | None = None
    score: str | None = None

    def __post_init__(self) -> None:
        if (self.keep is None) == (self.score is None):
            raise YatzyError('a move is either {"keep": [4, 4]} or {"score": "fours"}')
        if self.keep is None:
            object.__setattr__(self, "score", box_named(self.score))
        else:
            object.__setattr__(self, "keep", read_dice(self.keep, "keep"))

    @classmethod
    def from_dict(cls, data: object, ignored: set[str] | None = None) -> "Move":
        """A move from `{"keep": [4, 4]}` or `{"score": "fours"}`."""
        if isinstance(data, Move):
            return data
        entries: dict[str, Any] = read_keys(data, ("keep", "score"), "a move", ignored)
        return cls(**entries)

    def to_dict(self) -> dict[str, Any]:
        """The move as JSON holds it."""
        return {"score": self.score} if self.keep is None else {"keep": list(self.keep)}

    @classmethod
    def parse(cls, text: str) -> "Move":
        """The inverse of `str(move)`: "keep 6 6 6", "keep nothing" or "score full_house".

        It also reads "666", "roll" and "Full House". A box needs its whole name.
        """
        if not isinstance(text, str) or len(text) > _LONGEST_TEXT or not text.strip():
            raise YatzyError(f'a move reads like "keep 6 6 6" or "score sixes", not {shown(text)}')
        line = " ".join(text.casefold().split())
        word, _, rest = line.partition(" ")
        if line in ("r", "roll", "keep nothing", "keep none"):
            return cls(keep=())
        if match := re.fullmatch(r"(?:k|keep)?\s*(\d[\d\s,،]*)", line):
            return cls(keep=read_dice(match[1], "keep"))
        if word in ("k", "keep"):
            raise YatzyError("say which dice to keep, such as: keep 4 4 4")
        return cls(score=rest if word in ("s", "score") else line)

    @classmethod
    def from_action(cls, action: int, dice: Sequence[int], rules: RulesLike = None) -> "Move":
        """The move that an action makes with these dice."""
        rules = Rules.named(rules)
        if not 0 <= action < rules.n_actions:
            raise IllegalActionError(
                f"actions run from 0 to {rules.n_actions - 1}, not {shown(int(action))}"
            )
        if action >= FIRST_SCORE:
            return cls(score=rules.boxes[action - FIRST_SCORE])
        return cls(keep=kept(sorted(dice), action))

    def to_action(self, dice: Sequence[int], rules: RulesLike = None) -> int:
        """The action in the mask that makes this move with these dice."""
        if self.keep is None:
            rules = Rules.named(rules)
            try:
                return FIRST_SCORE + rules.box(self.score)
            except YatzyError as error:
                raise IllegalActionError(str(error)) from None
        if len(self.keep) == N_DICE:
            raise IllegalActionError("a roll moves at least one die: keep four or fewer, or score")
        action, lacking = 0, list(self.keep)
        for slot, die in enumerate(sorted(dice)):
            if die in lacking:
                lacking.remove(die)
                action |= 1 << slot
        if not lacking:
            return action
        raise IllegalActionError(f"cannot {self}: the dice are {' '.join(map(str, dice))}")

    def __repr__(self) -> str:
        return f"Move(score={self.score!r})" if self.keep is None else f"Move(keep={self.keep})"

    def __str__(self) -> str:
        if self.keep is None:
            return f"score {self.score}"
        return f"keep {' '.join(map(str, self.keep)) or 'nothing'}"
