"""Writes a server's games as records, in JSON Lines."""

import functools
import json
from pathlib import Path

from yatzy_agents.coaching.archives import LINES
from yatzy_agents.evaluation.records import Step
from yatzy_agents.practice.game import Game
from yatzy_agents.practice.store.reading import stored_games
from yatzy_agents.progress import counting
from yatzy_env import Card
from yatzy_env.errors import YatzyError, argument
from yatzy_env.files import atomic, check_writable

#: Why a stored game is left out.
REASONS = ("unjoined", "unplayed", "damaged")
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, allow_nan=False).encode


def export_games(folder: Path, url: str | None, out: Path, replace: bool) -> dict[str, int]:
    """Counts the games that were `written`, those `left_out`, and those for each of `REASONS`."""
    if out.suffix.lower() not in LINES or (out.exists() and not out.is_file()):  # so no database
        raise YatzyError(
            f"{argument('out')} takes a file of JSON Lines, such as games.jsonl, and not {out}"
        )
    counts = dict.fromkeys(("written", *REASONS), 0)
    check_writable(out, replace)
    with (
        atomic(out, replace) as file,
        stored_games(folder, url) as states,
        counting("exporting") as count,
    ):
        for state in states:
            fate, line = _line_of(state)
            file.write(line)
            counts[fate] += 1
            count(1)
    return counts | {"left_out": sum(counts[reason] for reason in REASONS)}


def _line_of(state: str) -> tuple[str, bytes]:
    """The name of the count that a stored game falls under, and its line if it has one."""
    try:
        game = Game.from_json(state)
        if not (game.is_full and game.steps):
            return "unplayed" if game.is_full else "unjoined", b""
        return "written", f"{_record_text(game)}\n".encode()
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        return "damaged", b""


def _record_text(game: Game) -> str:
    """Steps are most of the text, and the same ones recur, so each is encoded only once."""
    record = game.record()
    cards = [Card.from_columns(columns, record.rules) for columns in game.cards]
    steps, record.steps = ",".join(map(_step_text, record.steps)), []
    # No name can match, since JSON escapes the quotes in one.
    return _encode(record.to_dict_with(cards)).replace('"steps":[]', f'"steps":[{steps}]', 1)


@functools.lru_cache(maxsize=2**15)
def _step_text(step: Step) -> str:
    return _encode(step.to_dict())
