from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from yatzy_agents.cli import options


def tournament(
    agents: Annotated[list[str], Argument(help=f"{options.AGENT_HELP} Or a folder of bots.")],
    games: Annotated[int, Option(help="Between every two agents.")] = 1000,
    seed: options.DrawnSeed = None,
    report: options.Report = None,
    csv: options.Csv = None,
    workers: options.WorkerCount = None,
    address: options.Address = None,
    batch: options.Batch = None,
    as_json: options.Json = False,
    rules: options.RulesOption = None,
    start_card: options.StartCard = None,
    time_limit: options.TimeLimit = None,
    memory_limit: options.MemoryLimit = None,
    journal: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the finished duels here, for good.")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Play all this tournament's duels anew, on a new drawn seed.")
    ] = False,
    gauntlet: Annotated[
        str | None, Option(metavar="NAME", help="Play only this agent's duels.")
    ] = None,
    anchor: Annotated[str | None, Option(metavar="NAME", help="Fix this agent's Elo at 0.")] = None,
    logs: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="For each bot's standard error; by default in the journal."),
    ] = None,
    save: options.Save = None,
    save_games: Annotated[int, Option(min=1, help="How many records to save of each duel.")] = 2,
) -> None:
    """Rate agents in Elo, with a cross table.

    A folder enters all its bots, with one second a move. Each bot from a file runs in its own
    process, and forfeits if it misbehaves. After a kill, the same command goes on.
    """
    import contextlib
    import math

    from yatzy_agents.cli.playing import check_results, progress, workers_for
    from yatzy_agents.cli.terminal import console, printable, show
    from yatzy_agents.evaluation import tournaments
    from yatzy_agents.evaluation.journals import journal_in_cache
    from yatzy_agents.players.folders import passed_over, with_classes
    from yatzy_agents.reports import spreadsheets, tables
    from yatzy_env.errors import AgentError

    def tell(text: str) -> None:
        console(stderr=True).print(printable(text), soft_wrap=True)

    check_results(report, csv, save)
    options.check_outputs(journal and journal / "duel")
    if others := passed_over(agents):
        tell(f"Not entered, being no NAME.py or NAME/bot.py: {', '.join(map(str, others))}")
    count = len(with_classes(agents))
    total = (games + games % 2) * (count - 1 if gauntlet else math.comb(count, 2))
    in_cache = journal_in_cache(agents, games, seed, rules, start_card)
    with contextlib.nullcontext(journal) if journal else in_cache as folder:
        if folder and not (journal or logs):  # they outlast a journal in the cache
            logs = folder.with_name(f"{folder.name}-logs")
        with (
            progress(total, csv, spreadsheets.DUEL_COLUMNS, save) as played,
            workers_for(workers, address, batch) as pool,
        ):

            def on_batch(names: list[str], done: Any) -> None:
                played(2 * len(done.numbers), spreadsheets.duel_rows(names, done), done.records)

            result = tournaments.tournament(
                agents,
                games,
                seed,
                workers=pool,
                on_batch=on_batch,
                rules=rules,
                start_card=options.start_card_from(start_card),
                time_limit=time_limit,
                memory_limit=memory_limit,
                journal=folder,
                fresh=fresh,
                gauntlet=gauntlet,
                anchor=anchor,
                logs=logs,
                recorded_games=save_games if save else 0,
            )
        if result.resumed:
            tell(f"Went on from {result.resumed} finished duels, whose agents play as they did.")
        if result.changed:
            tell(f"Played {result.changed} finished duels anew, since an agent plays otherwise.")
        for path in list(result.logs.values())[:1]:
            tell(f"What the bots printed is in {path.parent}.")
        data = result.to_dict()
        timed = data | {"seconds_per_move": result.seconds_per_move()}
        show(data, as_json, lambda _: tables.tournament(timed))
        if report:
            from yatzy_agents.reports.pages import tournament_report

            tournament_report(report, timed, result.costliest_game)
    if data["failures"]:
        raise AgentError("; ".join(data["failures"].values()))
