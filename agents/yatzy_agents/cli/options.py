"""The options that several commands share."""

import itertools
import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

AGENT_HELP = (
    "A name such as heuristic or robot@190, a run folder, an .onnx file, FILE.py, FILE.py:Name, "
    'module:Name, or "cmd:PROGRAM".'
)

Json = Annotated[bool, Option("--json", help="Print one JSON document instead of tables.")]
DrawnSeed = Annotated[
    int | None,
    Option(help="Decides the dice. By default it is drawn for a user's bot, and else 0."),
]
RULES_HELP = (
    "forced-joker, free-joker, no-joker, no-bonus, scandinavian, yacht, or house rules in YAML."
)
RulesOption = Annotated[str | None, Option("--rules", metavar="NAME|FILE", help=RULES_HELP)]
Language = Annotated[
    str | None, Option("--lang", metavar="TAG", help="A hint's language: en, or fa for Persian.")
]
Against = Annotated[
    str | None,
    Option(
        metavar="ROBOT",
        help="Whom the chances of winning assume: a level, a strength such as 190, a robot, or "
        "points for no chances. A review's default is its record's.",
    ),
]
StartCard = Annotated[
    str | None,
    Option(
        metavar="CARD|FILE",
        help="Begin every game from these filled boxes, such as ones=3,yatzy=0, or a JSON file's.",
    ),
]
Sets = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a page with plots.")]
Csv = Annotated[Path | None, Option(metavar="FILE.csv", help="Write each game's result.")]
Save = Annotated[Path | None, Option(metavar="FOLDER", help="Save the first games' records.")]
SaveGames = Annotated[int | None, Option(min=1, help="How many records to save: 10.")]
WorkerCount = Annotated[
    int | None,
    Option("--workers", min=1, max=100_000, help="Play in this many processes at once."),
]
Address = Annotated[str | None, Option(help="Work on the Ray cluster at this address.")]
Isolate = Annotated[
    bool, Option(help="Run a user's Python bot in its own process, or to debug it, in this one.")
]
TimeLimit = Annotated[
    float | None,
    Option(metavar="SECONDS", help="For one move of a user's bot; a call gets it times its rows."),
]
MemoryLimit = Annotated[
    float | None, Option(metavar="MB", help="For all the processes of a user's bot together.")
]
Batch = Annotated[int | None, Option(help="Games at a time: 2048, or 128 for a user's bot.")]


def changes_from(sets: list[str] | None, **flags: Any) -> dict[str, Any]:
    """The settings that `--set` and some flags of their own override."""
    from yatzy_env.errors import YatzyError, shown
    from yatzy_env.files import parse_yaml

    changes = {}
    for text in sets or []:
        key, equals, value = text.partition("=")
        if not (key.strip() and equals):
            raise YatzyError(f"--set takes key=value, such as steps=1_000_000, not {shown(text)}")
        changes[key.strip()] = parse_yaml(value, f"the value of --set {key}")
    for key in ("rules", "start_card"):
        if flags.get(key) is not None and key in changes:
            raise YatzyError(
                f"--{key.replace('_', '-')} and --set both give '{key}': give them once"
            )
    return changes | {key: each for key, each in flags.items() if each is not None}


def typed_card(text: str, flag: str) -> Any:
    """A card typed as JSON, or as `ones=3, full house: 25`."""
    from yatzy_env.errors import YatzyError, shown
    from yatzy_env.files import parse_json, without_duplicates

    if text.lstrip().startswith("{"):
        return parse_json(text, flag)
    entry = r"[\s,،;]*([^=:,،;]+?)\s*[=:][ \t]*([^\s,،;]*)[\s,،;]*"
    if rest := text if len(text) > 2000 else re.sub(entry, "", text).strip():
        raise YatzyError(f"{flag} takes boxes like ones=3,yatzy=50, not {shown(rest)}")
    return without_duplicates(re.findall(entry, text))


def start_card_from(text: str | None) -> Any:
    """The card of --start-card: typed, or in a file of JSON or YAML."""
    from yatzy_env.files import parse_json, parse_yaml, read_text

    if text is None:
        return None
    if text.lower().endswith((".json", ".yaml", ".yml")):
        parse = parse_json if text.lower().endswith(".json") else parse_yaml
        return parse(read_text(Path(text), "start card", 64 * 1024), text)
    return typed_card(text, "--start-card")


def check_distinct(**paths: Path | None) -> None:
    """The keywords are the flags that name the paths."""
    from yatzy_env.errors import YatzyError

    given = [(flag, path) for flag, path in paths.items() if path]
    for (flag, path), (other, same) in itertools.combinations(given, 2):
        if path.resolve() == same.resolve():
            raise YatzyError(f"--{flag} and --{other} both name {path}: give each its own file")


def check_outputs(*paths: Path | None) -> None:
    from yatzy_env.files import check_writable

    for path in filter(None, paths):
        check_writable(path)
