"""What a resume may change, and what it refuses by name."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from yatzy_agents.bots.user_code import parts_of
from yatzy_agents.learners.settings import CODE, Config
from yatzy_agents.training import sources
from yatzy_agents.training.config import for_its_start, validated, without_shared
from yatzy_agents.training.config_files import DEFAULT, Settings, as_change, merged
from yatzy_agents.training.runs import Run, as_json, release
from yatzy_env.errors import YatzyError, argument, shown

#: These say where a run goes on, and how it is watched and measured. `steps` may also grow.
SAFE = ("checkpoint_seconds", "device", "threads", "evaluations", "eval_games", "final_games")


def _differences(before: Any, after: Any, prefix: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The dotted key and both values of each setting that differs, also within entrants."""
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        is_section = key == "entrants" or prefix == "entrants."
        if is_section and isinstance(old, dict) and isinstance(new, dict):
            yield from _differences(old, new, f"{prefix}{key}.")
        elif old != new:
            yield f"{prefix}{key}", old, new


def check_changes(run: Run, began: Mapping[str, Any], config: Config) -> list[str]:
    """The keys in which `config` differs from how a run began, if they are all safe."""
    fields = type(config).model_fields.items()  # a setting that was added since had its default
    added = {
        key: field.get_default(call_default_factory=True, validated_data=dict(config))
        for key, field in fields
        if key not in began
    }
    changed = list(_differences(as_json(added) | dict(began), config.model_dump()))
    for key, old, new in changed:
        last = key.rpartition(".")[2]
        is_longer = last == "steps" and new > old
        if not (last in SAFE or is_longer or sources.has_moved(last, old, new)):
            raise YatzyError(
                f"{run.folder} began with another '{key}', {shown(old, 200)}, not "
                f"{shown(new, 200)}: undo that, or train in a new folder. A resume may raise "
                f"steps, and change {', '.join(SAFE)}"
            )
    return [key for key, *_ in changed]


def check_repeated(run: Run, file: Settings) -> None:
    """A finished run's result must not pass for that of a config which leaves a setting out."""
    index, asked = run.read(), file.merged
    for key in index.get("chosen", ()) if file.is_named else ():
        if key in index["config"] and key not in (*SAFE, "steps", *asked):
            raise YatzyError(
                f"{run.folder} has finished with '{key}' {shown(index['config'][key])}, which you "
                f"now leave out: train in a new folder, or resume with {argument('out')} alone"
            )


def check_objects(run: Run, config: Config, is_of_seeds: bool = False) -> None:
    """With no step left to take, an edited object would get the result of the earlier one. Among
    seeds, it would make runs that cannot be compared."""
    for name, entrant in getattr(config, "entrants", {}).items():
        check_objects(Run(run.folder / name), entrant)
    code = getattr(config, "users_code", {})
    if not (run.last.exists() and any(each.given is not None for each in code.values())):
        return
    from yatzy_agents.training import checkpoints, user_state

    checkpoint = checkpoints.load(run.last, "learner")
    if is_of_seeds or checkpoint["learner"]["steps"] >= dict(config)["steps"]:
        for key in user_state.edited_objects(code, checkpoint):
            raise YatzyError(
                f"{run.folder} has trained with an earlier version of your {key}: train this one "
                f"with another {argument('out')}"
            )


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
    if run.is_version_1 and (learner, named) == ("sb3-ppo", "ppo"):  # as it was called then
        settings["learner"] = learner
    elif not (str(named).lower() == learner or sources.has_moved("learner", learner, named)):
        raise YatzyError(
            f"{run.folder} began with another 'learner', {learner}: "
            f"train in a new folder, or resume with {argument('out')} alone"
        )
    for key in CODE[:-1]:
        if ".py:" in (name := str(settings.get(key))) and not Path(parts_of(name)[0]).exists():
            raise YatzyError(
                f"{run.folder} needs its {key} {name}, which is gone: put it back, or say where it "
                f"is now with {as_change(key, f'FOLDER/{Path(name).name}')}"
            )
    return validated(settings)


def _edits(run: Run, file: Settings) -> dict[str, Any]:
    """The command may repeat the first one, or leave parts of it out. So of a config file, only
    what was edited since the run began counts, and none of what `--set` overrode then."""
    source = run.exists and run.read().get("source")
    if run.is_version_1 or not source:
        return {}
    edits = _differences(for_its_start(source), for_its_start(as_json(file.of_file)))
    if run.read()["packages"]["yatzy-env"] != release():  # the stock configs were others then
        own = for_its_start(file.own)
        blank: Any = {"entrants": {name: {} for name in own.get("entrants", ())}}
        keys = {key for key, *_ in _differences(blank, own)}
        edits = (each for each in edits if each[0] in keys)
    return {key: DEFAULT if new is None else new for key, _, new in edits}
