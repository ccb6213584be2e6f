"""The built-in configs' settings, each documented where it is declared. This needs no torch."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
    model_validator,
)

from yatzy_agents.bots.user_code import Code
from yatzy_agents.learners.typed_numbers import any_number, whole_number
from yatzy_env import Games as Engine
from yatzy_env import Rules

SELF = "self"  # as an opponent: the learner's own policy
CODE = ("learner", "network", "reward", "opponent")  # the settings that may be a user's code
_LEAST_CARDS, _MOST_REPEATS = 128, 32  # by default, where `ppo` repeats turns
_OF_SINGLE_MOVES = ("reward", "gamma", "n_steps", "n_epochs", "clip_range")
_LOWER_WITH_INIT = 30  # how many times, for the learning rate of a learner that does not say


def _stored_card(card: Any, info: ValidationInfo) -> Any:
    if card is None or "rules" not in info.data:
        return None
    return Engine(1, start_card=card, rules=info.data["rules"]).start_card.to_dict() or None


def _one_or_a_pool(opponent: Any) -> Any:
    pool = opponent if isinstance(opponent, list | tuple) else [opponent]
    is_named = all(isinstance(each, str) and each for each in pool)
    if opponent is not None and not (is_named and 1 <= len(pool) <= 256):
        raise ValueError("it should name an agent or self, or be a list of 1 to 256 of those")
    return opponent


def rivals(settings: Mapping[str, Any]) -> list[str]:
    """Whom a learner that plays to win is measured against. Against itself it would be even."""
    opponent = settings.get("opponent") or []
    pool = [opponent] if isinstance(opponent, str) else opponent
    return [each for each in dict.fromkeys(pool) if each != SELF] or ["optimal"]


Name = Annotated[str, Field(min_length=1)]
Whole = Annotated[int, BeforeValidator(whole_number)]
Number = Annotated[float, BeforeValidator(any_number), Field(ge=0, allow_inf_nan=False)]
Positive = Annotated[Number, Field(gt=0)]
Fraction = Annotated[Number, Field(le=1)]
Batch = Annotated[Whole, Field(ge=2, le=2**20)]
Steps = Annotated[Whole, Field(ge=1, le=10**13)]
Games = Annotated[Whole, Field(ge=10, le=10**8)]
_ANY_CASE = BeforeValidator(lambda name: name.lower() if isinstance(name, str) else name)
Optimizer = Annotated[Literal["adam", "soap"], _ANY_CASE]
Layers = Annotated[list[Annotated[Whole, Field(ge=1, le=8192)]], Field(min_length=1, max_length=16)]


class Common(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1  # of the config's format
    learner: str
    #: A name, a file or a mapping. It is kept as a name, or else as the house rules whole.
    rules: Annotated[Any, BeforeValidator(lambda rules: Rules.named(rules).stored())] = (
        "forced-joker"
    )
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 0
    device: str = "cpu"  # any torch device, such as cuda
    threads: Annotated[Whole, Field(ge=1, le=256)] = 1  # torch's; the run depends on the number
    final_games: Games = 10_000  # that measure the exported robot
    #: The filled boxes from which every game begins, in training and in its measures.
    start_card: Annotated[Any, BeforeValidator(_stored_card)] = None

    @field_validator("*", mode="before")
    @classmethod
    def _typed_number(cls, value: Any, info: ValidationInfo) -> Any:
        """Also for the plain `int` and `float` settings of a user's learner."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if not isinstance(value, str) or kind not in (int, float):
            return value
        return whole_number(value) if kind is int else any_number(value)

    def model_dump(self, **options: Any) -> dict[str, Any]:
        """By default in the plain values that files hold, whatever types a learner declares."""
        options.setdefault("mode", "json")
        return super().model_dump(**options)

    def with_objects(self) -> dict[str, Any]:
        """As `model_dump`, but it keeps the objects that a user gave."""
        settings = self.model_dump()
        if entrants := getattr(self, "entrants", None):
            settings["entrants"] = {name: each.with_objects() for name, each in entrants.items()}
        return settings | {key: each for key, each in self if key in CODE and each}


