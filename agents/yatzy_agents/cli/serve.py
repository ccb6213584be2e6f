from pathlib import Path
from typing import Annotated

from typer import Option

from yatzy_agents.cli.options import RulesOption


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    host: Annotated[str, Option(help="0.0.0.0 opens it to other machines.")] = "127.0.0.1",
    data: Annotated[Path, Option(metavar="FOLDER", help="Where games are kept.")] = Path(
        "yatzy-data"
    ),
    robot: Annotated[
        str | None, Option(metavar="FILE", help="Instead of the shipped robot.")
    ] = None,
    workers: Annotated[int, Option(min=1, max=256, help="Processes.")] = 1,
    threads: Annotated[int, Option(min=1, max=256, help="Inference threads in each.")] = 1,
    origins: Annotated[
        list[str] | None, Option("--origin", help="A site whose pages may call the API.")
    ] = None,
    rate_limit: Annotated[
        int, Option(min=0, help="Requests a second from one address; 0 is off.")
    ] = 100,
    max_rooms: Annotated[
        int, Option(min=0, max=10**9, help="Private rooms open at once.")
    ] = 10_000,
    proxies: Annotated[
        str, Option(help="Addresses whose X-Forwarded-For is believed.")
    ] = "127.0.0.1",
    rules: RulesOption = None,
) -> None:
    """Serve the move API and the practice table."""
    from yatzy_agents.extras import require

    require("serve")
    from yatzy_agents.practice.running import run
    from yatzy_agents.practice.settings import Settings
    from yatzy_env import Rules

    stored = None if rules is None else Rules.named(rules).stored()
    allowed = [origin.rstrip("/") for origin in origins or []]
    run(
        Settings(str(data), robot, threads, allowed, rate_limit, max_rooms, stored),
        host,
        port,
        workers,
        proxies,
    )
