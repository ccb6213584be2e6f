"""What the routes take and answer. FastAPI checks both, and builds `/openapi.json` from them.

An answer is a typed dict, so a key that does not apply is absent rather than null.
"""

import secrets
import unicodedata
from typing import Annotated, Any, Literal, NotRequired, Self

import fastapi
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    StrictInt,
    WithJsonSchema,
    WrapValidator,
    model_validator,
    with_config,
)
from typing_extensions import TypeAliasType, TypedDict

import yatzy_env
from yatzy_agents.evaluation.records import ENDINGS
from yatzy_agents.players.levelled import LevelledRobot
from yatzy_agents.players.strengths import LEVELS
from yatzy_agents.practice.offers import RematchOffer
from yatzy_agents.practice.refusals import bad_request
from yatzy_agents.practice.settings import (
    MAX_BATCH,
    MAX_ID_LENGTH,
    MAX_NAME_LENGTH,
    MAX_RECORDS,
    MAX_WAIT_SECONDS,
)
from yatzy_agents.practice.site_file import MAX_LANGUAGES
from yatzy_env.errors import YatzyError, shown, suggestion
from yatzy_env.rules.labels import ALL_NAMES
from yatzy_env.values import without_overrides

Level = TypeAliasType("Level", Literal[LEVELS])  # type: ignore[valid-type]
Box = TypeAliasType("Box", Literal[ALL_NAMES])  # type: ignore[valid-type]
Ending = TypeAliasType("Ending", Literal[ENDINGS])  # type: ignore[valid-type]
Presence = TypeAliasType("Presence", Literal["here", "away", "left"])
Grade = TypeAliasType(
    "Grade", Literal["best", "good", "inaccuracy", "mistake", "blunder", "for_the_win"]
)
SeatNumber = Literal[0, 1]
Number = Annotated[int | float, WithJsonSchema({"type": "number"})]  # 190 does not become 190.0
Rules = str | dict[str, Any]  # a name, or house rules whole


class Keep(TypedDict):
    """Keep these dice, and roll the others."""

    keep: list[int]


class Score(TypedDict):
    score: Box


Move = TypeAliasType("Move", Keep | Score)


# Requests. An optional field has a `default_factory` or None, since generated clients take a
# field with a `default` for a required one.


class TypedScore(TypedDict):
    """A box by any of its names, such as `fours` or `3 of a kind`."""

    score: str


class TypedPosition(TypedDict):
    """A box that is absent or null is open. Without `opponent` the game is solo. The rules are
    the robot's, and others are refused."""

    dice: list[int] | str
    rolls_left: int
    card: NotRequired[dict[str, int | None]]
    opponent: NotRequired[dict[str, int | None]]
    rules: NotRequired[Rules]


#: Leaves a value to be checked later, but keeps its type's name in the document.
_AS_SENT = WrapValidator(lambda value, check: value)
UnreadPosition = Annotated[TypedPosition, _AS_SENT]


def read_position(typed: TypedPosition, robot: LevelledRobot, *place: object) -> yatzy_env.Position:
    """A body leaves its positions unchecked, since they can be read only under a robot's rules."""
    try:
        return yatzy_env.Position.from_dict(typed, robot.rules)
    except YatzyError as error:
        raise bad_request(error, place) from None


def is_id(value: Any) -> bool:
    is_short = type(value) in (str, int) and len(str(value)) <= MAX_ID_LENGTH
    return is_short and all(unicodedata.category(char) != "Cs" for char in str(value))


def checked_id(value: Any) -> Any:
    if not is_id(value):
        raise YatzyError(f"an id is a whole number, or text of up to {MAX_ID_LENGTH} characters")
    return value


def _plain_name(name: str) -> str:
    if any(unicodedata.category(char) == "Cc" for char in name):
        raise ValueError("a name cannot hold control characters")
    return without_overrides(name).strip()


def _example(**body: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [body]})


