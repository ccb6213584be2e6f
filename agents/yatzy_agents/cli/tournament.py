from collections.abc import Iterator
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
        bool, Option("--fresh", help="Draw the journal a new seed, and play every duel anew.")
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
    save_games: Annotated[
        int | None, Option(min=1, help="How many records to save of each duel: 2.")
    ] = None,
) -> None:
    """Rate agents in Elo, with a cross table.

    A folder enters all its bots, with one second a move. Each bot from a file runs in its own
    process, and forfeits if it misbehaves. After a kill, the same command goes on.
    """
    import contextlib

    from yatzy_agents.cli.playing import check_results, playing, show_and_report, workers_for
    from yatzy_agents.cli.terminal import console, printable
    from yatzy_agents.evaluation import tournaments
    from yatzy_agents.evaluation.journals import journal_in_cache
    from yatzy_agents.players.folders import passed_over
    from yatzy_agents.reports import spreadsheets
    from yatzy_env.errors import AgentError, YatzyError

    def tell(text: str) -> None:
        console(stderr=True).print(printable(text), soft_wrap=True)

    @contextlib.contextmanager
    def telling_how_to_go_on() -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            tell(f"Stopped. To go on, give the same command{' without --fresh' * fresh}.")
            raise

    check_results(report, csv, save, save_games)
    if journal and journal.is_file():
        raise YatzyError(f"--journal takes a folder, and {journal} is a file: name another")
    options.check_outputs(journal and journal / "duel")
    if others := passed_over(agents):
        tell(f"Not entered, being no NAME.py or NAME/bot.py: {', '.join(map(str, others))}")
    in_cache = journal_in_cache(agents, games, seed, rules, start_card)
    with contextlib.nullcontext(journal) if journal else in_cache as folder:
        if folder and not (journal or logs):  # they outlast a journal in the cache
            logs = folder.with_name(f"{folder.name}-logs")
        with (
            telling_how_to_go_on(),
            playing(csv, spreadsheets.DUEL_COLUMNS, save) as keep,
            workers_for(workers, address, batch) as pool,
        ):

            def on_batch(names: list[str], done: Any) -> None:
                keep(spreadsheets.duel_rows(names, done), done.records)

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
                recorded_games=(save_games or 2) if save else 0,
            )
        if result.resumed:
            duels = f"{result.resumed} finished duel{'s' * (result.resumed > 1)}"
            tell(f"Went on from {duels}, whose agents play as they did.")
        if result.games_reused:
            new = sum(each.games for each in result.duels) - result.games_reused
            tell(f"Reused {result.games_reused:,} games, and played {new:,}.")
        if result.changed:
            why = "as an agent changed, or does not repeat its moves"
            tell(f"Finished duels that were played anew, {why}: {result.changed}.")
        for path in list(result.logs.values())[:1]:
            tell(f"What the bots printed is in {path.parent}.")
        show_and_report(result, as_json, report)
    if result.failures:
        raise AgentError("; ".join(result.failures.values()))
