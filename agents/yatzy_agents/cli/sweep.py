from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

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
    import importlib.util
    import shlex

    from yatzy_agents.cli.terminal import show, working
    from yatzy_agents.cli.training_progress import SweepProgress, program, tell_of_gain
    from yatzy_agents.cluster import sweeps
    from yatzy_agents.reports import run_tables

    if importlib.util.find_spec("torch"):  # without it, the sweep says which extra it needs
        from yatzy_agents.training.torch_setup import keep_freed_memory

        keep_freed_memory()
    with working() as bars:
        task = bars.add_task("trials ended: 0", total=None)

        def tell(trial: dict[str, Any]) -> None:
            bars.advance(task)
            bars.update(task, description=f"trials ended: {bars.tasks[0].completed:.0f}")
            outcome = (
                trial["failure"] or f"{run_tables.settings_of(trial)}, score {trial['mean']:.4g}"
            )
            bars.console.print(f"trial {trial['name']} {trial['status']}: {outcome}")

        changes = options.changes_from(sets, rules=rules)
        try:
            result = sweeps.sweep(
                config,
                out,
                changes,
                resume=resume,
                workers=workers,
                address=address,
                on_trial=tell,
                export=export,
                listener=SweepProgress(bars),
            )
        except (KeyboardInterrupt, SystemExit) as stop:
            folder = shlex.quote(str(out)) if out else "runs/ITS-FOLDER"
            bars.console.print(f"Stopped. Go on with: {program()} sweep --resume --out {folder}")
            raise Exit(getattr(stop, "code", 130)) from None
    show(result, as_json, run_tables.sweep)
    tell_of_gain(result, as_json)
