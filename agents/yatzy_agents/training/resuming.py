"""What a resume may change, and what it refuses by name."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from yatzy_agents.learners.settings import Config, TournamentConfig
from yatzy_agents.training import sources
from yatzy_agents.training.config import WITHOUT_INIT, validated
from yatzy_agents.training.config_files import Settings, merged
from yatzy_agents.training.migrations import is_renamed
from yatzy_agents.training.runs import Run
from yatzy_env.errors import YatzyError, shown

#: These say where a run goes on, and how it is watched and measured. `steps` may also grow.
SAFE = ("checkpoint_seconds", "device", "threads", "evaluations", "eval_games", "final_games")


def _differences(
    before: Mapping[str, Any], after: Mapping[str, Any]
) -> Iterator[tuple[str, Any, Any]]:
    """The dotted key and both values of each setting that differs, also within entrants."""
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        if key == "entrants" and old and new and old.keys() == new.keys():
            for name in old:
                for inner, *values in _differences(old[name], new[name]):
                    yield f"entrants.{name}.{inner}", values[0], values[1]
        elif old != new:
            yield key, old, new


def _defaults(config: Config) -> dict[str, Any]:
    """What a run had for the settings that were added since it was stored."""
    return to_jsonable_python(
        {
            key: field.get_default(call_default_factory=True, validated_data=dict(config))
            for key, field in type(config).model_fields.items()
            if not field.is_required()
        }
    )


def check_changes(run: Run, began: Mapping[str, Any], config: Config) -> list[str]:
    """The keys in which `config` differs from how a run began, if they are all safe."""
    changed = list(_differences(_defaults(config) | dict(began), config.model_dump()))
    for key, old, new in changed:
        last = key.rpartition(".")[2]
        if not (
            last in SAFE or (last == "steps" and new > old) or sources.has_moved(last, old, new)
        ):
            raise YatzyError(
                f"{run.folder} began with another '{key}', {shown(old, 200)}, not "
                f"{shown(new, 200)}: undo that, or train in a new folder. A resume may raise "
                f"steps, and change {', '.join(SAFE)}"
            )
    return [key for key, *_ in changed]


def began_with(run: Run) -> dict[str, Any]:
    """The settings that a run last went on with, whatever has become of its config.yaml."""
    if known := run.read().get("config"):
        return known
    if run.last.exists():  # the first release kept them only there
        from yatzy_agents.training import checkpoints

        return checkpoints.load(run.last, "learner")["config"]
    return run.config().model_dump()


def resumed_config(run: Run, file: Settings | None, changes: Mapping[str, Any]) -> Config:
    """The run's own config.yaml, with what the command and any config file that it names change."""
    settings = run.settings()
    edits = _edits(run, settings["learner"], file) if file else {}
    for entrant in settings.get("entrants", {}).values():  # they take these from their tournament
        entrant.pop("rules", None)
        entrant.pop("start_card", None)
    learner, settings = settings["learner"], merged(settings, edits | dict(changes))
    if _is_renamed(run, learner, settings["learner"]):
        settings["learner"] = learner
    for key, lost in sources.missing_code(settings):
        raise YatzyError(
            f"{run.folder} needs its {key} {lost}, which is gone: put it back, or say where it is "
            f"now with --set {key}=FOLDER/{Path(lost).name}"
        )
    return validated(settings)


def _is_renamed(run: Run, learner: str, named: str) -> bool:
    return run.is_version_1 and is_renamed(learner, named)


def _is_written(settings: dict[str, Any], key: str) -> bool:
    first, _, rest = key.partition(".")
    if rest:
        return isinstance(inner := settings.get(first), dict) and _is_written(inner, rest)
    return first in settings or first in settings.get(WITHOUT_INIT, ())


def _edits(run: Run, learner: str, file: Settings) -> dict[str, Any]:
    """The command may repeat the first one, or leave parts of it out. So of a config file, only
    what was edited since the run began counts, and none of what `--set` overrode then."""
    now = _if_valid(file.of_file) or validated(file.merged)
    is_same = _is_renamed(run, learner, now.learner)
    if not (is_same or sources.has_moved("learner", learner, now.learner)):
        raise YatzyError(
            f"{run.folder} trains {learner}, not {now.learner}: resume with --out alone"
        )
    source = run.source()
    if not source or not (then := _if_valid(source | {"learner": now.learner})):
        return {}
    edits = {
        key: new
        for key, _, new in _differences(then.model_dump(), now.model_dump())
        if not _is_default(then, now, key)
    }
    if run.is_version_1:  # the stock configs have changed since, which is no edit of the user's
        written = file.written()
        edits = {key: new for key, new in edits.items() if _is_written(written, key)}
    return edits if is_same else edits | {"learner": now.learner}


def _if_valid(settings: dict[str, Any]) -> Config | None:
    """A file may be whole only with the command's changes."""
    try:
        return validated(settings)
    except YatzyError:
        return None


def _is_default(then: Any, now: Any, key: str) -> bool:
    """A default that follows `steps` or `init` is no edit, though a run began with another."""
    if isinstance(now, TournamentConfig):
        _, *parts = key.split(".")
        return len(parts) == 2 and _is_default(
            then.entrants[parts[0]], now.entrants[parts[0]], parts[1]
        )
    defaults = now.defaults_with_init() if now.init else {}
    is_set = key in then.model_fields_set | now.model_fields_set
    return not is_set or (key in defaults and getattr(now, key) == defaults[key])
