from pathlib import Path
from typing import Annotated

from typer import Option

from yatzy_agents.cli.options import Json

_LEFT_OUT = {"unjoined": "that nobody joined", "unplayed": "with no move", "damaged": "damaged"}


def export_games(
    data: Annotated[
        Path | None,
        Option(
            envvar="YATZY_SERVE_DATA",
            metavar="FOLDER",
            help="Where SQLite keeps the games; by default yatzy-data.",
        ),
    ] = None,
    database: Annotated[
        str | None,
        Option(envvar="YATZY_SERVE_DATABASE", metavar="URL", help="Read PostgreSQL instead."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE.jsonl", help="The file to write or replace; by default a new games.jsonl."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a server's games as records. It only reads, so the server can go on running."""
    import json

    from yatzy_agents.extras import require

    require("serve")
    from yatzy_agents.cli.terminal import working
    from yatzy_agents.practice.settings import Settings, check_variables
    from yatzy_agents.practice.store import exporting
    from yatzy_env.errors import YatzyError

    check_variables()
    if data and database is not None:
        raise YatzyError(
            "--data and --database (or their variables) both say where the games are: give one"
        )
    path = out or Path("games.jsonl")
    with working():
        counts = exporting.export_games(data or Path(Settings.data), database, path, bool(out))
    said = f"Wrote {counts['written']:,} game{'s' * (counts['written'] != 1)} to {path}"
    said += f", and left out {counts['left_out']:,}"
    if why := [f"{counts[key]:,} {text}" for key, text in _LEFT_OUT.items() if counts[key]]:
        said += f": {', '.join(why)}"
    print(json.dumps({"out": str(path)} | counts) if as_json else f"{said}.")
