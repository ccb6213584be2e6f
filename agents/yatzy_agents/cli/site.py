from pathlib import Path
from typing import Annotated

from typer import Option

from yatzy_agents.cli.options import Json


def site(
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write the files.")],
    robot: Annotated[
        str, Option(metavar="AGENT", help="optimal, value, selfplay, robot, or a run of those.")
    ] = "robot",
    site: Annotated[
        Path | None,
        Option(metavar="FILE", help="Your name, colours, language and strength, in YAML."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write the practice table as static files, which need no server of ours.

    They work on any host, under any path, and offline after one visit. There are no rooms.
    """
    import shlex

    from yatzy_agents.cli.web_output import tell_of_files
    from yatzy_agents.practice.static_site import write_site

    trial = f"python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(out))}"
    tell_of_files(write_site(out, robot, site), as_json, "the table", f"Try it with: {trial}")
