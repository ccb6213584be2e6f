from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from yatzy_agents.cli.options import Json


def review(
    game_file: Annotated[Path, Argument(help="A record from play, duel or the practice table.")],
    every: Annotated[bool, Option("--all", help="List the good decisions too.")] = False,
    as_json: Json = False,
) -> None:
    """Grade a recorded game, and split its skill from its luck."""
    from yatzy_agents.cli.terminal import show
    from yatzy_agents.evaluation import reviews, tables

    show(reviews.review(game_file), as_json, lambda data: tables.review(data, every))