ClientsId = Annotated[str | int, PlainValidator(checked_id, json_schema_input_type=str | int)]
Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_plain_name)]
Count = Annotated[StrictInt, Field(ge=0)]
_POSITION = {"dice": [4, 4, 4, 1, 6], "rolls_left": 2, "card": {"ones": 3}}
_ROLLS = "11146 22256 33314 44412 55523 66612 55534 66665 22333 12346 23456 12256 45566"
#: The shortest finished game: each first roll goes in the next box.
_RECORD = {
    "format": "yatzy-game",
    "version": 1,
    "players": ["you"],
    "steps": [
        {"seat": 0, "dice": list(map(int, dice)), "move": {"score": box}}
        for dice, box in zip(_ROLLS.split(), yatzy_env.BOXES, strict=True)
    ],
}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, data: Any) -> Any:
        """It stops at the first unknown key, and says which one may be meant."""
        if not isinstance(data, dict):
            raise ValueError(f"expected a JSON object, not {shown(data)}")
        known = cls.model_fields
        for key in data:
            if key not in known:
                raise ValueError(f"unknown key {shown(key)}: {suggestion(key, known)}")
        return data


class WithId(Body):
    id: ClientsId | None = Field(None, description="It comes back in the answer.")

    @property
    def echo(self) -> dict[str, Any]:
        return {} if self.id is None else {"id": self.id}


class WithLevel(Body):
    level: Level | None = Field(None, description="By default `champion`.")
    strength: Annotated[float, Field(strict=True, allow_inf_nan=False)] | None = Field(
        None, description="In place of `level`: the robot's mean score in solo games."
    )

    @model_validator(mode="after")
    def _has_at_most_one(self) -> Self:
        if self.level is not None and self.strength is not None:
            raise ValueError("give `level` or `strength`, not both")
        return self

    def level_for(self, robot: LevelledRobot, otherwise: str | float = "champion") -> str | float:
        if self.strength is None:
            return self.level or otherwise
        try:
            robot.place_of(self.strength)
        except YatzyError as error:
            raise bad_request(error, ["strength"]) from None
        return self.strength


class WithSeed(Body):
    seed: Annotated[StrictInt, Field(ge=0, lt=2**64)] | None = None

    def seed_or(self, otherwise: int | None = None) -> int:
        """Without either, one is drawn that fits a JavaScript number."""
        seed = otherwise if self.seed is None else self.seed
        return secrets.randbits(53) if seed is None else seed


class MoveRequest(WithSeed, WithLevel, WithId):
    model_config = _example(position=_POSITION, level="easy", id="turn-1")
    position: UnreadPosition


class BatchRequest(WithSeed, WithLevel, WithId):
    """Either `positions`, or `requests`, each of which is answered or refused alone."""

    model_config = _example(requests=[{"position": _POSITION, "level": "easy", "id": 1}])
    positions: list[UnreadPosition] | None = Field(None, max_length=MAX_BATCH)
    requests: list[Annotated[MoveRequest, _AS_SENT]] | None = Field(None, max_length=MAX_BATCH)

    @model_validator(mode="after")
    def _has_one_list(self) -> Self:
        if (self.positions is None) == (self.requests is None):
            raise ValueError("give either `positions` or `requests`")
        return self


class HintRequest(WithLevel, WithId):
    """With a level or a strength, the chances of winning are against that."""

    model_config = _example(position=_POSITION, languages=["en"])
    position: UnreadPosition
    languages: list[str] = Field(default_factory=list, max_length=MAX_LANGUAGES)


class StrengthRequest(WithId):
    """One player's records, oldest first, and their name or their seat in all of them."""

    model_config = _example(records=[_RECORD], player="you")
    records: list[dict[str, Any]] = Field(max_length=MAX_RECORDS)
    player: ClientsId | None = None
    seat: SeatNumber | None = None


class Sitting(Body):
    """With a `token` that the client drew at random and kept, the request is safe to repeat."""

    model_config = _example(name="Mina")
    name: Name = Field(default_factory=str)
    token: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{32,128}$")] | None = None


class NewGame(Sitting, WithLevel):
    model_config = _example(name="Mina", level="easy")


