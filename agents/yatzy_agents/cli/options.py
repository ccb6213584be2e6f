"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

AGENT_HELP = "A name such as heuristic or robot, a run folder, an .onnx file, or module:attribute."

Json = Annotated[bool, Option("--json", help="Print one JSON document instead of tables.")]
Seed = Annotated[int, Option(help="Decides the dice.")]
RulesOption = Annotated[
    str | None,
    Option(
        "--rules",
        metavar="NAME|FILE",
        help="forced-joker, free-joker, no-joker, no-bonus, scandinavian, or house rules in YAML.",
    ),
]
Sets = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a page with plots.")]
Csv = Annotated[Path | None, Option(metavar="FILE.csv", help="Write each game's result.")]
WorkerCount = Annotated[
    int | None,
    Option("--workers", min=1, max=100_000, help="Spread the work over this many Ray workers."),
]
Address = Annotated[str | None, Option(help="Join the Ray cluster here, instead of starting one.")]
Batch = Annotated[int | None, Option(help="Games at a time: 2048, or 128 for a user's bot.")]


def changes_from(sets: list[str] | None, **flags: Any) -> dict[str, Any]:
    """The settings that `--set` and some flags of their own override."""
    from yatzy_agents.training.config_files import parse_sets
    from yatzy_env.errors import YatzyError

    changes = parse_sets(sets or [])
    if flags.get("rules") and "rules" in changes:
        raise YatzyError("the rules are given by --rules and by --set: give them once")
    return changes | {key: each for key, each in flags.items() if each is not None}


def check_outputs(*paths: Path | None) -> None:
    from yatzy_env.files import check_writable

    for path in filter(None, paths):
        check_writable(path)
