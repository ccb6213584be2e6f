"""One config on several seeds: a folder with a run for each, in `seed-0`, `seed-1` and so on."""

import re
from typing import Any

from yatzy_agents.learners.settings import Config, LearnerConfig
from yatzy_agents.training.config import validated
from yatzy_agents.training.config_files import Settings
from yatzy_agents.training.resuming import began_with, check_changes, check_objects, resumed_config
from yatzy_agents.training.runs import Run
from yatzy_env.errors import YatzyError, shown

MOST_SEEDS = 100


def run_of(parent: Run, seed: int) -> Run:
    return Run(parent.folder / f"seed-{seed}")


def begun_in(parent: Run | None) -> list[int]:
    """A tournament's entrant may have such a name too, so a run has no seeds."""
    folders = parent.folder.glob("seed-*") if parent and not parent.exists else ()
    numbered = (each for each in folders if re.fullmatch("seed-(0|[1-9][0-9]*)", each.name))
    return sorted(int(each.name[5:]) for each in numbered if Run(each).is_begun)


def asked_for(file: Settings, parent: Run | None, resume: bool) -> list[Any] | None:
    """None for one run alone. A resume that names no seeds goes on with all that are there."""
    if isinstance(seeds := file.merged.get("seed"), list | range):
        if not 1 <= len(seeds) <= MOST_SEEDS:
            raise YatzyError(f"'seed' takes 1 to {MOST_SEEDS} seeds, not {len(seeds)}")
        return list(seeds)
    if resume and (begun := begun_in(parent)):
        return [seeds] if "seed" in file.changes else begun
    return None


def with_seed(file: Settings, seed: Any) -> Settings:
    return file._replace(changes=file.changes | {"seed": seed})


def configs_of(file: Settings, parent: Run | None, seeds: list[Any]) -> list[LearnerConfig]:
    """As if all were new. A seed that joins others gets their config, and no stock one anew."""
    if parent and (begun := begun_in(parent)):
        run = run_of(parent, begun[0])
        first: Config = resumed_config(run, with_seed(file, begun[0]))
        for each in filter(lambda run: run.exists, (run_of(parent, seed) for seed in begun)):
            check_objects(each, first, is_of_seeds=True)
        if run.exists:
            check_changes(run, began_with(run), first)
    else:
        first = validated(with_seed(file, seeds[0]).merged)
    if not isinstance(first, LearnerConfig):
        raise YatzyError("several seeds train one learner: name a config such as ppo")
    configs: list[Any] = [validated(first.with_objects() | {"seed": seed}) for seed in seeds]
    if len({each.seed for each in configs}) < len(seeds):
        raise YatzyError(f"'seed' repeats a seed in {shown(seeds)}: give each once")
    return configs
