"""Players' own figures, as tables."""

from collections.abc import Iterator
from typing import Any

from yatzy_agents.coaching.dice_checks import FALSE_ALARMS
from yatzy_agents.coaching.profiles import CLOSE
from yatzy_agents.coaching.skill import GAME_THAT_COUNTS
from yatzy_agents.reports.tables import Table, estimate, under
from yatzy_env.rules import Rules

_ACCUSES_NOBODY = (
    "Strong players agree with the best moves often, so agreement alone shows nothing about how a "
    "move was found."
)
RESULTS = ("wins", "draws", "losses")
SHARES = "A draw counts half, and to resign is to lose."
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


def figure(player: dict[str, Any], key: str, style: str) -> list[str]:
    return (
        ["-", "-"] if player[key] is None else estimate(player[key], player[f"{key}_ci95"], style)
    )


def by_rules(data: dict[str, Any], key: str) -> Iterator[tuple[dict[str, Any], list[Any]]]:
    """Each of a review's rule sets, with its rows."""
    for each in data["rule_sets"]:
        yield each, [row for row in data[key] if row["rules"] == each["rules"]]


def rules_title(rule_set: dict[str, Any], data: dict[str, Any]) -> str:
    """The end of a title. Among several rule sets, the default is named too."""
    is_alone = len(data["rule_sets"]) == 1
    return under(rule_set) if is_alone else f", under {Rules.from_stored(rule_set['rules'])}"


def records_title(rule_set: dict[str, Any], data: dict[str, Any]) -> str:
    count = rule_set["records"]
    return f"{count:,} record{'s' * (count != 1)}{rules_title(rule_set, data)}"


def lost_against(rule_set: dict[str, Any]) -> str:
    return f"Points are lost against optimal solo play, which expects {rule_set['optimum']:.1f}."


def unread_keys(data: dict[str, Any]) -> str:
    keys = ", ".join(data["ignored_keys"])
    return keys and f" Keys that were not read: {keys}."


def skipped(data: dict[str, Any]) -> list[Table]:
    rows = [[each["source"], each["reason"]] for each in data["skipped"]]
    unlisted = data["skipped_count"] - len(rows)
    more = f"{unlisted:,} more were skipped." if unlisted else ""
    return [Table("Skipped", ("record", "reason"), rows, more)] if rows else []


def _name(player: dict[str, Any], data: dict[str, Any]) -> str:
    return player["name"] + rules_title(player, data) * (len(data["rule_sets"]) > 1)


def _dice(data: dict[str, Any]) -> Table:
    def cells(dice: dict[str, Any]) -> list[str]:
        thrown = sum(dice["faces"])
        shares = " ".join(f"{count / thrown:.0%}" for count in dice["faces"] if thrown)
        verdict = f"FLAGGED for {dice['flagged_for']}" if dice["flagged"] else "no flag"
        return [f"{thrown:,}", shares or "-", f"{dice['p_value']:.2g}", verdict]

    everyone = sorted(data["players"], key=lambda player: player["dice"]["p_value"])
    rows = [
        [_name(each, data), *figure(each, "luck", "+.1f"), *cells(each["dice"])]
        for each in everyone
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
    found = [table for each in by_rules(data, "players") for table in _of_rules(*each, data)]
    return [*found, _dice(data), *skipped(data)]


def _of_rules(rule_set: dict[str, Any], everyone: list[Any], data: dict[str, Any]) -> list[Table]:
    strengths = [
        [
            player["name"],
            str(player["games"]),
            *figure(player, "points_lost", ".1f"),
            player["nearest_level"] or "-",
            ", ".join(f"{each['habit']} {each['points_lost']:.1f}" for each in player["habits"]),
        ]
        for player in everyone
    ]
    agreements = [
        [
            player["name"],
            str(player["close_decisions"]),
            *figure(player, "agreement_with_optimal", ".0%"),
            *figure(player, "agreement_with_robot", ".0%"),
        ]
        for player in everyone
    ]
    results = [
        [
            player["name"],
            *(f"{player[key]:,}" for key in RESULTS),
            *figure(player, "win_share", ".0%"),
        ]
        for player in everyone
        if player["win_share"] is not None
    ]
    note, ending = lost_against(rule_set), rules_title(rule_set, data)
    if any(player["unfinished"] or player["hinted"] for player in everyone):
        note += f" {_ONLY_THESE}"
    found = [
        Table(
            f"Players in {records_title(rule_set, data)}",
            ("player", "games", "lost a game", "95% interval", "nearest level", "costliest habits"),
            strengths,
            note + unread_keys(data),
        ),
        Table(
            f"Wins{ending}",
            ("player", "won", "drawn", "lost", "share", "95% interval"),
            results,
            f"These are of all games with a result, even with hints or take-backs. {SHARES}",
        ),
        Table(
            f"Agreement where the two best moves are within {CLOSE:g} points{ending}",
            ("player", "decisions", "with optimal", "95% interval", "with robot", "95% interval"),
            agreements,
            _ACCUSES_NOBODY,
        ),
    ]
    return [table for table in found if table.rows]
