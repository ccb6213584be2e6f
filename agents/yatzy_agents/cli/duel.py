from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli import options


def duel(
    first: Annotated[str, Argument(help=options.AGENT_HELP)],
    second: Annotated[str, Argument(help="Its opponent.")],
    games: Annotated[int | None, Option(help="2000, or at most 100000 with --sequential.")] = None,
    seed: options.DrawnSeed = None,
    sequential: Annotated[
        bool, Option("--sequential", help="Stop once the stronger is known.")
    ] = False,
    margin: Annotated[
        float, Option(help="The least distance from a share of 0.5 to detect.")
    ] = 0.005,
    error_rate: Annotated[float, Option(help="How often the sequential test may err.")] = 0.05,
    save: options.Save = None,
    save_games: options.SaveGames = None,
    report: options.Report = None,
    csv: options.Csv = None,
    workers: options.WorkerCount = None,
    address: options.Address = None,
    batch: options.Batch = None,
    as_json: options.Json = False,
    rules: options.RulesOption = None,
    start_card: options.StartCard = None,
    isolate: options.Isolate = True,
    time_limit: options.TimeLimit = None,
    memory_limit: options.MemoryLimit = None,
) -> None:
    """Measure FIRST's luck-free share of wins against SECOND."""
    from yatzy_agents.cli.playing import check_results, playing, show_and_report, workers_for
    from yatzy_agents.evaluation import duels
    from yatzy_agents.reports import spreadsheets
    from yatzy_agents.stats.sequential import SequentialTest

    test = SequentialTest(margin, error_rate) if sequential else None
    games = (100_000 if sequential else 2000) if games is None else games
    check_results(report, csv, save, save_games)
    with (
        playing(csv, spreadsheets.DUEL_COLUMNS, save) as keep,
        workers_for(workers, address, batch) as pool,
    ):
        recorded = (save_games or 10) if save else 0
        result = duels.duel(
            first,
            second,
            games,
            seed,
            test=test,
            recorded_games=recorded,
            workers=pool,
            rules=rules,
            start_card=options.start_card_from(start_card),
            on_batch=lambda done: keep(spreadsheets.duel_rows([first, second], done), done.records),
            isolate=isolate,
            time_limit=time_limit,
            memory_limit=memory_limit,
        )
    show_and_report(result, as_json, report)