class LearnerConfig(Common):
    steps: Steps  # moves; whole turns for `value`, `win` and `selfplay`
    n_envs: Batch = 512  # games at once
    layers: Layers = [128, 128]
    learning_rate: Positive  # at the start
    evaluations: Annotated[Whole, Field(ge=1, le=10_000)] = 10  # points on the learning curve
    eval_games: Games = 1000  # for each of them
    checkpoint_seconds: Number = 15  # a checkpoint is also written at each evaluation
    init: Name | None = None  # a run folder or a robot, whose weights it starts from

    #: The defaults with `init`. Those for a new network would wipe out what trained weights know.
    with_init: ClassVar[dict[str, Any]] = {}

    @property
    def users_code(self) -> dict[str, Code]:
        """The user's, by its setting. Opponents are numbered from 1."""
        named = {key: getattr(self, key, None) for key in CODE[:-1]}
        named |= {f"opponent {n}": each for n, each in enumerate(getattr(self, "opponents", ()), 1)}
        return {key: each for key, each in named.items() if isinstance(each, Code)}

    @classmethod
    def defaults_with_init(cls) -> dict[str, Any]:
        rate = cls.model_fields["learning_rate"].default
        lowered = {"learning_rate": rate / _LOWER_WITH_INIT} if isinstance(rate, float) else {}
        return lowered | cls.with_init

    @model_validator(mode="before")
    @classmethod
    def _suit_trained_weights(cls, settings: Any) -> Any:
        has_init = isinstance(settings, dict) and settings.get("init")
        return cls.defaults_with_init() | settings if has_init else settings


class OptimizerConfig(LearnerConfig):
    """The learners whose optimizer and learning rate we set."""

    optimizer: Optimizer = "adam"
    #: Of the learning rate. The first two fall to 0.
    schedule: Annotated[Literal["linear", "cosine", "constant"], _ANY_CASE] = "linear"


class EpisodeConfig(OptimizerConfig):
    """The learners that play move by move."""

    #: Anything that `load` takes, "self", or a list of those. The game is then the duel.
    opponent: Annotated[str | list[str] | None, BeforeValidator(_one_or_a_pool)] = None
    reward: Name | None = None  # FILE.py:name of f(rows, actions, next_rows, rewards, done)
    reward_scale: Positive = 0.02  # on solo rewards; the duel's stay as they are
    late_starts: Fraction = 0.0  # the share of games that begin from a late card

    @property
    def games_per_turn(self) -> int:
        """How many of `n_envs` are one game's turn, played with other dice."""
        return 1

    @property
    def opponents(self) -> list[str]:
        return [self.opponent] if isinstance(self.opponent, str) else self.opponent or []


class RewardsConfig(EpisodeConfig):
    """The learners that have no model of the dice, and learn from rewards."""

    network: Name | None = None  # FILE.py:Name of what makes a module, in place of `layers`
    inputs: Literal["card", "features", "position"] = "card"  # what the network reads
    gamma: Fraction = 1.0
    batch_size: Batch = 1024

    @model_validator(mode="before")
    @classmethod
    def _without_blank_layers(cls, settings: Any) -> Any:
        if isinstance(settings, dict) and settings.get("network") and not settings.get("layers"):
            return {key: each for key, each in settings.items() if key != "layers"}
        return settings

    @model_validator(mode="after")
    def _one_network(self) -> "RewardsConfig":
        if self.network and self.layers != type(self).model_fields["layers"].default:
            raise ValueError(
                "your `network` takes the place of `layers`: leave `layers` out, or set it to null"
            )
        return self


