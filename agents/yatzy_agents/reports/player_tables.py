"""Players' own figures, as tables."""

from typing import Any

from yatzy_agents.coaching.dice_checks import FALSE_ALARMS
from yatzy_agents.coaching.profiles import CLOSE
from yatzy_agents.coaching.skill import GAME_THAT_COUNTS
from yatzy_agents.reports.tables import Table, estimate, under

_ACCUSES_NOBODY = (
    "Strong players agree with the best moves often, so agreement alone shows nothing about how a "
    "move was found."
)
_ONLY_THESE = f"A game counts only if it was finished {GAME_THAT_COUNTS}."


def advice(review: dict[str, Any]) -> list[Table]:
    """For the review of one game, if any of its decisions was advised."""
    seats = [review["decisions"][each["step"] - 1]["seat"] for each in review.get("advised", ())]
    rows = []
    for seat in sorted(set(seats)):
        lost = review["points_lost"][seat]
        own = "the game does not count" if lost is None else f"{lost:.2f}"
        rows.append([review["players"][seat]["name"], str(seats.count(seat)), own])
    header = ("player", "advised decisions", "points lost without the advice")
    note = f"Skill above is of the moves as played. {_ONLY_THESE}"
    return [Table("Advice", header, rows, note)] if rows else []


def _figure(player: dict[str, Any], key: str, style: str) -> list[str]:
    return (
        ["-", "-"] if player[key] is None else estimate(player[key], player[f"{key}_ci95"], style)
    )


def _dice(data: dict[str, Any]) -> Table:
    def cells(dice: dict[str, Any]) -> list[str]:
        thrown = sum(dice["faces"])
        shares = " ".join(f"{count / thrown:.0%}" for count in dice["faces"] if thrown)
        verdict = f"FLAGGED for {dice['flagged_for']}" if dice["flagged"] else "no flag"
        return [f"{thrown:,}", shares or "-", f"{dice['p_value']:.2g}", verdict]

    everyone = sorted(data["players"], key=lambda player: player["dice"]["p_value"])
    rows = [
        [each["name"], *_figure(each, "luck", "+.1f"), *cells(each["dice"])] for each in everyone
    ]
    rows.append(["(all players)", "", "", *cells(data["dice"])])
    is_flagged = any(each["dice"]["flagged"] for each in (*everyone, data))
    note = (
        "Flagged dice are far from fair in their faces, their sets and runs, or their luck."
        if is_flagged
        else "Nothing here shows that the dice are unfair."
    )
    note += f" Fair dice get a flag in at most {FALSE_ALARMS:.0%} of reviews, however many play."
    note += " The p-value errs high, so 1 is common."
    note += " It covers the luck too, whose interval misses 0 for about one fair player in twenty."
    if repeats := data["dice"]["repeated_deals"]:
        note += f" Cards left out for having the same dice as another, as in a duel: {repeats:,}."
    header = ("player", "luck a game", "95% interval", "dice", "faces 1 to 6", "p-value", "verdict")
    return Table("Luck and dice", header, rows, note)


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
    if any(player["unfinished"] or player["hinted"] for player in everyone):
        notes.append(_ONLY_THESE)
    if data["ignored_keys"]:
        notes.append(f"Keys that were not read: {', '.join(data['ignored_keys'])}.")
    skipped = [[each["source"], each["reason"]] for each in data["skipped"]]
    unlisted = data["skipped_count"] - len(skipped)
    more = f"{unlisted:,} more were skipped." if unlisted else ""
    return [
        Table(
            f"Players in {data['records']:,} record{'s' * (data['records'] != 1)}{under(data)}",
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
        _dice(data),
        *([Table("Skipped", ("record", "reason"), skipped, more)] if skipped else []),
    ]
