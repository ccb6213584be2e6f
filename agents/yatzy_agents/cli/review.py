from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli.options import Against, Json, RulesOption, check_distinct, check_outputs


def review(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Records, JSON Lines, or folders of them.")
    ],
    by: Annotated[
        str | None,
        Option(metavar="player|strength", help="Sum up for each player, or each robot's strength."),
    ] = None,
    every: Annotated[bool, Option("--all", help="List one game's good decisions too.")] = False,
    as_json: Json = False,
    rules: RulesOption = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write the summed figures as a page.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Write a line for each player or strength.")
    ] = None,
    against: Against = None,
    replay: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write one game as a page to step through.")
    ] = None,
) -> None:
    """Grade one recorded game, or sum up many for each player or each strength."""
    from yatzy_agents.cli.terminal import show, show_tables, working
    from yatzy_agents.coaching import archives, profiles, reviews
    from yatzy_agents.extras import require
    from yatzy_agents.reports import result_tables, spreadsheets
    from yatzy_env.errors import YatzyError

    is_one = len(paths) == 1 and not archives.holds_many(paths[0])
    check_distinct(report=report, csv=csv, replay=replay)
    for flag, out in (("report", report), ("csv", csv), ("replay", replay)):
        if (
            out
            and out.exists()
            and (out.suffix.lower() in (".json", *archives.LINES) or out in paths)
        ):
            raise YatzyError(f"--{flag} would replace the record {out}: write to another file")
    check_outputs(report, csv, replay)
    if is_one and not (report or csv) and by is None:
        one = reviews.review(paths[0], rules, against)
        if replay:
            from yatzy_agents.reports.pages import write_replay

            write_replay(replay, reviews.record_in(paths[0], rules), one)
        return show(one, True) if as_json else show_tables(result_tables.review(one, every))
    if every or against or replay:
        flag = "--all lists" if every else "--against judges" if against else "--replay shows"
        cure = "give one record" + ", and no report" * bool(report or csv)
        cure += ", and leave out --by" * (by is not None)
        raise YatzyError(f"{flag} the decisions of one game: {cure}")
    columns, rows_of = spreadsheets.PLAYER_COLUMNS, spreadsheets.player_rows
    if by == "strength":
        columns, rows_of = spreadsheets.STRENGTH_COLUMNS, spreadsheets.strength_rows
        if report:
            require("plots", "or leave out --report")
    with working():
        data = profiles.review_players(paths, rules, by="player" if by is None else by)
    with spreadsheets.spreadsheet(csv, columns, "utf-8-sig") as add_rows:
        add_rows(rows_of(data))
    if report:
        from yatzy_agents.reports import pages, replays

        only = replays.replay_of(reviews.record_in(paths[0], rules)) if is_one else None
        pages.write_report(report, data, only and only._replace(title="The game"))
    show(data, as_json)
