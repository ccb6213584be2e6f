from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli.options import Json, Report, check_distinct, check_outputs


def compare(
    runs: Annotated[
        list[str],
        Argument(
            help="Run folders, folders that hold them, or agents. To name one, write LABEL=FOLDER."
        ),
    ],
    report: Report = None,
    as_json: Json = False,
    figure: Annotated[
        Path | None, Option(metavar="FILE.svg|pdf|png", help="Write the report's plots as files.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write a line for each config.")
    ] = None,
) -> None:
    """Group runs by config, with intervals across seeds and between groups."""
    from yatzy_agents.cli.terminal import console, show
    from yatzy_agents.extras import require
    from yatzy_agents.reports import figure_files, spreadsheets
    from yatzy_agents.training import comparing, outputs

    if report or figure:
        require("plots", "or leave out --report and --figure")
    for path in filter(None, (report, csv)):
        outputs.check_apart(path, runs)
    check_distinct(report=report, figure=figure, csv=csv)
    check_outputs(report, csv)
    if figure:
        figure_files.check_figure(figure)
    data = comparing.compare(runs)
    with spreadsheets.spreadsheet(csv, spreadsheets.COMPARISON_COLUMNS, "utf-8-sig") as add_rows:
        add_rows(spreadsheets.comparison_rows(data))
    if report or figure:
        from yatzy_agents.reports import pages
    if figure:
        for path, text in figure_files.write_figures(figure, pages.plots_of(data)).items():
            console(stderr=True).print(f"Wrote {path}: {text}")
    if report:
        pages.write_report(report, data)
    show(data, as_json)
