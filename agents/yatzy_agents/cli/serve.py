from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from yatzy_agents.cli.options import RULES_HELP, Json


def _option(flag: str, about: str, **more: Any) -> Any:
    """Every flag is also a variable."""
    variable = "YATZY_SERVE_" + flag.upper().replace("-", "_")
    return Option(f"--{flag}", envvar=variable, help=about, **more)


_DATA = Path("yatzy-data")
Data = Annotated[Path, _option("data", "Where SQLite keeps the games.", metavar="FOLDER")]
_DATABASE = "postgresql://USER:PASSWORD@HOST/NAME"


def serve(
    port: Annotated[int, _option("port", "0 picks a free one.", min=0, max=65535)] = 8000,
    host: Annotated[str, _option("host", "0.0.0.0 opens it to other machines.")] = "127.0.0.1",
    data: Data = _DATA,
    robot: Annotated[
        str | None,
        _option("robot", "The shipped robot, or under other rules optimal.", metavar="FILE"),
    ] = None,
    workers: Annotated[int, _option("workers", "Processes.", min=1, max=256)] = 1,
    threads: Annotated[int, _option("threads", "Inference threads in each.", min=1, max=256)] = 1,
    origins: Annotated[
        list[str] | None, _option("origin", "A site whose pages may call the API.", metavar="URL")
    ] = None,
    rate_limit: Annotated[
        int, _option("rate-limit", "Requests a second from one address; 0 is off.", min=0)
    ] = 100,
    max_rooms: Annotated[
        int, _option("max-rooms", "Private rooms open at once.", min=0, max=10**9)
    ] = 10_000,
    proxies: Annotated[
        str, _option("proxies", "Addresses whose X-Forwarded-For is believed.")
    ] = "127.0.0.1,::1",
    rules: Annotated[str | None, _option("rules", RULES_HELP, metavar="NAME|FILE")] = None,
    database: Annotated[
        str | None, _option("database", f"Keep the games in {_DATABASE}.", metavar="URL")
    ] = None,
    api_key: Annotated[
        str | None, _option("api-key", "The robot's routes and /metrics then need it.")
    ] = None,
    api_only: Annotated[bool, _option("api-only", "Serve no table, and keep no games.")] = False,
    delete_after: Annotated[
        float | None,
        _option("delete-after", "Delete games with no move for so long.", metavar="DAYS"),
    ] = None,
    max_unplayed: Annotated[
        int, _option("max-unplayed", "Games kept in which nobody has moved.")
    ] = 100_000,
    away_after: Annotated[
        float,
        _option("away-after", "A friend may end a game left for so long.", metavar="SECONDS"),
    ] = 120,
    site: Annotated[
        str | None,
        _option("site", "The table's name, looks and languages, in YAML.", metavar="FILE"),
    ] = None,
    quiet: Annotated[bool, _option("quiet", "Log only what goes wrong.")] = False,
) -> None:
    """Serve the move API and the practice table."""
    from yatzy_agents.extras import require

    require("serve")
    from yatzy_agents.practice.running import run
    from yatzy_agents.practice.settings import Settings, check_variables
    from yatzy_env import Rules

    check_variables()
    settings = Settings(
        data=str(data),
        robot=robot,
        threads=threads,
        origins=origins or [],
        rate_limit=rate_limit,
        max_rooms=max_rooms,
        rules=None if rules is None else Rules.named(rules).stored(),
        database=database,
        api_key=api_key,
        api_only=api_only,
        delete_after=delete_after,
        max_unplayed=max_unplayed,
        away_after=away_after,
        site=site,
        quiet=quiet,
    )
    run(settings, host, port, workers, proxies)


def restore(
    backup: Annotated[Path, Argument(help="A backup of yatzy.sqlite3.")], data: Data = _DATA
) -> None:
    """Put a backup in place of a stopped server's SQLite database, and keep the old one."""
    from yatzy_agents.extras import require

    require("serve")
    from yatzy_agents.practice.store import copying

    games, kept = copying.restore(backup, data)
    print(f"Restored {games:,} game{'s' * (games != 1)} in {data}.")
    if kept:
        print(f"The database that was there is kept in {kept}.")


def copy_games(
    database: Annotated[str, _option("database", _DATABASE, metavar="URL")],
    data: Data = _DATA,
    as_json: Json = False,
) -> None:
    """Copy a server's games from SQLite to PostgreSQL. It is safe to repeat."""
    import json

    from yatzy_agents.extras import require

    require("serve")
    from yatzy_agents.practice.store import copying

    counts = copying.copy_games(data, database)
    said = "Copied {copied:,} games; {already_there:,} were there already.".format(**counts)
    if counts["diverged"]:
        said += (
            f" {counts['diverged']:,} went different ways on the two servers: "
            "each database keeps its own version."
        )
    print(json.dumps(counts) if as_json else said)
