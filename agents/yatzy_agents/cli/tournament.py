from typing import Annotated, Any

from typer import Argument, Option

from yatzy_agents.cli import options


def tournament(
    agents: Annotated[list[str], Argument(help=options.AGENT_HELP)],
    games: Annotated[int, Option(help="Between every two agents.")] = 1000,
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
    """Rate agents in Elo, with a cross table."""
    import math

    from yatzy_agents.cli.playing import progress, workers_for
    from yatzy_agents.cli.terminal import show
    from yatzy_agents.evaluation import tournaments
    from yatzy_agents.reports import spreadsheets, tables
    from yatzy_env.errors import AgentError

    options.check_outputs(report, csv)
    with (
        progress(games * math.comb(len(agents), 2), csv, spreadsheets.DUEL_COLUMNS) as played,
        workers_for(workers, address, batch) as pool,
    ):

        def on_batch(names: list[str], done: Any) -> None:
            played(2 * len(done.numbers), spreadsheets.duel_rows(names, done))

        data = tournaments.tournament(
            agents,
            games,
            seed,
            workers=pool,
            on_batch=on_batch,
            rules=rules,
            start_card=options.start_card_from(start_card),
        ).to_dict()
    if report:
        from yatzy_agents.reports.pages import tournament_report

        tournament_report(report, data)
    show(data, as_json, tables.tournament)
    if data["failures"]:
        raise AgentError("; ".join(data["failures"].values()))
