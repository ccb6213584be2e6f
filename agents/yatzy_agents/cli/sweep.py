from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli import options


def sweep(
    config: Annotated[
        str | None, Argument(help="A config with a `sweep` section, such as sweep.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The sweep's folder; by default a new one in runs/.")
    ] = None,
    sets: options.Sets = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the sweep in --out.")] = False,
    workers: Annotated[
        int | None,
        Option(min=1, max=100_000, help="Runs at once; by default one a core."),
    ] = None,
    address: options.Address = None,
    as_json: options.Json = False,
    rules: options.RulesOption = None,
    export: Annotated[bool, Option(help="Write the best trial's robot.")] = True,
) -> None:
    """Train a grid of settings and seeds, or search them on Ray."""
    from yatzy_agents.cli.terminal import show
    from yatzy_agents.cli.training import tell_of_gain, training
    from yatzy_agents.cluster import sweeps

    changes = options.changes_from(sets, rules=rules)
    with training("sweep" + " --no-export" * (not export)) as listener:
        result = sweeps.sweep(
            config,
            out,
            changes,
            resume=resume,
            workers=workers,
            address=address,
            export=export,
            listener=listener,
        )
    show(result, as_json)
    tell_of_gain(result, as_json)
