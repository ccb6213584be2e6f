from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli import options


def evaluate(
    agent: Annotated[str, Argument(help=options.AGENT_HELP)],
    games: Annotated[int | None, Option(help="10000, or 1000 with --endgame.")] = None,
    seed: options.DrawnSeed = None,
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
    endgame: Annotated[
        int | None,
        Option(
            metavar="BOXES", help="Measure the chance of winning given away in the last rounds."
        ),
    ] = None,
    costliest: Annotated[int, Option(help="How many of the costliest decisions to list.")] = 5,
    save: options.Save = None,
    save_games: options.SaveGames = None,
) -> None:
    """Measure solo strength, and say where the points go."""
    from yatzy_agents.bots.limits import Limits
    from yatzy_agents.cli.playing import check_results, playing, show_and_report, workers_for
    from yatzy_agents.cli.terminal import output_aside
    from yatzy_agents.evaluation import deals, endgames, scores
    from yatzy_agents.evaluation.entries import entered
    from yatzy_agents.reports import spreadsheets

    games = (10_000 if endgame is None else 1000) if games is None else games
    check_results(report, csv, save, save_games)
    card = options.start_card_from(start_card)
    deals.check_games(games, 2 if endgame is None else 3)
    asked = scores.SoloOptions(
        games, costliest=costliest, recorded_games=(save_games or 10) if save else 0
    )
    with (
        output_aside(),
        entered([agent], seed, rules, Limits(time_limit, memory_limit), isolate, card) as lineup,
        playing(
            csv,
            spreadsheets.ENDGAME_COLUMNS if endgame else spreadsheets.solo_columns(lineup.rules),
            save,
        ) as keep,
        workers_for(workers, address, batch) as pool,
    ):

        def on_solo(done: scores.SoloBatch) -> None:
            keep(spreadsheets.solo_rows(agent, done), done.records)

        def on_endgames(done: endgames.EndgameBatch) -> None:
            keep(spreadsheets.endgame_rows(agent, done), done.records)

        result = (
            scores.run_evaluation(lineup, asked, pool, on_solo)
            if endgame is None
            else endgames.run_endgames(lineup, endgame, asked, pool, on_endgames)
        )
    show_and_report(result, as_json, report)
