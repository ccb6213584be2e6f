"""One game at the table: its seats, its dice from the system's entropy, and what a player sees."""

import base64
import functools
import hashlib
import json
import secrets
from dataclasses import dataclass, field
from typing import Any

from yatzy_agents.coaching.against import CHAMPION, within_shipped_range
from yatzy_agents.evaluation.records import Record, Step, outcome_at_end
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.strengths import Level
from yatzy_agents.practice import views
from yatzy_agents.practice.card_layout import rules_id
from yatzy_agents.practice.offers import RematchOffer
from yatzy_env import Card, Move, Position
from yatzy_env.rules import DEFAULT, Rules
from yatzy_env.rules.dice import N_DICE, N_FACES, REROLLS
from yatzy_env.values import without_overrides

_ID_BYTES = 12
_RECENT = 2 * (REROLLS + 1)  # steps: enough to show the other player's whole turn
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
_SHOWN = ("strength", "take_backs", "ending", "ended_by", "rematch", "rematch_by", "offer")
#: Since schema 2.
_STORED_IF_SET = (*_SHOWN, "against", "advised", "advice_saves", "taken_back", "timed_out")


def roll_dice() -> list[int]:
    throw = secrets.randbelow(N_FACES**N_DICE)
    return [throw // N_FACES**slot % N_FACES + 1 for slot in range(N_DICE)]


@functools.lru_cache(maxsize=8192)
def _read_step(text: str, rules: Rules) -> tuple[Step, int]:
    seat, faces, action, gain = text.split()
    dice = tuple(map(int, faces))
    return Step(int(seat), dice, Move.from_action(int(action), dice, rules)), int(gain)


@functools.lru_cache(maxsize=8192)
def _shown_step(text: str, rules: Rules) -> dict[str, Any]:
    step, gain = _read_step(text, rules)
    return step.to_dict() | {"gain": gain}


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def id_for(kind: str, token: str) -> str:
    """Of the game that a client begins with a token of its own, so that a repeat finds it."""
    digest = hashlib.sha256(f"{kind} {token}".encode()).digest()
    return base64.urlsafe_b64encode(digest[:_ID_BYTES]).decode()


@dataclass
class Game:
    """It keeps the rules with which it began. No roll exists before it is shown."""

    level: str | None  # the robot's, which has the second seat; None in a private room
    rules: Rules = DEFAULT
    id: str = field(default_factory=lambda: secrets.token_urlsafe(_ID_BYTES))
    revision: int = 0  # counts the times that it was stored
    names: list[str] = field(default_factory=list)
    token_digests: list[str] = field(default_factory=list)
    cards: list[list[int]] = field(default_factory=list)  # as in a row
    turn: int = 0
    dice: list[int] = field(default_factory=list)  # none until both seats are taken
    rolls_left: int = REROLLS
    finished: bool = False
    steps: list[str] = field(default_factory=list)  # each "SEAT DICE ACTION GAIN"
    strength: float | None = None  # the robot's, if one was asked for; `level` is then the nearest
    take_backs: int = 0
    ending: str | None = None  # as in a record, if it ended before its last box
    ended_by: int | None = None
    timed_out: bool = False  # whether it was cancelled because the other player never moved
    rematch: str | None = None  # the id of the game that follows, and the seat that asked for it
    rematch_by: int | None = None
    offer: RematchOffer | None = None
    against: Level | None = None  # as in a record; by default the strength or the level
    #: By a step's number, from 1: the action that the player chose before the advice, or None.
    advised: dict[str, int | None] = field(default_factory=dict)
    advice_saves: int = 0  # the revisions that only noted advice
    #: Of the last take-back: the `shown_revision` that it undid, and that step.
    taken_back: list[Any] | None = None
    was_finished: bool = field(default=False, compare=False)  # when it was read from the store
    # The store keeps these beside the game.
    updated: float = field(default=0, compare=False)
    seen: list[float] = field(default_factory=lambda: [0, 0], compare=False)

    def __post_init__(self) -> None:
        self.cards = self.cards or [Card(rules=self.rules).columns] * 2

    def to_json(self) -> str:
        changed = (name for name in _STORED_IF_SET if getattr(self, name) != getattr(_NEW, name))
        rules = {} if self.rules == DEFAULT else {"rules": self.rules.stored()}
        return json.dumps({name: getattr(self, name) for name in (*_STORED, *changed)} | rules)

    @classmethod
    def from_json(cls, text: str) -> "Game":
        stored = json.loads(text)
        stored["names"] = list(map(without_overrides, stored["names"]))
        known = {name: stored[name] for name in (*_STORED, *_STORED_IF_SET) if name in stored}
        rules = Rules.from_stored(stored.get("rules"))
        return cls(rules=rules, was_finished=stored["finished"], **known)

    def _step(self, number: int) -> Step:
        return _read_step(self.steps[number], self.rules)[0]

    def _card(self, seat: int) -> Card:
        return Card.from_columns(self.cards[seat], self.rules)

    @property
    def kind(self) -> str:
        return "practice" if self.level else "room"

    @property
    def is_robots_turn(self) -> bool:
        return self.level is not None and self.turn == 1 and not self.finished

    def level_for(self, robot: LevelledRobot) -> Level:
        """The strength, unless the server now has a robot that lacks it."""
        ladder = robot.ladder
        if self.strength and ladder and ladder.lowest <= self.strength <= ladder.highest:
            return self.strength
        return str(self.level)

    @property
    def is_full(self) -> bool:
        return len(self.names) == 2

    @property
    def shown_revision(self) -> int:
        """The one that clients know. Advice leaves it alone, so that it makes no move stale."""
        return self.revision - self.advice_saves

    @property
    def assumed_opponent(self) -> Level:
        """Whom its chances of winning assume: a level or strength of the standard robot."""
        level = self.strength or self.level or CHAMPION
        return self.against or within_shipped_range(level, self.rules)

    @property
    def is_advised(self) -> bool:
        """Whether the decision at hand is."""
        return str(len(self.steps) + 1) in self.advised

    def note_advice(self, first_choice: Move | None) -> None:
        """Mark the decision at hand. Store the game next, with no other change."""
        action = self.position().action(first_choice) if first_choice else None
        self.advised[str(len(self.steps) + 1)] = action
        self.advice_saves += 1

    def sit(self, name: str, token: str | None = None) -> str:
        """Take the next seat, and return its token. Only the token's hash is kept."""
        token = token or secrets.token_urlsafe(32)
        self.token_digests.append(_digest(token))
        self.names += [name, self._robots_name] if self.level else [name]
        if self.is_full:
            self.dice = sorted(roll_dice())
        return token

    @property
    def _robots_name(self) -> str:
        return f"robot@{self.strength:g}" if self.strength else str(self.level)

    def seat_of(self, token: str) -> int | None:
        matches = [secrets.compare_digest(_digest(token), digest) for digest in self.token_digests]
        return matches.index(True) if any(matches) else None

    def position(self) -> Position:
        own, other = self._card(self.turn), self._card(1 - self.turn)
        return Position(tuple(self.dice), self.rolls_left, own, other)

    def play(self, position: Position, move: Move) -> None:
        """Make a move in the game's own position. An illegal one raises, and changes nothing."""
        action, seat = position.action(move), self.turn
        card = position.scored(move.score) if move.score else position.card
        gain = card.total - position.card.total
        self.steps.append(f"{seat} {''.join(map(str, position.dice))} {action} {gain}")
        self.cards[seat], kept = card.columns, move.keep or ()
        if move.score:
            self.turn, self.rolls_left = 1 - seat, REROLLS
            self.finished = seat == 1 and card.is_finished
        else:
            self.rolls_left -= 1
        if self.finished:
            self.rolls_left = 0
        else:
            self.dice = sorted([*kept, *roll_dice()[len(kept) :]])

    def made(self, number: int, seat: int, move: Move) -> bool:
        """Whether that step exists, and is this seat's move."""
        step = self._step(number) if number < len(self.steps) else None
        return step is not None and (step.seat, step.move) == (seat, move)

    def steps_of(self, seat: int) -> list[int]:
        return [number for number in range(len(self.steps)) if self._step(number).seat == seat]

    def take_back(self, number: int, position: Position) -> None:
        """Go back to the first seat's position at that step. The rolls after it are forgotten."""
        assert position.opponent is not None
        undone = position.action(self._step(number).move)
        earlier = {step: each for step, each in self.advised.items() if int(step) <= number + 1}
        self.advised = {str(number + 1): undone} | earlier
        self.taken_back = [self.shown_revision, self.steps[number]]
        self.steps, self.take_backs = self.steps[:number], self.take_backs + 1
        self.cards = [position.card.columns, position.opponent.columns]
        self.turn, self.dice, self.rolls_left = 0, list(position.dice), position.rolls_left

    def took_back(self, revision: int) -> bool:
        """Whether the last take-back was asked for at that revision."""
        return self.taken_back is not None and self.taken_back[0] == revision

    def end(self, ending: str, seat: int) -> None:
        self.finished, self.ending, self.ended_by, self.rolls_left = True, ending, seat, 0

    def next_game(self, rules: Rules) -> "Game":
        """The other player begins, unless this game was called off."""
        order = slice(None, None, 1 if self.ending == "cancelled" else -1)
        names, digests = self.names[order], self.token_digests[order]
        return Game(None, rules, names=names, token_digests=digests, dice=sorted(roll_dice()))

    def record(self) -> Record:
        names = [name or f"player {seat + 1}" for seat, name in enumerate(self.names)]
        steps = list(map(self._step, range(len(self.steps))))
        record = Record(names, steps, self.rules, self.take_backs, self.ending, self.ended_by)
        record.against, record.against_seat = self.assumed_opponent, 1 if self.level else None
        record.strength, record.room = self.strength or self.level, self.level is None
        for number, step in enumerate(steps, 1):
            if str(number) in self.advised:
                action = self.advised[str(number)]
                record.advised[number] = (
                    None if action is None else Move.from_action(action, step.dice, self.rules)
                )
        return record

    def view(self, seat: int) -> dict[str, Any]:
        cards = [self._card(0), self._card(1)]
        view = {
            "id": self.id,
            "revision": self.shown_revision,
            "step": len(self.steps),
            "seat": seat,
            "rules": rules_id(self.rules),
            "level": self.level,
            **{name: getattr(self, name) for name in _SHOWN},
            "names": self.names,
            "status": "finished" if self.finished else "playing" if self.is_full else "waiting",
            "turn": self.turn,
            "round": min(len(cards[self.turn]) + 1, self.rules.n_boxes),
            "dice": self.dice,
            "rolls_left": self.rolls_left,
            "cards": [views.of_card(card) for card in cards],
            "recent": [_shown_step(text, self.rules) for text in self.steps[-_RECENT:]],
            "offers": {},
            "joker": None,
        }
        if view["status"] == "playing" and self.turn == seat:
            view |= views.choices(Position(tuple(self.dice), 0, cards[seat]))
        if self.taken_back and self.took_back(self.shown_revision - 1):
            view["undone"] = _shown_step(self.taken_back[1], self.rules)
        if self.timed_out:
            view["timed_out"] = True
        if self.finished:
            view["outcome"] = self.outcome(seat)
        return view

    def outcome(self, seat: int) -> int:
        """Of a finished game: 1 if that seat won, 0 or -1."""
        cards = [self._card(0), self._card(1)]
        return outcome_at_end(cards, seat, self.ending, self.ended_by) or 0


_NEW = Game(None)
