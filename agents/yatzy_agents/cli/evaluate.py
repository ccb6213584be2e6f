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
    isolate: options.Isolate = False,
    time_limit: options.TimeLimit = None,
    memory_limit: options.MemoryLimit = None,
) -> None:
    """Measure solo strength, and say where the points go."""
    from yatzy_agents.cli.playing import progress, workers_for
    from yatzy_agents.cli.terminal import output_aside, show
    from yatzy_agents.evaluation import scores
    from yatzy_agents.evaluation.entries import entered
    from yatzy_agents.players.processes import Limits
    from yatzy_agents.players.reseeding import Reseeded
    from yatzy_agents.reports import spreadsheets, tables

    options.check_outputs(report, csv)
    card, limits = options.start_card_from(start_card), Limits(time_limit, memory_limit)
    with (
        output_aside(),
        entered([agent], seed, rules, limits, isolate) as ((player,), played_by),
        progress(games, csv, spreadsheets.solo_columns(played_by)) as played,
        workers_for(workers, address, batch) as pool,
    ):

        def on_batch(done: Any) -> None:
            played(len(done.numbers), spreadsheets.solo_rows(agent, done))

        result = scores.evaluate(
            player, games, seed, workers=pool, on_batch=on_batch, rules=played_by, start_card=card
        )
    if report:
        from yatzy_agents.reports.pages import evaluation_report

        robot = player[1].agent if isinstance(player[1], Reseeded) else None
        evaluation_report(report, result, getattr(robot, "curve", []))
    show(result.to_dict(), as_json, tables.evaluation)
