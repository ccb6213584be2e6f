"""The record of a game, and its replay against the rules. `docs/formats.md` specifies it."""

import contextlib
import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, NamedTuple

from yatzy_agents.players.strengths import LEVELS, Level, split_level
from yatzy_agents.results import Result
from yatzy_env import Card, Move, Position
from yatzy_env.errors import YatzyError, one_of, shown
from yatzy_env.files import check_version, read_json, write_json
from yatzy_env.rules import DEFAULT, Rules, RulesLike
from yatzy_env.rules.dice import REROLLS
from yatzy_env.rules.transition import outcome
from yatzy_env.text.dice import read_dice
from yatzy_env.values import read_keys, read_number

FORMAT, VERSION = "yatzy-game", 1
MAX_RECORD_BYTES = 2**20
_KEYS = (
    "format",
    "version",
    "rules",
    "players",
    "steps",
    "totals",
    "take_backs",
    "ending",
    "ended_by",
    "advised",
    "against",
    "against_seat",
    "strength",
    "room",
)
#: How a game can end before its last box, and the outcome for the seat that ended it so.
_OUTCOMES = {"resigned": -1, "abandoned": 1, "cancelled": None}
ENDINGS = tuple(_OUTCOMES)
#: As `against`: no chances of winning, so that moves are graded by their points alone.
POINTS: Final = "points"
_MOST_STRENGTH = 10_000  # beyond the totals of any rules
_IS_ROOM = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Step(NamedTuple):
    """The dice that a player saw, and the move that they made."""

    seat: int
    dice: tuple[int, ...]
    move: Move

    def to_dict(self) -> dict[str, Any]:
        return {"seat": self.seat, "dice": list(self.dice), "move": self.move.to_dict()}

    @classmethod
    def from_dict(cls, data: object, ignored: set[str] | None = None) -> "Step":
        if isinstance(data, Step):
            return data._replace(move=Move.from_dict(data.move))
        entries = read_keys(data, cls._fields, "a step", ignored)
        if missing := [key for key in cls._fields if key not in entries]:
            raise YatzyError(f'it lacks "{missing[0]}"')
        seat, dice = read_number(entries["seat"], "seat"), read_dice(entries["dice"])
        return cls(seat, dice, Move.from_dict(entries["move"], ignored))


class Replay(NamedTuple):
    positions: list[Position]  # one for each step
    cards: list[Card]  # by seat, after the last step
    seat: int  # who moves next
    rolls_left: int  # for that move
    finished: bool

    def __repr__(self) -> str:
        totals = " to ".join(str(card.total) for card in self.cards)
        return (
            f"<Replay: {len(self.positions)} positions, {totals}{' so far' * (not self.finished)}>"
        )


@dataclass
class Record(Result):
    """One game's players, dice and moves. A notebook shows its replay."""

    kind = "record"
    players: list[str]  # by seat; one name for a solo game
    steps: list[Step] = field(default_factory=list)
    rules: Rules = DEFAULT
    take_backs: int = 0  # decisions that were undone, and are not among the steps
    ending: str | None = None  # one of ENDINGS
    ended_by: int | None = None  # the seat that ended it so
    #: By a step's number, from 1: what the player chose before the advice, or None if nothing.
    advised: dict[int, Move | None] = field(default_factory=dict)
    against: Level | None = None  # whom its chances of winning assume, or POINTS
    against_seat: int | None = None  # the seat of that opponent
    strength: Level | None = None  # of the robot, which has `against_seat`, or else the second
    room: bool = False  # whether two people played it

    def __post_init__(self) -> None:
        self.rules = Rules.named(self.rules)
        if not all(isinstance(step, Step) for step in self.steps):
            self.steps = list(map(Step.from_dict, self.steps))
        _read_kind(self, {"room": self.room, "strength": self.strength})

    def __repr__(self) -> str:
        return f"<Record of {' against '.join(self.players)}: {len(self.steps)} steps>"

    @property
    def robots_seat(self) -> int:
        """In a game against a robot."""
        return 1 if self.against_seat is None else self.against_seat

    def replay(self) -> Replay:
        """Play the steps by the rules. The first impossible one is refused by its number."""
        return _replayed(self.steps, len(self.players), self.rules)[1]

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON holds it."""
        return self.to_dict_with(self.replay().cards)

    def to_dict_with(self, cards: Sequence[Card]) -> dict[str, Any]:
        """For a caller who has the cards after the last step, which spares a replay."""
        opponent = {key: getattr(self, key) for key in ("against", "against_seat", "strength")}
        opponent["room"] = self.room or None
        return {
            "format": FORMAT,
            "version": VERSION,
            **({} if self.rules == DEFAULT else {"rules": self.rules.stored()}),
            "players": self.players,
            "steps": [step.to_dict() for step in self.steps],
            "totals": [card.total for card in cards],
            **self.marks(),
            **{key: value for key, value in opponent.items() if value is not None},
        }

    def marks(self) -> dict[str, Any]:
        """What sets it apart from a game that was simply played."""
        ended = {"ending": self.ending, "ended_by": self.ended_by} if self.ending else {}
        advised = [
            {"step": number} | ({"first_choice": move.to_dict()} if move else {})
            for number, move in sorted(self.advised.items())
        ]
        helps = {"take_backs": self.take_backs, "advised": advised}
        return {key: value for key, value in helps.items() if value} | ended

    @classmethod
    def from_dict(
        cls, data: Any, source: object = "the record", rules: RulesLike = None
    ) -> "Record":
        """A record says its own rules. If `rules` are given, one of others is refused."""
        return read_record(data, source, rules)[0]

    @classmethod
    def load(cls, path: Path | str, rules: RulesLike = None) -> "Record":
        """Read a record's JSON file."""
        return cls.from_dict(read_json(Path(path), "game record", MAX_RECORD_BYTES), path, rules)

    def save(self, path: Path | str) -> None:
        """Write the record as JSON."""
        write_json(Path(path), self.to_dict())


