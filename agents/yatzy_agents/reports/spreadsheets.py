"""Per-game results as CSV, written as the games are played."""

import contextlib
import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from yatzy_agents.evaluation.duels import DuelBatch
from yatzy_agents.evaluation.scores import SoloBatch
from yatzy_env.files import atomic
from yatzy_env.rules import DEFAULT, Rules


def solo_columns(rules: Rules) -> tuple[str, ...]:
    return ("agent", "game", "total", "adjusted_total", *rules.boxes, "yatzy_bonuses")


SOLO_COLUMNS = solo_columns(DEFAULT)
DUEL_COLUMNS = (
    "agent",
    "opponent",
    "game",
    "seat",
    "total",
    "opponent_total",
    "result",
    "adjusted_result",
)
Rows = Iterable[Sequence[Any]]


def as_text(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    is_formula = name[:1] in "\t\r\n" or name.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{name}" if is_formula else name


def solo_rows(name: str, batch: SoloBatch) -> Rows:
    for number, card, adjusted in zip(batch.numbers, batch.cards, batch.adjusted, strict=True):
        yield (
            as_text(name),
            number,
            card["total"],
            f"{adjusted:.6f}",
            *card["points"],
            card["bonuses"],
        )


def duel_rows(names: Sequence[str], batch: DuelBatch) -> Rows:
    results = batch.results
    for deal, number in enumerate(batch.numbers):
        for seat in range(2):
            result, luck = results[deal, seat], batch.luck[deal, seat]
            totals = batch.totals[deal, seat]
            yield *map(as_text, names), number, seat, *totals, result, f"{result - luck:.6f}"


@contextlib.contextmanager
def spreadsheet(path: Path | None, columns: Sequence[str]) -> Iterator[Callable[[Rows], None]]:
    """A function that adds rows. With no path it discards them."""
    if path is None:
        yield lambda rows: None
        return
    with atomic(path) as file:

        def add(rows: Rows) -> None:
            text = io.StringIO()
            csv.writer(text).writerows(rows)
            file.write(text.getvalue().encode(errors="replace"))

        add([columns])
        yield add
