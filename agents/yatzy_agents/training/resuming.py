"""What a resume may change, and what it refuses by name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from yatzy_agents.bots.user_code import parts_of
from yatzy_agents.learners.settings import CODE, Config
from yatzy_agents.training import sources
from yatzy_agents.training.config import for_its_start, validated, without_shared
from yatzy_agents.training.config_files import DEFAULT, Settings, merged
from yatzy_agents.training.migrations import is_renamed
from yatzy_agents.training.runs import Run, as_json
from yatzy_env.errors import YatzyError, shown

#: These say where a run goes on, and how it is watched and measured. `steps` may also grow.
SAFE = ("checkpoint_seconds", "device", "threads", "evaluations", "eval_games", "final_games")


def _flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    """With a dotted key for each setting of an entrant."""
    flat = dict(settings)
    for name, own in flat.pop("entrants").items() if "entrants" in flat else ():
        flat |= {f"entrants.{name}.{key}": each for key, each in dict(own).items()}
    return flat


def _differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[tuple[str, Any, Any]]:
    """The key and both values of each setting that differs."""
    if before.get("entrants", {}).keys() == after.get("entrants", {}).keys():
        before, after = _flat(before), _flat(after)
    pairs = ((key, before.get(key), after.get(key)) for key in {**before, **after})
    return [(key, old, new) for key, old, new in pairs if old != new]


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
    changed = _differences(_defaults(config) | dict(began), config.model_dump())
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
    if known := run.exists and run.read().get("config"):
        return known
    if run.last.exists():  # the first release kept them only there
        from yatzy_agents.training import checkpoints

        return checkpoints.load(run.last, "learner")["config"]
    return run.config().model_dump()


def resumed_config(run: Run, file: Settings) -> Config:
    """The run's own config.yaml, with what the command and any config that it names change."""
    settings = without_shared(run.settings(), began_with(run))
    learner, edits = (
        settings["learner"],
        _edits(run, file) if file.of_file and file.is_named else {},
    )
    settings = merged(*sources.with_names([settings, edits | file.changes], file.given))
    named = file.merged.get("learner", "ppo") if file.is_named else settings["learner"]
    if run.is_version_1 and is_renamed(learner, named):
        settings["learner"] = learner
    elif not (str(named).lower() == learner or sources.has_moved("learner", learner, named)):
        raise YatzyError(
            f"{run.folder} began with another 'learner', {learner}: resume with --out alone"
        )
    for key in CODE[:-1]:
        if ".py:" in (name := str(settings.get(key))) and not Path(parts_of(name)[0]).exists():
            raise YatzyError(
                f"{run.folder} needs its {key} {name}, which is gone: put it back, or say where it "
                f"is now with --set {key}=FOLDER/{Path(name).name}"
            )
    return validated(settings)


def _edits(run: Run, file: Settings) -> dict[str, Any]:
    """The command may repeat the first one, or leave parts of it out. So of a config file, only
    what was edited since the run began counts, and none of what `--set` overrode then."""
    then, now = (for_its_start(x or {}) for x in (run.source(), as_json(file.of_file)))
    edits = {key: DEFAULT if new is None else new for key, _, new in _differences(then, now)}
    # Since version 1 the stock configs have changed, which is no edit of the user's.
    written = _flat(for_its_start(file.written)) if run.is_version_1 else edits
    return {key: edits[key] for key in edits.keys() & written} if then else {}