class PlayersMove(Body):
    model_config = _example(step=0, move={"keep": []})
    step: Count = Field(description="The game's `step` when the player chose.")
    move: Annotated[
        Any,  # a `yatzy_env.Move`, which the document would describe beside the `Move` above
        PlainValidator(yatzy_env.Move.from_dict, json_schema_input_type=Keep | TypedScore),
    ]
    revision: Count | None = Field(
        None, description="The game's too, since after a take-back a step's number comes again."
    )
    tutor: StrictBool = Field(
        default_factory=bool, description="If true, a mistake is answered with a `warning`."
    )


class TakeBack(Body):
    model_config = _example(revision=1)
    revision: Count


class Cancelling(Body):
    revision: Count | None = Field(
        None, description="If given, a game that has changed since is not cancelled."
    )


class OfferNumber(Body):
    """It names one offer, so that the request is safe to repeat."""

    model_config = _example(number=1)
    number: Annotated[StrictInt, Field(ge=1)]


class OwnGame(Body):
    id: str = Field(max_length=MAX_ID_LENGTH)
    token: str = Field(max_length=MAX_ID_LENGTH)


class OwnGames(Body):
    """Games of one player, each as its `id` and the seat's `token`."""

    model_config = _example(games=[{"id": "ID", "token": "TOKEN"}])
    games: list[OwnGame] = Field(max_length=MAX_RECORDS)


class FollowedGame(OwnGame):
    known: Count | None = Field(None, description="The `revision` that the client has.")
    presence: Presence | None = Field(None, description="The friend's, as the client has it.")


class FollowedGames(Body):
    model_config = _example(games=[{"id": "ID", "token": "TOKEN", "known": 3}], wait=10)
    games: list[FollowedGame] = Field(max_length=MAX_RECORDS)
    wait: float | None = Field(None, ge=0, le=MAX_WAIT_SECONDS, strict=True)


# The robot's answers.


class _Echo(TypedDict):
    id: NotRequired[str | int]


class Refused(_Echo):
    """`code` is for programs, and `detail` for people. Only one inside a batch has an `id`."""

    code: str
    detail: str


class ChosenMove(_Echo):
    """A keep has `hold`: the places of its dice, as they were sent. A score has `points`, which
    go in the box, and `bonus`, which is `upper_bonus` plus `yatzy_bonus`."""

    move: Move
    hold: NotRequired[list[int]]
    points: NotRequired[int]
    bonus: NotRequired[int]
    upper_bonus: NotRequired[int]
    yatzy_bonus: NotRequired[int]
    difficulty: float
    seed: int


class MoveAnswer(ChosenMove):
    """`robot` is the SHA-256 of the robot's file, or `optimal`."""

    robot: str


class BatchMoves(_Echo):
    """The answer to `positions`."""

    moves: list[Move]
    seed: int
    robot: str


class BatchAnswers(_Echo):
    """The answer to `requests`."""

    answers: list[ChosenMove | Refused]
    robot: str


class Match(TypedDict):
    """The strength for an even game. It is null if the robot has levels only."""

    strength: Number | None
    nearest_level: Level
    player_mean: float
    games: int


class Recommendation(Match, _Echo):
    """`passed_over` counts the records that do not show the player's skill."""

    passed_over: int


class Health(TypedDict):
    status: Literal["ok"]
    version: str
    robot: str
    rules: Rules
    strengths: list[Number] | None


class Readiness(TypedDict):
    status: Literal["ready"]


class Levels(TypedDict):
    """The mean score of each level below `champion`, and the lowest and highest strength."""

    means: dict[str, Number]
    strengths: list[Number] | None


# Hints.


class Position(TypedDict):
    dice: list[int]
    rolls_left: int
    card: dict[str, int]
    opponent: NotRequired[dict[str, int]]
    rules: NotRequired[Rules]


class BoxChance(TypedDict):
    box: Box
    chance: float
    with_points: float


class Why(TypedDict):
    boxes: list[BoxChance]
    points: float
    upper_bonus: float


