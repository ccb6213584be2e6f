from pathlib import Path
from typing import Annotated

from typer import Option

from yatzy_agents.cli.options import Json, RulesOption

_NOTES = {
    "missing": "Missing, so in English",
    "unused": "Unknown, so unused",
    "incomplete": "Lacking a blank or a leading space",
}


def site(
    out: Annotated[Path, Option(metavar="FOLDER", help="Where to write the files.")],
    robot: Annotated[
        str | None,
        Option(
            metavar="AGENT",
            help="optimal, value, selfplay, robot, or a run of those. By default it is robot, or "
            "under other rules optimal.",
        ),
    ] = None,
    site: Annotated[
        Path | None, Option(metavar="FILE", help="Your name, looks and languages, in YAML.")
    ] = None,
    rules: RulesOption = None,
    as_json: Json = False,
) -> None:
    """Write the practice table as static files, which need no server of ours.

    They work on any host, under any path, and offline after one visit. There are no rooms.
    """
    import shlex
    import textwrap

    from yatzy_agents.cli.terminal import printable
    from yatzy_agents.cli.web_output import tell_of_files
    from yatzy_agents.practice.static_site import write_site

    made = write_site(out, robot, site, rules)
    notes = []
    if made["earlier_rules"]:
        notes.append(
            f"Players' games under {'; '.join(made['earlier_rules'])} can still be played."
        )
    for tag, found in made["language_notes"].items():
        for kind, keys in found.items():
            line = f"{_NOTES[kind]} ({len(keys)} in {tag}): {printable(', '.join(keys))}"
            notes.append(textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False))
    trial = f"python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(out))}"
    tell_of_files(made, as_json, "the table", "\n".join([*notes, f"Try it with: {trial}"]))


def language(
    out: Annotated[Path, Option(metavar="FILE.json", help="A new file.")],
    source: Annotated[str, Option("--from", metavar="TAG", help="A shipped language.")] = "en",
) -> None:
    """Write a shipped language's file, for you to translate and name in a site file."""
    from yatzy_agents.languages import FOLDER, language_of
    from yatzy_env.errors import YatzyError
    from yatzy_env.files import atomic

    shipped = language_of(source, "--from")
    if out.exists():
        raise YatzyError(f"{out} exists, and would be lost: name a new file")
    with atomic(out) as file:
        file.write((FOLDER / f"{shipped.tag}.json").read_bytes())
    print(f"Wrote {out}. Change its name and sentences, and add it to a site file's languages.")
