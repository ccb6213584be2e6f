"""One game at the table: its seats, its dice from the system's entropy, and what a player sees."""

import functools
import hashlib
import json
import secrets
import threading
from dataclasses import dataclass, field
from typing import Any

from yatzy_agents.evaluation.records import Record, Step
from yatzy_env import Card, Games, Move, Position
from yatzy_env.rules import DEFAULT, transition
from yatzy_env.rules.dice import N_DICE, N_FACES, REROLLS

_RECENT = 2 * (REROLLS + 1)  # steps: enough to show the other player's whole turn
_JOKER_STEPS = {
    transition.OWN_BOX: "own",
    transition.LOWER_BOX: "lower",
    transition.UPPER_BOX: "zero",
}
#: What the database holds of a game.
_STORED = (
    "level",
    "id",
    "revision",
    "names",
    "token_digests",
    "cards",
    "turn",
    "dice",
    "rolls_left",
    "finished",
    "steps",
)


def roll_dice() -> list[int]:
    throw = secrets.randbelow(N_FACES**N_DICE)
    return [throw // N_FACES**slot % N_FACES + 1 for slot in range(N_DICE)]


@functools.cache
def _engine(thread: int) -> Games:
    return Games(1, 2)


@functools.lru_cache(maxsize=8192)
def _read_step(text: str) -> tuple[Step, int]:
    seat, faces, action, gain = text.split()
    dice = tuple(map(int, faces))
    return Step(int(seat), dice, Move.from_action(int(action), dice)), int(gain)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@dataclass
class Game:
    """A game under the default rules. No roll exists before it is shown."""

    level: str | None  # the robot's, which has the second seat; None in a private room
    id: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    revision: int = 0  # counts the times that it was stored
    names: list[str] = field(default_factory=list)
    token_digests: list[str] = field(default_factory=list)
    cards: list[list[int]] = field(default_factory=lambda: [Card().columns] * 2)  # as in a row
    turn: int = 0
    dice: list[int] = field(default_factory=list)  # none until both seats are taken
    rolls_left: int = REROLLS
    finished: bool = False
    steps: list[str] = field(default_factory=list)  # each "SEAT DICE ACTION GAIN"

    def to_json(self) -> str:
        return json.dumps({name: getattr(self, name) for name in _STORED})

    @classmethod
    def from_json(cls, text: str) -> "Game":
        stored = json.loads(text)
        return cls(**{name: stored[name] for name in _STORED})

    @property
    def is_full(self) -> bool:
        return len(self.names) == 2

    def sit(self, name: str) -> str:
        """Take the next seat, and return its token. Only the token's hash is kept."""
        token = secrets.token_urlsafe(32)
        self.token_digests.append(_digest(token))
        self.names += [name, self.level] if self.level else [name]
        if self.is_full:
            self.dice = sorted(roll_dice())
        return token

    def seat_of(self, token: str) -> int | None:
        matches = [secrets.compare_digest(_digest(token), digest) for digest in self.token_digests]
        return matches.index(True) if any(matches) else None

    def position(self) -> Position:
        own, other = (Card.from_columns(self.cards[seat]) for seat in (self.turn, 1 - self.turn))
        return Position(tuple(self.dice), self.rolls_left, own, other)

    def play(self, position: Position, move: Move) -> None:
        """Make a move in the game's own position. An illegal one raises, and changes nothing."""
        games, action = _engine(threading.get_ident()), position.action(move)
        games.set_position(position)
        gain = games.step([action], [roll_dice()], on_illegal="end")[0]
        self.steps.append(f"{self.turn} {''.join(map(str, position.dice))} {action} {gain:.0f}")
        now = games.scene()
        self.cards[self.turn] = now.cards[self.turn].columns
        self.turn, self.rolls_left = now.seat, now.rolls_left
        self.dice, self.finished = list(now.dice), now.done

    def made(self, number: int, seat: int, move: Move) -> bool:
        """Whether that step exists, and is this seat's move."""
        step = _read_step(self.steps[number])[0] if number < len(self.steps) else None
        return step is not None and (step.seat, step.move) == (seat, move)

    def record(self) -> Record:
        steps = [_read_step(text)[0] for text in self.steps]
        return Record([name or f"player {seat + 1}" for seat, name in enumerate(self.names)], steps)

    def view(self, seat: int) -> dict[str, Any]:
        cards = [Card.from_columns(card) for card in self.cards]
        view = {
            "id": self.id,
            "revision": self.revision,
            "step": len(self.steps),
            "seat": seat,
            "level": self.level,
            "names": self.names,
            "status": "finished" if self.finished else "playing" if self.is_full else "waiting",
            "turn": self.turn,
            "round": min(len(cards[self.turn]) + 1, DEFAULT.n_boxes),
            "dice": self.dice,
            "rolls_left": self.rolls_left,
            "cards": [_card_view(card) for card in cards],
            "recent": [
                step.to_dict() | {"gain": gain}
                for step, gain in map(_read_step, self.steps[-_RECENT:])
            ],
            "offers": {},
            "joker": None,
        }
        if view["status"] == "playing" and self.turn == seat:
            view |= _choices(Position(tuple(self.dice), 0, cards[seat]))
        if self.finished:
            view["outcome"] = int(transition.outcome(cards[seat].total - cards[1 - seat].total))
        return view


def _card_view(card: Card) -> dict[str, Any]:
    return {
        "boxes": dict(card),
        "upper": card.upper,
        "upper_bonus": card.upper_bonus,
        "yatzy_bonus": card.yatzy_bonuses * DEFAULT.yatzy_bonus,
        "total": card.total,
    }


def _choices(position: Position) -> dict[str, Any]:
    """What each legal box would give, and which part of the joker's order is in force."""
    gains = position.gains()
    offers = {box: {"points": position.points(box), "gain": gain} for box, gain in gains.items()}
    return {"offers": offers, "joker": _JOKER_STEPS.get(position.joker_step)}
