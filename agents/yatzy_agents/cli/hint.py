from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from yatzy_agents.cli.options import Against, Json, Language, RulesOption, typed_card

_MAX_POSITION_BYTES = 64 * 1024


def hint(
    position_file: Annotated[
        Path | None, Argument(help="A position in JSON; - is standard input.")
    ] = None,
    dice: Annotated[str | None, Option(help="Such as 11666.")] = None,
    rolls_left: Annotated[str | None, Option(help="2 (the default), 1 or 0.")] = None,
    card: Annotated[str | None, Option(help="The filled boxes, such as ones=3,yatzy=50.")] = None,
    opponent: Annotated[str | None, Option(help="The opponent's filled boxes.")] = None,
    as_json: Json = False,
    rules: RulesOption = None,
    against: Against = None,
    language: Language = None,
) -> None:
    """Rank every legal move, and say which to play and why. Flags override the file."""
    from yatzy_agents.cli.terminal import show
    from yatzy_agents.coaching import hints
    from yatzy_env import Position, YatzyError
    from yatzy_env.files import read_json

    if position_file is None and dice is None:
        raise YatzyError("give a position file, or dice such as --dice 11666")
    position: dict[str, Any] = {"rolls_left": 2}
    if position_file:
        data = read_json(position_file, "position file", _MAX_POSITION_BYTES)
        position = Position.from_dict(data, rules).to_dict()
    flags = {"dice": dice, "rolls_left": rolls_left, "card": card, "opponent": opponent}
    for key, text in flags.items():
        if text is not None:
            position[key] = typed_card(text, f"--{key}") if key in ("card", "opponent") else text
    show(hints.hint(position, rules, against, [language] if language else []), as_json)