class _ValuedMove(TypedDict):
    move: Move
    expected_total: float
    cost: float
    win_chance: NotRequired[float]
    win_chance_is_exact: NotRequired[bool]


class HintedMove(_ValuedMove):
    """`reason` has a sentence in each language that was asked for."""

    play: bool
    why: Why
    reason: NotRequired[dict[str, str]]


class _Graded(TypedDict):
    grade: Grade
    loss: float
    loss_unit: Literal["points", "percent"]


class GradedMove(_ValuedMove, _Graded):
    """`loss` is the larger of the points that it wastes and the percent of a win that it loses."""

    play: bool
    why: Why
    reason: dict[str, str]


class _Hint(TypedDict):
    position: Position
    win_chance_is_estimate: NotRequired[bool]
    win_chance_against: NotRequired[str]


class Hint(_Hint, _Echo):
    """Every legal move, best first by expected final total. One has `play` true."""

    moves: list[HintedMove]


class GradedHint(_Hint):
    """A hint at the table."""

    moves: list[GradedMove]


# Games at the table.


class Card(TypedDict):
    boxes: dict[str, int]
    upper: int
    upper_bonus: int
    yatzy_bonus: int
    total: int


class Offer(TypedDict):
    """What the dice would put in a box, and what the total would gain, with bonuses."""

    points: int
    gain: int


class Step(TypedDict):
    seat: SeatNumber
    dice: list[int]
    move: Move


class RecentStep(Step):
    gain: int


class _Turn(TypedDict):
    seat: SeatNumber
    turn: SeatNumber
    round: int


class _Board(_Turn):
    dice: list[int]
    rolls_left: int
    cards: list[Card]
    recent: list[RecentStep]
    offers: dict[str, Offer]
    joker: Literal["own", "lower", "zero", "any"] | None


class _Standing(_Turn):
    id: str
    revision: int
    step: int
    rules: Annotated[str, Field(description="A named set, or for house rules a digest of them.")]
    status: Literal["waiting", "playing", "finished"]
    names: list[str]
    level: Level | None
    strength: Number | None
    take_backs: int
    ending: Ending | None
    ended_by: SeatNumber | None
    rematch: str | None
    rematch_by: SeatNumber | None
    offer: RematchOffer | None
    outcome: NotRequired[Literal[-1, 0, 1]]


class Transcript(TypedDict):
    """All that the page needs to go on with a practice game by itself. A request gets it with
    the header `Prefer: transcript`. Each step is its seat, dice, action and gain. `advised` has the
    action that was first chosen, by a step's number."""

    steps: list[str]
    advised: dict[str, int | None]


class GameView(_Standing, _Board):
    """A game as one seat sees it. It has an `outcome` once it is finished, and a `warning` if the
    tutor held a move back. Just after a take-back, `undone` is that step. `move_by` is the time,
    in seconds since 1970, after which the player to move in a room counts as having left. A
    game that was cancelled for that reason has `timed_out`."""

    presence: Presence | None
    move_by: float | None
    timed_out: NotRequired[bool]
    undone: NotRequired[RecentStep]
    transcript: NotRequired[Transcript]
    warning: NotRequired[GradedHint]


class Seated(TypedDict):
    """The token is told only once."""

    token: str
    game: GameView


class Invitation(TypedDict):
    status: Literal["waiting", "full", "over"]
    host: str | None
    seat: SeatNumber | None


class Summary(_Standing):
    """A game that was played to its end has `points_lost`, which is null if the game does not
    show the player's own skill."""

    totals: list[int]
    points_lost: NotRequired[float | None]


class NoSummary(TypedDict):
    id: str
    code: Literal["no_game", "wrong_token"]


class Summaries(TypedDict):
    games: list[Summary | NoSummary]


class Changes(TypedDict):
    """`now` is the server's time, by which to read a game's `move_by`."""

    games: list[GameView | NoSummary]
    now: float


# Records and reviews.


class AdvisedStep(TypedDict):
    step: int
    first_choice: NotRequired[Move]


