"""How people fare against each strength, as tables."""

from typing import Any

from yatzy_agents.coaching.by_strength import ROOM, UNKNOWN
from yatzy_agents.coaching.skill import GAME_THAT_COUNTS
from yatzy_agents.reports import player_tables
from yatzy_agents.reports.player_tables import RESULTS, figure
from yatzy_agents.reports.tables import Table

_CI = "95% interval"
_ABOUT = {
    UNKNOWN: "Where the strength is unknown, the robot is taken to have the second seat, unless "
    "the record gives against_seat.",
    ROOM: "A room has people on both sides, so it has no wins, and both its cards are measured.",
}
_BEHIND = (
    "Cancelled and unfinished games have no result. People may leave when they are behind, so "
    '"at worst" is their share if they lost every unfinished game. A helped game had a hint, a '
    'warning or a take-back, and "unhelped" is the share in the others. Points lost come from '
    f"the measured cards: those finished {GAME_THAT_COUNTS}."
)


def strengths(data: dict[str, Any]) -> list[Table]:
    sets = list(player_tables.by_rules(data, "strengths"))
    found = [_figures(*each, data) for each in sets] + [_counts(*each, data) for each in sets]
    return [*found[:-1], found[-1]._replace(note=_BEHIND), *player_tables.skipped(data)]


def _cells(row: dict[str, Any], *keys: str) -> list[str]:
    return ["-" if row[key] is None else f"{row[key]:,}" for key in keys]


def _figures(rule_set: dict[str, Any], rows: list[Any], data: dict[str, Any]) -> Table:
    cells = [
        [
            row["strength"],
            *_cells(row, "games", *RESULTS),
            *figure(row, "win_share", ".0%"),
            *figure(row, "points_lost", ".0f"),
        ]
        for row in rows
    ]
    notes = [
        "The figures are the people's, and not the robot's.",
        player_tables.SHARES,
        player_tables.lost_against(rule_set),
        *(_ABOUT[row["strength"]] for row in rows if row["strength"] in _ABOUT),
    ]
    return Table(
        f"People against each strength, in {player_tables.records_title(rule_set, data)}",
        ("strength", "games", "won", "drawn", "lost", "share", _CI, "points lost", _CI),
        cells,
        " ".join(notes) + player_tables.unread_keys(data),
    )


def _counts(rule_set: dict[str, Any], rows: list[Any], data: dict[str, Any]) -> Table:
    endings = ["resigned", "abandoned", "cancelled"]
    endings = [key for key in endings if any(row[key] for row in rows)] + ["unfinished"]
    cells = [
        [
            row["strength"],
            *_cells(row, *endings),
            figure(row, "worst_win_share", ".0%")[0],
            *_cells(row, "helped"),
            figure(row, "unhelped_win_share", ".0%")[0],
            *_cells(row, "cards_measured"),
        ]
        for row in rows
    ]
    return Table(
        f"Early ends and help{player_tables.rules_title(rule_set, data)}",
        ("strength", *endings, "at worst", "helped", "unhelped", "measured"),
        cells,
    )
