from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli.options import Json, Report, check_outputs


def compare(
    runs: Annotated[list[Path], Argument(help="Run folders, or folders that hold them.")],
    report: Report = None,
    as_json: Json = False,
    figure: Annotated[
        Path | None, Option(metavar="FILE.svg|pdf|png", help="Write the report's plots as files.")
    ] = None,
) -> None:
    """Group runs by config, with intervals across seeds and between groups."""
    from yatzy_agents.cli.terminal import console, show
    from yatzy_agents.reports import tables
    from yatzy_agents.sweeps import comparing
    from yatzy_agents.training import outputs
    from yatzy_env.errors import YatzyError

    if report:
        outputs.check_apart(report)
        if figure and report.resolve() == figure.resolve():
            raise YatzyError(f"--report and --figure both name {report}: give each its own file")
    check_outputs(report)
    if figure:
        from yatzy_agents.reports import figure_files, pages

        figure_files.check_figure(figure)
    data = comparing.compare(runs)
    if figure:
        for path, text in figure_files.write_figures(
            figure, pages.comparison_figures(data)
        ).items():
            console(stderr=True).print(f"Wrote {path}: {text}")
    if report:
        from yatzy_agents.reports.pages import comparison_report

        comparison_report(report, data)
    for folder, reason in data["left_out"].items():
        console(stderr=True).print(f"Left out {folder}: {reason}.")
    show(data, as_json, tables.comparison)
