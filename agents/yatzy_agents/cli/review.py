from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli.options import Json, RulesOption


def review(
    game_file: Annotated[Path, Argument(help="A record from play, duel or the practice table.")],
    every: Annotated[bool, Option("--all", help="List the good decisions too.")] = False,
    as_json: Json = False,
    rules: RulesOption = None,
) -> None:
    """Grade a recorded game, and split its skill from its luck."""
    from yatzy_agents.cli.terminal import show
    from yatzy_agents.evaluation import reviews
    from yatzy_agents.reports import tables

    show(reviews.review(game_file, rules), as_json, lambda data: tables.review(data, every))
