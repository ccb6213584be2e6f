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
) -> None:
    """Measure solo strength, and say where the points go."""
    from yatzy_agents.bots.limits import Limits
    from yatzy_agents.cli.playing import progress, workers_for
    from yatzy_agents.cli.terminal import output_aside, show
    from yatzy_agents.evaluation import deals, endgames, scores
    from yatzy_agents.evaluation.entries import entered
    from yatzy_agents.players.robots import Robot
    from yatzy_agents.reports import spreadsheets, tables
    from yatzy_env.errors import YatzyError

    if endgame is not None and (report or csv):
        raise YatzyError("--endgame gives one figure: leave out --report and --csv")
    games = (10_000 if endgame is None else 1000) if games is None else games
    options.check_outputs(report, csv)
    card = options.start_card_from(start_card)
    if endgame is not None:
        with progress(games, None, ()) as played, workers_for(workers, address, batch) as pool:
            given_away = endgames.evaluate_endgame(
                agent,
                endgame,
                games,
                seed,
                workers=pool,
                on_batch=lambda done: played(done.size, []),
                rules=rules,
                start_card=card,
                isolate=isolate,
                time_limit=time_limit,
                memory_limit=memory_limit,
            )
        show(given_away.to_dict(), as_json, tables.endgame)
        return
    deals.check_games(games, 2)
    with (
        output_aside(),
        entered([agent], seed, rules, Limits(time_limit, memory_limit), isolate, card) as lineup,
        progress(games, csv, spreadsheets.solo_columns(lineup.rules)) as played,
        workers_for(workers, address, batch) as pool,
    ):

        def on_batch(done: scores.SoloBatch) -> None:
            played(len(done.numbers), spreadsheets.solo_rows(agent, done))

        result = scores.run_evaluation(lineup, games, pool, on_batch)
    show(result.to_dict(), as_json, tables.evaluation)
    if report:
        from yatzy_agents.reports.pages import evaluation_report

        (player,) = lineup.agents
        evaluation_report(report, result, player.curve if isinstance(player, Robot) else [])
