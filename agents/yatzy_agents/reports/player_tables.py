"""The review of many games, as tables."""

from typing import Any

from yatzy_agents.evaluation.player_reviews import CLOSE
from yatzy_agents.reports.tables import Table, estimate, under

_ACCUSES_NOBODY = (
    "Strong players agree with the best moves often, so agreement alone shows nothing about how a "
    "move was found."
)


def _figure(player: dict[str, Any], key: str, style: str) -> list[str]:
    return (
        ["-", "-"] if player[key] is None else estimate(player[key], player[f"{key}_ci95"], style)
    )


def players(data: dict[str, Any]) -> list[Table]:
    everyone = data["players"]
    strengths = [
        [
            player["name"],
            str(player["games"]),
            *_figure(player, "points_lost", ".1f"),
            player["nearest_level"] or "-",
            ", ".join(f"{each['habit']} {each['points_lost']:.1f}" for each in player["habits"]),
        ]
        for player in everyone
    ]
    agreements = [
        [
            player["name"],
            str(player["close_decisions"]),
            *_figure(player, "agreement_with_optimal", ".0%"),
            *_figure(player, "agreement_with_robot", ".0%"),
        ]
        for player in everyone
    ]
    notes = [f"Points are lost against optimal solo play, which expects {data['optimum']:.1f}."]
    if any(player["unfinished"] for player in everyone):
        notes.append("Unfinished games are left out.")
    if data["ignored_keys"]:
        notes.append(f"Keys that were not read: {', '.join(data['ignored_keys'])}.")
    skipped = [[each["source"], each["reason"]] for each in data["skipped"]]
    return [
        Table(
            f"Players in {data['records']:,} records{under(data)}",
            ("player", "games", "lost a game", "95% interval", "nearest level", "costliest habits"),
            strengths,
            " ".join(notes),
        ),
        Table(
            f"Agreement where the two best moves are within {CLOSE:g} points",
            ("player", "decisions", "with optimal", "95% interval", "with robot", "95% interval"),
            agreements,
            _ACCUSES_NOBODY,
        ),
        *([Table("Skipped", ("record", "reason"), skipped)] if skipped else []),
    ]
