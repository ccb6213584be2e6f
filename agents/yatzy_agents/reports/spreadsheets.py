"""Per-game results as CSV, written as the games are played."""

import contextlib
import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from yatzy_agents.evaluation.duels import DuelBatch
from yatzy_agents.evaluation.endgames import EndgameBatch
from yatzy_agents.evaluation.scores import SoloBatch
from yatzy_agents.reports.run_tables import measure_of_group
from yatzy_env.files import atomic
from yatzy_env.rules import Rules
from yatzy_env.values import without_overrides


def solo_columns(rules: Rules) -> tuple[str, ...]:
    return ("agent", "game", "total", "adjusted_total", *rules.boxes, "yatzy_bonuses")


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
ENDGAME_COLUMNS = ("agent", "game", "seat", "win_chance_given_away")
COMPARISON_COLUMNS = (
    "config",
    "measure",
    "seeds",
    "mean",
    "low",
    "high",
    "optimum",
    "seconds",
    "last_points",
)
_WITH_INTERVAL = ("points_lost", "agreement_with_optimal", "agreement_with_robot")
_PLAIN = ("games", "unfinished", "nearest_level", "close_decisions")
PLAYER_COLUMNS: tuple[str, ...] = (
    "player",
    *_PLAIN,
    *(f"{key}{end}" for key in _WITH_INTERVAL for end in ("", "_low", "_high")),
    *(f"habit_{place}{end}" for place in (1, 2, 3) for end in ("", "_points_lost")),
    *("luck", "luck_low", "luck_high", "dice_p_value", "dice_flagged"),
    *("wins", "draws", "losses", "win_share", "win_share_low", "win_share_high", "rules"),
)
_STRENGTH_COUNTS = (
    *("lowest", "highest", "games", "wins", "draws", "losses"),
    *("finished", "resigned", "abandoned", "cancelled", "unfinished", "helped", "cards_measured"),
)
_STRENGTH_FIGURES = ("win_share", "points_lost", "unhelped_win_share", "worst_win_share")
STRENGTH_COLUMNS = (
    "strength",
    "rules",
    *_STRENGTH_COUNTS,
    *(f"{key}{end}" for key in _STRENGTH_FIGURES for end in ("", "_low", "_high")),
)
Rows = Iterable[Sequence[Any]]


def as_text(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    name = without_overrides(name)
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


def _rounded(digits: int, *figures: float | None) -> list[float | None]:
    return [each if each is None else round(each, digits) for each in figures]


def _with_intervals(row: dict[str, Any], *keys: str) -> list[float | None]:
    return [x for key in keys for x in _rounded(4, row[key], *(row[f"{key}_ci95"] or [None] * 2))]


def _rules_of(row: dict[str, Any]) -> str:
    return as_text(str(Rules.from_stored(row["rules"])))


def player_rows(data: dict[str, Any]) -> Rows:
    for player in data["players"]:
        row = [as_text(player["name"]), *(player[key] for key in _PLAIN)]
        row += _with_intervals(player, *_WITH_INTERVAL)
        for each in player["habits"]:
            row += [each["habit"], round(each["points_lost"], 4)]
        rest = [
            *_with_intervals(player, "luck"),
            *(f"{player['dice']['p_value']:.3g}", int(player["dice"]["flagged"])),
            *(player[key] for key in ("wins", "draws", "losses")),
            *_with_intervals(player, "win_share"),
            _rules_of(player),
        ]
        yield [*row, *[None] * (len(PLAYER_COLUMNS) - len(row) - len(rest)), *rest]


def strength_rows(data: dict[str, Any]) -> Rows:
    for row in data["strengths"]:
        counts = (row[key] for key in _STRENGTH_COUNTS)
        yield row["strength"], _rules_of(row), *counts, *_with_intervals(row, *_STRENGTH_FIGURES)


def endgame_rows(name: str, batch: EndgameBatch) -> Rows:
    for number, by_seat in zip(batch.numbers, batch.given_away, strict=True):
        for seat, given_away in enumerate(by_seat):
            yield as_text(name), number, seat, f"{given_away:.8f}"


def comparison_rows(data: dict[str, Any]) -> Rows:
    for group in data["groups"]:
        texts = map(as_text, (group["name"], measure_of_group(group)))
        interval = group["ci95"] or (None, None)
        rounded = _rounded(6, group["mean"], *interval, group["optimum"], group["seconds"])
        yield *texts, len(group["seeds"]), *rounded, group["last_points"]


@contextlib.contextmanager
def spreadsheet(
    path: Path | None, columns: Sequence[str], encoding: str = "utf-8"
) -> Iterator[Callable[[Rows], None]]:
    """A function that adds rows. With no path it discards them.

    Excel reads names in Persian only with the BOM that the encoding "utf-8-sig" gives.
    """
    if path is None:
        yield lambda rows: None
        return
    with atomic(path) as file:
        text = io.TextIOWrapper(file, encoding, "replace", newline="", write_through=True)
        writer = csv.writer(text)
        writer.writerow(columns)
        yield writer.writerows
