import contextlib
import sys
from typing import Annotated, Any

from typer import Argument, Option

from yatzy_agents.cli import options


def evaluate(
    agent: Annotated[str, Argument(help=options.AGENT_HELP)],
    games: Annotated[int, Option(help="How many solo games.")] = 10_000,
    seed: options.Seed = 0,
    report: options.Report = None,
    csv: options.Csv = None,
    workers: options.WorkerCount = None,
    address: options.Address = None,
    batch: options.Batch = None,
    as_json: options.Json = False,
    rules: options.RulesOption = None,
    start_card: options.StartCard = None,
) -> None:
    """Measure solo strength, and say where the points go."""
    from yatzy_agents.cli.playing import progress, workers_for
    from yatzy_agents.cli.terminal import show
    from yatzy_agents.evaluation import scores
    from yatzy_agents.players.loading import line_up
    from yatzy_agents.players.robots import Robot
    from yatzy_agents.reports import spreadsheets, tables

    options.check_outputs(report, csv)
    with contextlib.redirect_stdout(sys.stderr):  # where a bot's prints go
        ((_, player),), played_by = line_up([agent], seed, rules)
    with (
        progress(games, csv, spreadsheets.solo_columns(played_by)) as played,
        workers_for(workers, address, batch) as pool,
    ):

        def on_batch(done: Any) -> None:
            played(len(done.numbers), spreadsheets.solo_rows(agent, done))

        result = scores.evaluate(
            (agent, player),
            games,
            seed,
            workers=pool,
            on_batch=on_batch,
            rules=played_by,
            start_card=options.start_card_from(start_card),
        )
    if report:
        from yatzy_agents.reports.pages import evaluation_report

        evaluation_report(report, result, player.curve if isinstance(player, Robot) else [])
    show(result.to_dict(), as_json, tables.evaluation)