class PPOConfig(RewardsConfig):
    """Those of `sb3-ppo`, which `ppo` has too."""

    learner: str = "sb3-ppo"
    steps: Steps = 15_000_000
    learning_rate: Positive = 4e-3
    n_steps: Annotated[Whole, Field(ge=1, le=4096)] = 8  # of each game, between updates
    n_epochs: Annotated[Whole, Field(ge=1, le=100)] = 1
    gae_lambda: Fraction = 0.3  # low, since later dice add only noise to a move's advantage
    clip_range: Positive = 0.2
    entropy_start: Number = 0.2  # the entropy's weight moves linearly from here
    entropy_end: Number = 0.015  # to here
    value_weight: Number = 0.5

    with_init: ClassVar = {"learning_rate": 3e-5, "entropy_start": 0.005, "entropy_end": 0.005}
    needs_whole_batches: ClassVar[bool] = True

    @model_validator(mode="after")
    def _rollout_fits(self) -> "PPOConfig":
        rollout = self.n_envs * self.n_steps
        if rollout > 2**24:
            raise ValueError(f"n_envs times n_steps must be at most {2**24:,}, not {rollout:,}")
        if self.needs_whole_batches and rollout > self.batch_size and rollout % self.batch_size:
            raise ValueError(f"batch_size must divide n_envs times n_steps, which is {rollout}")
        return self


def _batch_for(settings: Mapping[str, Any]) -> int:
    """Large batches are cheap, but a short run needs many updates. So they grow with `steps`."""
    return _power_of_two(1.4 * math.sqrt(settings.get("steps", 1)), 1024)


def _power_of_two(near: float, least: int) -> int:
    return min(max(2 ** round(math.log2(near)), least), 32_768)


def against_repeats(settings: Mapping[str, Any]) -> str | None:
    """The first of `ppo`'s settings that only play move by move can follow, if there is one."""
    plain = {key: PPOConfig.model_fields[key].default for key in _OF_SINGLE_MOVES}
    allowed = {key: [default] for key, default in plain.items()}
    allowed |= {"inputs": ["card", "lead"], "opponent": [None, SELF, [SELF]]}
    return next((key for key, x in allowed.items() if settings.get(key, x[0]) not in x), None)


