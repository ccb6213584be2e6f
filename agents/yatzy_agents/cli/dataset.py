from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli import options


def dataset(
    agent: Annotated[str, Argument(help=options.AGENT_HELP)],
    games: Annotated[int, Option(help="How many solo games.")] = 10_000,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE.npz", help="The file to write or replace; by default a new dataset.npz."
        ),
    ] = None,
    seed: options.DrawnSeed = None,
    as_json: options.Json = False,
    rules: options.RulesOption = None,
    start_card: options.StartCard = None,
) -> None:
    """Write an agent's games for imitation, with the solver's value of every action."""
    from yatzy_agents.cli.terminal import console, show, working
    from yatzy_agents.training import datasets

    with working():
        data = datasets.dataset(
            agent,
            out or "dataset.npz",
            games,
            seed,
            rules=rules,
            start_card=options.start_card_from(start_card),
            replace=out is not None,
        )
    show(data, as_json)
    console(stderr=as_json).print(
        f"Wrote {data['dataset']}: {data['decisions']:,} decisions of {agent}, seed {data['seed']}."
    )
