from pathlib import Path
from typing import Annotated, Any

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
    workers: options.WorkerCount = None,
    address: options.Address = None,
    as_json: options.Json = False,
    rules: options.RulesOption = None,
) -> None:
    """Search settings and seeds on Ray for the best robot."""
    from yatzy_agents.cli.terminal import show, working
    from yatzy_agents.cluster import sweeps
    from yatzy_agents.extras import require
    from yatzy_agents.reports import tables

    require("cluster")
    with working() as bars:
        bars.add_task("searching", total=None)

        def tell(trial: dict[str, Any]) -> None:
            bars.console.print(
                f"trial {trial['name']} {trial['status']}: {trial['failure'] or trial['settings']}"
            )

        changes = options.changes_from(sets, rules=rules)
        result = sweeps.sweep(
            config, out, changes, resume=resume, workers=workers, address=address, on_trial=tell
        )
    show(result, as_json, tables.sweep)