class OwnPPOConfig(PPOConfig):
    """Those of `ppo`."""

    learner: str = "ppo"
    steps: Steps = 12_000_000
    n_envs: Batch = Field(default_factory=lambda settings: _batch_for(settings) // 2)
    inputs: Literal["card", "lead", "features", "position", "raw"] = "card"  # type: ignore[assignment]
    batch_size: Batch = Field(default_factory=_batch_for)  # moves, or else whole turns
    optimizer: Optimizer = "soap"
    learning_rate: Positive = 8e-3
    entropy_start: Number = 0.15
    entropy_end: Number = 0.01
    late_starts: Fraction = 0.8
    #: How many of the `n_envs` games play each turn, from the same card with other dice. With 1
    #: it plays move by move, which is the default only where another setting needs that.
    repeats: Annotated[Whole, Field(ge=1, le=4096)] | None = None
    #: Where both seats learn: the share of turns that are played as if the game were close.
    close_games: Fraction = 0.4
    bfloat16: bool = True  # in the learning's products, on a processor that has instructions for it

    needs_whole_batches: ClassVar = False

    @model_validator(mode="wrap")
    @classmethod
    def _suit_whole_turns(cls, settings: Any, validate: Any) -> "OwnPPOConfig":
        """A repeated turn is cheap beside an update, so those batches grow faster. They are also
        less noisy, which allows a higher rate and a higher `gae_lambda`."""
        if (config := validate(settings)).games_per_turn == 1 or not isinstance(settings, dict):
            return config
        turns = _power_of_two(config.steps**0.8 / 75, 512)
        defaults = {"n_envs": turns, "batch_size": turns, "gae_lambda": 0.5}
        return validate(defaults | ({} if config.init else {"learning_rate": 1e-2}) | settings)

    @model_validator(mode="after")
    def _fits_its_way_to_play(self) -> "OwnPPOConfig":
        if (key := against_repeats(dict(self))) and self.games_per_turn > 1:
            raise ValueError(
                f"with this `{key}`, ppo plays move by move: leave out `repeats` or `{key}`"
            )
        if self.games_per_turn > self.n_envs:
            raise ValueError(f"`repeats` must be at most `n_envs`, which is {self.n_envs}")
        if self.opponent and self.games_per_turn > 1:
            return self
        cause = f"this `{key or 'repeats'}`" if self.opponent else "a solo game"
        needs = f"needs whole turns with `opponent: self`, which {cause} rules out"
        if self.inputs == "lead" and not (self.init and self.opponent):
            raise ValueError(f"`inputs: lead` {needs}: undo that, or give an opponent and `init`")
        if self.close_games not in (0, OwnPPOConfig.model_fields["close_games"].default):
            raise ValueError(f"`close_games` {needs}: set it to 0")
        return self

    @property
    def games_per_turn(self) -> int:
        """`repeats`, with its default filled in."""
        if self.repeats or against_repeats(dict(self)):
            return self.repeats or 1
        return min(max(self.n_envs // _LEAST_CARDS, 2), _MOST_REPEATS)


class DQNConfig(RewardsConfig):
    learner: str = "dqn"
    steps: Steps = 10_000_000
    learning_rate: Positive = 3e-3
    reward_scale: Positive = 0.01  # keeps errors within the quadratic part of DQN's Huber loss
    buffer_size: Annotated[Whole, Field(ge=1, le=10**7)] = 100_000
    target_interval: Annotated[Whole, Field(ge=1)] = 2048  # steps between copies to the target
    explore_start: Fraction = 0.15  # the share of random legal moves goes linearly from here
    explore_end: Fraction = 0.02  # to here

    with_init: ClassVar = {"learning_rate": 3e-5, "explore_start": 0.02}


class ValueConfig(OptimizerConfig):
    learner: str = "value"
    steps: Steps = 600_000
    n_envs: Batch = 64
    optimizer: Optimizer = "soap"
    learning_rate: Positive = 3e-3
    uppers: Annotated[Whole, Field(ge=1, le=64)] = 16  # upper totals learned from each card
    box_noise: Number = 6.0  # in points: the most noise on the choice of box, to explore


class WinConfig(OptimizerConfig):
    learner: str = "win"
    steps: Steps = 10_000_000
    n_envs: Batch = 128
    optimizer: Optimizer = "soap"
    learning_rate: Positive = 3e-3
    curve_steps: Annotated[Whole, Field(ge=1, le=64)] = 6  # logistic steps in the network's curve
    leads: Annotated[Whole, Field(ge=1, le=64)] = 4  # learned from each pair of cards
    box_noise: Number = 0.04  # as a chance of winning: the most noise on the choice of box


class SelfPlayConfig(WinConfig):
    learner: str = "selfplay"
    steps: Steps = 2_400_000
    explorers: Batch = 16_384  # games that try keeps at random, for each 32 updates


class TournamentConfig(Common):
    """Trains several learners, lets them play each other, and exports the winner."""

    learner: Literal["tournament"] = "tournament"
    games: Games = 1000  # between every two entrants
    entrants: Annotated[
        dict[Annotated[str, Field(pattern=r"^[\w-]{1,40}$")], SerializeAsAny[LearnerConfig]],
        Field(min_length=2, max_length=16),
    ]


Config = LearnerConfig | TournamentConfig
#: Known here, so that reading such a config needs no torch. Any learner says its own as `Config`.
CONFIGS: dict[str, type[Config]] = {
    "ppo": OwnPPOConfig,
    "sb3-ppo": PPOConfig,
    "dqn": DQNConfig,
    "value": ValueConfig,
    "win": WinConfig,
    "selfplay": SelfPlayConfig,
    "tournament": TournamentConfig,
}