def read_record(
    data: Any, source: object, rules: RulesLike = None, ignored: set[str] | None = None
) -> tuple[Record, Replay]:
    """A record, or its dict, with its replay. Unknown keys go in `ignored`, if it is given."""
    if isinstance(data, Record):
        Rules.named(rules or data.rules).require(data.rules, f"{source}")
        return data, data.replay()
    check_version(data, FORMAT, VERSION, source)
    entries = read_keys(data, _KEYS, "a record", ignored)
    players, steps = _names(entries.get("players")), entries.get("steps")
    if not isinstance(steps, list):
        raise YatzyError(f'"steps" must be a list, not {shown(steps)}')
    own = Rules.from_stored(entries.get("rules"))
    rules = Rules.named(rules or own)
    rules.require(own, f"{source}" if "rules" in entries else f'{source}, which has no "rules",')
    steps, replay = _replayed(steps, len(players), rules, ignored)
    record, claimed = Record(players, steps, rules), entries.get("totals")
    _read_marks(record, entries)
    _read_kind(record, entries, ignored)
    record.advised = _read_advised(entries.get("advised"), replay, ignored)
    if isinstance(claimed, list):
        claimed = [read_number(total, "a total") for total in claimed]
    if claimed not in (None, totals := [card.total for card in replay.cards]):
        raise YatzyError(f'"totals" says {shown(claimed)}, but the steps give {totals}')
    return record, replay


def outcome_for(record: Record, replay: Replay, seat: int) -> int | None:
    """1 for a win, 0 for a draw and -1 for a loss. None if the game has no result."""
    if len(record.players) == 1 or not (record.ending or replay.finished):
        return None
    return outcome_at_end(replay.cards, seat, record.ending, record.ended_by)


def outcome_at_end(
    cards: Sequence[Card], seat: int, ending: str | None, ended_by: int | None
) -> int | None:
    """As `outcome_for`, in a game of two that is over."""
    if ending:
        own = _OUTCOMES[ending]
        return own and (own if seat == ended_by else -own)
    return int(outcome(cards[seat].total - cards[1 - seat].total))


def _read_marks(record: Record, entries: dict[str, Any]) -> None:
    record.take_backs = read_number(entries.get("take_backs") or 0, "take_backs")
    if record.take_backs < 0:
        raise YatzyError('"take_backs" is a count, and cannot be negative')
    if entries.get("ending") is not None or entries.get("ended_by") is not None:
        one_of('"ending"', entries.get("ending"), ENDINGS)
        record.ending = entries["ending"]
        record.ended_by = read_number(entries.get("ended_by"), '"ended_by"')
        one_of('"ended_by"', record.ended_by, (0, 1))
    if entries.get("against") is not None:
        record.against = read_against(entries["against"])
    if entries.get("against_seat") is not None:
        record.against_seat = read_number(entries["against_seat"], '"against_seat"')
        one_of('"against_seat"', record.against_seat, (0, 1))


def _read_kind(record: Record, entries: dict[str, Any], ignored: set[str] | None = None) -> None:
    """Whether it was a room, or against what strength. A site's records may have these keys in a
    sense of their own, such as a room's name, so where unknown keys are `ignored`, those are."""
    for key, read in (("room", _read_room), ("strength", _read_strength)):
        try:
            if entries.get(key) is not None:
                setattr(record, key, read(entries[key], record))
        except YatzyError:
            if ignored is None:
                raise
            ignored.add(key)