class _Marks(TypedDict):
    take_backs: NotRequired[int]
    advised: NotRequired[list[AdvisedStep]]
    ending: NotRequired[Ending]
    ended_by: NotRequired[SeatNumber]


class _Record(TypedDict):
    format: Literal["yatzy-game"]
    version: int
    rules: NotRequired[Rules]
    players: list[str]
    steps: list[Step]
    against_seat: NotRequired[SeatNumber]
    strength: NotRequired[Level | Number]
    room: NotRequired[bool]


class GameRecord(_Record, _Marks):
    """A game's steps, as `yatzy review` reads them."""

    totals: list[int]
    against: Level | Number


@with_config(_example(**_RECORD))
class TypedRecord(_Record, _Marks, _Echo):
    """It must be of the robot's rules. Keys that a record does not have are passed over."""

    totals: NotRequired[list[int]]
    against: NotRequired[Level | Literal["points"] | Number]


UnreadRecord = Annotated[TypedRecord, _AS_SENT, fastapi.Body()]


class Margin(TypedDict):
    """The first player's figures less the second's."""

    result: float
    skill: float
    luck: float


class ReviewedPlayer(Margin):
    """`result` is the optimum plus `skill` plus `luck`."""

    name: str
    total: int


class ReviewedDecision(_ValuedMove, _Graded):
    """`best` is the move with most points, and `play` the one to play. A costly decision has the
    `cards` as they stood, the mover's first."""

    step: int
    seat: SeatNumber
    round: int
    dice: list[int]
    rolls_left: int
    best: Move
    play: Move
    luck: float
    best_win_chance: NotRequired[float]
    play_win_chance: NotRequired[float]
    win_chance_against: NotRequired[str]
    cards: NotRequired[list[Card]]


class Review(_Marks):
    finished: bool
    optimum: float
    rules: Rules
    players: list[ReviewedPlayer]
    points_lost: list[float | None]
    margin: NotRequired[Margin]
    win_chance_is_estimate: NotRequired[bool]
    decisions: list[ReviewedDecision]


class RecordReview(Review, _Echo):
    ignored_keys: NotRequired[list[str]]


# Rules and lessons.


class Sentence(TypedDict):
    """The `key` of one of a language file's words, and the `values` for its blanks."""

    key: str
    values: NotRequired[dict[str, Any]]


class Explained(TypedDict):
    rule: list[Sentence]


class BoxLayout(Explained):
    """In the `picture`, a 0 is any die. The `example` scores the `points`."""

    name: Box
    picture: list[int]
    example: list[int]
    points: int


class BonusLayout(Explained):
    """Its `name` is a key of a card. It has a `goal`, or lies `beside` a box."""

    name: str
    goal: NotRequired[int]
    beside: NotRequired[Box]


class Section(TypedDict):
    name: str
    boxes: list[BoxLayout]
    bonus: BonusLayout | None


class JokerRule(Explained):
    steps: list[Explained]


class Layout(TypedDict):
    """Its `id` is a game's `rules`."""

    id: str
    sections: list[Section]
    joker: JokerRule | None


class MoveExercise(_Board, GradedHint):
    """Which move is best?"""


class GuidedMove(MoveExercise):
    guide: Sentence


class PastDecision(MoveExercise):
    """A decision of a game as it stood, and the move that was `played`."""

    names: list[str]
    level: Level | None
    strength: Number | None
    played: Move


class SumAnswer(TypedDict):
    points: int
    upper: int
    upper_bonus: int
    yatzy_bonus: int
    total: int


class SumExercise(_Board):
    """Which of the `choices` would these dice add to the total in this box?"""

    box: Box
    choices: list[int]
    teaches_joker: bool
    answer: SumAnswer
    why: list[Sentence]


class Lessons(TypedDict):
    """One that the rules have no place for is empty."""

    turn: list[GuidedMove]
    boxes: list[SumExercise]
    bonuses: list[SumExercise]
    joker: list[SumExercise]
    moves: list[MoveExercise]
