from pathlib import Path
from typing import Annotated

from typer import Argument

from yatzy_agents.cli.options import Json, Report, check_outputs


def compare(
    runs: Annotated[list[Path], Argument(help="Run folders, or folders that hold them.")],
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Group runs by config, with intervals across training seeds."""
    from yatzy_agents.cli.terminal import console, show
    from yatzy_agents.reports import tables
    from yatzy_agents.training import comparing

    check_outputs(report)
    data = comparing.compare(runs)
    if report:
        from yatzy_agents.reports.pages import comparison_report

        comparison_report(report, data)
    for folder, reason in data["left_out"].items():
        console(stderr=True).print(f"Left out {folder}: {reason}.")
    show(data, as_json, tables.comparison)
