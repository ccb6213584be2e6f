"""A sweep's config: a learner's settings, and a `sweep` section that says what to search."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from yatzy_agents.learners.settings import LearnerConfig, Number, TournamentConfig, Whole
from yatzy_agents.training import sources
from yatzy_agents.training.config import WITHOUT_INIT, explained, validated
from yatzy_agents.training.config_files import Settings, merged
from yatzy_env.errors import YatzyError, shown, suggestion

MOST_TRIALS = 100_000
_SPACE_WITH_INIT = {"learning_rate": {"low": 1e-5, "high": 3e-4, "log": True}}


class Range(BaseModel):
    model_config = ConfigDict(extra="forbid")

    low: Number
    high: Number
    log: bool = False


class Search(BaseModel):
    trials: Annotated[Whole, Field(ge=1, le=MOST_TRIALS)] = 8
    seeds: Annotated[list[Whole], Field(min_length=1, max_length=100)] = [0, 1]
    #: For each setting a `Range`, or a list of choices.
    space: Annotated[dict[str, Any], Field(min_length=1)] = {
        "learning_rate": {"low": 5e-4, "high": 1e-2, "log": True}
    }
    #: In place of `space` and `trials`: choices, of which every combination is trained to its end.
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = None


@dataclass(frozen=True)
class SweepConfig:
    """A point of the space holds a number for each range, and an index for each list of choices."""

    base: dict[str, Any]
    search: Search

    @classmethod
    def read(cls, file: Settings) -> "SweepConfig":
        return cls.of(merged({"sweep": {}} | file.of_file, file.changes))

    @classmethod
    def of(cls, settings: dict[str, Any]) -> "SweepConfig":
        base = validated({key: value for key, value in settings.items() if key != "sweep"})
        if isinstance(base, TournamentConfig):
            raise YatzyError("a sweep searches one learner: name a config such as ppo")
        section = settings["sweep"]
        for key in section if isinstance(section, dict) else ():
            if key not in Search.model_fields:
                raise YatzyError(
                    f"unknown config key 'sweep.{key}': {suggestion(key, Search.model_fields)}"
                )
        search = _parsed(Search, section, "sweep")
        if search.grid is not None:
            if unused := search.model_fields_set & {"space", "trials"}:
                raise YatzyError(
                    f"sweep.grid tries every combination: leave out sweep.{min(unused)}"
                )
            if (trials := math.prod(map(len, search.grid.values()))) > MOST_TRIALS:
                raise YatzyError(f"sweep.grid has over {MOST_TRIALS:,} combinations: shorten it")
            search = search.model_copy(update={"space": search.grid, "trials": trials})
        elif base.init and "space" not in search.model_fields_set:
            search = search.model_copy(update={"space": _SPACE_WITH_INIT})
        config = cls(
            _shared(base, settings) if "init" in search.space else base.with_objects(), search
        )
        config._check()
        return config

    def _check(self) -> None:
        if len(set(self.search.seeds)) < len(self.search.seeds):
            raise YatzyError("sweep.seeds repeats a seed: give each once")
        for seed in self.search.seeds:
            self.at({}, seed)
        for key, span in self.search.space.items():
            if key in ("learner", "evaluations", "opponent", "rules", "start_card"):
                raise YatzyError(
                    f"'{key}' cannot be searched, since trials would not be comparable: "
                    "run a sweep for each, and give them all to `compare`"
                )
            if key == "seed":
                raise YatzyError("'seed' cannot be searched: list the seeds in sweep.seeds")
            if isinstance(span, list) and span:
                ends: Any = range(len(span))
                if self.is_grid and any(each in span[:i] for i, each in enumerate(span)):
                    raise YatzyError(f"sweep.grid.{key} repeats a choice: give each once")
            else:
                bounds = _parsed(Range, span, f"sweep.space.{key}")
                if bounds.low >= bounds.high or (bounds.log and bounds.low == 0):
                    raise YatzyError(f"sweep.space.{key} needs low under high, and above 0 for log")
                ends = (bounds.low, bounds.high)
            for end in ends:
                self.at({key: end}, 0)

    @property
    def is_grid(self) -> bool:
        return self.search.grid is not None

    @property
    def plays_to_win(self) -> bool:
        return bool(self.base.get("opponent") or "leads" in self.base)

    def points(self) -> list[dict[str, Any]]:
        """Every point of a grid."""
        choices = itertools.product(*(range(len(each)) for each in self.search.space.values()))
        return [dict(zip(self.search.space, each, strict=True)) for each in choices]

    def samples(self) -> list[LearnerConfig]:
        """Configs that between them try each file that the choices name."""
        space = self.search.space
        points = [{key: i} for key in space.keys() & sources.KEYS for i in range(len(space[key]))]
        return [self.at(point, 0) for point in points or [{}]]

    def distributions(self) -> dict[str, Any]:
        from optuna import distributions

        found: dict[str, Any] = {}
        for key, span in self.search.space.items():
            if isinstance(span, list):
                found[key] = distributions.CategoricalDistribution(range(len(span)))
            elif isinstance(self.base.get(key), int):
                bounds = Range(**span)
                found[key] = distributions.IntDistribution(
                    int(bounds.low), int(bounds.high), bounds.log
                )
            else:
                found[key] = distributions.FloatDistribution(**dict(Range(**span)))
        return found

    def settings(self, point: Mapping[str, Any]) -> dict[str, Any]:
        space = self.search.space
        return {
            key: space[key][x] if isinstance(space[key], list) else x for key, x in point.items()
        }

    def at(self, point: Mapping[str, Any], seed: int) -> LearnerConfig:
        config = validated(self.base | self.settings(point) | {"seed": seed})
        assert not isinstance(config, TournamentConfig)
        return config

    def to_dict(self) -> dict[str, Any]:
        unused = {"space", "trials"} if self.is_grid else {"grid"}
        return self.base | {"sweep": {key: each for key, each in self.search if key not in unused}}


def _shared(base: LearnerConfig, settings: dict[str, Any]) -> dict[str, Any]:
    """For trials that differ in `init`: the settings, less the defaults that depend on it."""
    section = settings.get(WITHOUT_INIT, {})
    unset = {*base.defaults_with_init(), *section} - settings.keys()
    kept = {key: each for key, each in base.with_objects().items() if key not in unset}
    return kept | ({WITHOUT_INIT: section} if section else {})


def _parsed(model: Any, data: Any, key: str) -> Any:
    if not isinstance(data, dict):
        raise YatzyError(f"{key} must hold {', '.join(model.model_fields)}, not {shown(data)}")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise YatzyError(explained(error, f"{key}.")) from None
