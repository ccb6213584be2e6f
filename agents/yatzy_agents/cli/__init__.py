"""The `yatzy` command. Each command imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from yatzy_agents.cli.compare import compare
from yatzy_agents.cli.dataset import dataset
from yatzy_agents.cli.duel import duel
from yatzy_agents.cli.evaluate import evaluate
from yatzy_agents.cli.export import export
from yatzy_agents.cli.export_games import export_games
from yatzy_agents.cli.hint import hint
from yatzy_agents.cli.play import play
from yatzy_agents.cli.review import review
from yatzy_agents.cli.serve import copy_games, restore, serve
from yatzy_agents.cli.site import language, site
from yatzy_agents.cli.sweep import sweep
from yatzy_agents.cli.tournament import tournament
from yatzy_agents.cli.train import train

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(
    help="Train, judge and play Yatzy bots.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # importing rich would double the time of --help
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    train,
    export,
    evaluate,
    duel,
    tournament,
    hint,
    review,
    play,
    serve,
    site,
    language,
    restore,
    copy_games,
    export_games,
    sweep,
    compare,
    dataset,
):
    app.command()(command)


def _tell_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"yatzy-env {metadata.version('yatzy-env')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_tell_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Options before the command act through their callbacks."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the `yatzy` command with these arguments, by default those of this process."""
    if arguments is None:  # the process is ours, and nearly all its objects are libraries' own
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)  # or else its end would search them all for garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe may lack Persian letters
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ["YATZY_IN_COMMAND"] = "1"  # for `errors.for_caller`, which --help must not import
    try:
        app(arguments, prog_name="yatzy")
    except (ValueError, OSError, MemoryError) as error:
        from yatzy_env.errors import YatzyError

        is_a_bug = isinstance(error, ValueError) and not isinstance(error, YatzyError)
        if is_a_bug or os.environ.get("YATZY_TRACEBACK"):
            raise
        reason = (
            "out of memory: use smaller batches" if isinstance(error, MemoryError) else str(error)
        )
        shown = "".join(char if char >= " " else "?" for char in " ".join(reason.splitlines()))
        sys.exit(f"error: {shown}")  # a bot's own words must not drive the terminal
    finally:
        os.environ.pop("YATZY_IN_COMMAND", None)