def _read_room(value: object, record: Record) -> bool:
    is_room = _IS_ROOM.get(str(value).strip().lower()) if isinstance(value, str | int) else None
    if is_room is None:
        raise YatzyError(f'"room" must be true or false, not {shown(value)}')
    if is_room and len(record.players) == 1:
        raise YatzyError('a "room" has two players: name both, or leave it out')
    return is_room


def _read_strength(value: object, record: Record) -> Level:
    level = _level_in(value)
    if level is None or not (isinstance(level, str) or 0 < level < _MOST_STRENGTH):
        raise YatzyError(
            f'"strength" must be a level ({", ".join(LEVELS)}) or a mean total such as 190, '
            f"not {shown(value)}: change it, or leave it out"
        )
    if record.room or len(record.players) == 1:
        game = 'a "room"' if record.room else "a solo game"
        raise YatzyError(f'{game} has no robot to play against: leave out "strength"')
    return level


def read_against(value: object) -> Level:
    """A level, POINTS, or a strength."""
    if isinstance(value, str) and value.strip().lower() == POINTS:
        return POINTS
    if (level := _level_in(value)) is None:
        raise YatzyError(
            f'"against" must be a level ({", ".join(LEVELS)}), a strength such as 190, or '
            f'"{POINTS}", not {shown(value)}: change it, or leave it out'
        )
    return level


def _level_in(value: object) -> Level | None:
    """A level in any letter case, or a strength, which may also be written "190" or "robot@190"."""
    if isinstance(value, str):
        text = value.strip().lower()
        robot, level = split_level(text if "@" in text else f"robot@{text}")
        return level if robot == "robot" else None
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with contextlib.suppress(OverflowError):
            return float(value) if math.isfinite(value) else None
    return None


def _read_advised(
    entries: object, replay: Replay, ignored: set[str] | None
) -> dict[int, Move | None]:
    if not isinstance(entries, list | None):
        raise YatzyError(f'"advised" must be a list such as [{{"step": 3}}], not {shown(entries)}')
    advised: dict[int, Move | None] = {}
    for data in entries or ():
        entry = read_keys(data, ("step", "first_choice"), 'an entry of "advised"', ignored)
        number = read_number(entry.get("step"), 'each "step" in "advised"')
        if number in advised or not 1 <= number <= len(replay.positions):
            raise YatzyError(
                f'"advised" cannot have step {shown(number)}: '
                f"name steps from 1 to {len(replay.positions)}, each once"
            )
        advised[number] = None
        if entry.get("first_choice") is not None:
            try:
                advised[number] = move = Move.from_dict(entry["first_choice"], ignored)
                replay.positions[number - 1].action(move)
            except YatzyError as error:
                reason = f'the "first_choice" at step {number} is impossible: {error}'
                raise YatzyError(reason) from None
    return advised


def with_names(data: Any) -> Any:
    """A site may know its players by number."""
    players = data.get("players") if isinstance(data, dict) else None
    if not isinstance(players, list):
        return data
    return data | {"players": [str(each) if type(each) is int else each for each in players]}


def _names(players: object) -> list[str]:
    if isinstance(players, list) and [type(name) for name in players] in ([str], [str] * 2):
        return players
    raise YatzyError(f'"players" must list one or two names, as text, not {shown(players)}')


def _replayed(
    entries: Sequence[object], seats: int, rules: Rules, ignored: set[str] | None = None
) -> tuple[list[Step], Replay]:
    steps, positions = list[Step](), []
    cards, seat, rolls_left = [Card(rules=rules)] * seats, 0, REROLLS
    kept: tuple[int, ...] | None = None
    for number, entry in enumerate(entries, 1):
        try:
            step = Step.from_dict(entry, ignored)
            position = _position_of(step, cards, seat, rolls_left)
            if kept and any(kept.count(die) > step.dice.count(die) for die in kept):
                raise YatzyError(f"the dice {list(step.dice)} lack the kept {list(kept)}")
            if step.move.score:
                cards[seat] = position.scored(step.move.score)
                seat, rolls_left = (seat + 1) % seats, REROLLS
            else:
                position.action(step.move)
                rolls_left -= 1
        except YatzyError as error:
            raise YatzyError(f"step {number} is impossible: {error}") from None
        steps.append(step)
        positions.append(position)
        kept = step.move.keep
    is_over = cards[seat].is_finished
    return steps, Replay(positions, cards, seat, 0 if is_over else rolls_left, is_over)


def _position_of(step: Step, cards: list[Card], seat: int, rolls_left: int) -> Position:
    if cards[seat].is_finished:
        raise YatzyError("the game is already over")
    if step.seat != seat:
        raise YatzyError(f"it is seat {seat}'s move, not seat {shown(step.seat)}'s")
    return Position(step.dice, rolls_left, cards[seat], cards[1 - seat] if len(cards) > 1 else None)
