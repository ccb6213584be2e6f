"""Results as tables of text, which the terminal and the HTML reports both show."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from yatzy_agents.coaching.grades import FAULTS, PERCENT
from yatzy_agents.coaching.reasons import reason
from yatzy_env import Move, Position
from yatzy_env.errors import for_caller
from yatzy_env.rules import DEFAULT, Rules


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def estimate(value: float, ci95: Sequence[float] | None, style: str = ".2f") -> list[str]:
    """Two cells: a figure, and its interval."""
    return [f"{value:{style}}", f"{ci95[0]:{style}} to {ci95[1]:{style}}" if ci95 else "none"]


def move_text(move: dict[str, Any]) -> str:
    return str(Move.from_dict(move))


def _dice(dice: Sequence[int]) -> str:
    return " ".join(map(str, dice))


def under(data: dict[str, Any]) -> str:
    """The end of a title, for a game other than the default."""
    rules = Rules.from_stored(data.get("rules"))
    ending = "" if rules == DEFAULT else f", under {rules}"
    if start := data.get("start_card"):
        return (
            f"{ending}, from a card with {sum(box not in start for box in rules.boxes)} boxes open"
        )
    return ending


_ESTIMATES = ("measure", "estimate", "95% interval")


def strength(title: str, data: dict[str, Any]) -> Table:
    rows = [
        ["mean", *estimate(data["mean"], data["ci95"])],
        ["luck-adjusted mean", *estimate(data["adjusted_mean"], data["adjusted_ci95"])],
    ]
    rules = Rules.from_stored(data.get("rules"))
    for key, label, applies in (
        ("upper_bonus", "upper bonus", rules.upper_bonus),
        ("yatzy", "50 in the Yatzy box", rules.yatzy_bit),
        ("yatzy_bonus", f"a {rules.yatzy_bonus}-point bonus", rules.yatzy_bonus),
    ):
        if applies and f"{key}_rate" in data:
            rows.append([label, *estimate(data[f"{key}_rate"], data[f"{key}_ci95"], ".1%")])
    if against := data.get("against_optimal"):
        label = f"wins against optimal ({against['games']:,} games)"
        rows.append([label, *estimate(against["win_share"], against["ci95"], ".2%")])
    if "exact_mean" in data:
        rows.append(["exact mean", f"{data['exact_mean']:.3f}", ""])
    return Table(
        f"{title}: {data['games']:,} solo games, seed {data['seed']}{under(data)}",
        _ESTIMATES,
        rows,
    )


def evaluation(data: dict[str, Any]) -> list[Table]:
    kinds = data["loss_by_kind"]
    losses = [
        [
            str(number),
            f"{lost:.2f}",
            box,
            f"{data['loss_by_box'][box]:.2f}",
            f"{data['points_by_box'][box]:.1f}",
        ]
        for number, (lost, box) in enumerate(
            zip(data["loss_by_round"], data["loss_by_box"], strict=True), 1
        )
    ]
    note = (
        f"Below the optimum of {data['optimum']:.2f}, keeps lose {kinds['keep']:.2f} a game and "
        f"scoring {kinds['score']:.2f}. A turn's losses count for the box in which it ended."
    )
    header = ("round", "lost", "box", "lost", "mean points")
    loses = data["costliest"] or sum(kinds.values()) > 1e-9
    lost = [Table("Points lost a game", header, losses, note)] if loses else []
    return [strength(data["agent"], data), *lost, *_costliest(data, ".1f")]


def _costliest(data: dict[str, Any], style: str) -> list[Table]:
    def cards(position: dict[str, Any]) -> list[str]:
        return [
            ", ".join(f"{box}={held}" for box, held in position[key].items()) or "empty"
            for key in ("card", "opponent")
            if key in position
        ]

    rows = [
        [
            f"{mistake['cost']:{style}}",
            _dice(mistake["position"]["dice"]),
            str(mistake["position"]["rolls_left"]),
            move_text(mistake["played"]),
            move_text(mistake["better"]),
            *cards(mistake["position"]),
        ]
        for mistake in data["costliest"]
    ]
    header = ("cost", "dice", "rolls", "played", "better", "card", "opponent")
    return [Table("The costliest decisions", header[: len(rows[0])], rows)] if rows else []


def endgame(data: dict[str, Any]) -> list[Table]:
    labels = {
        "win_chance_given_away": "chance of winning given away",
        "optimal_given_away": "  by optimal, on the same deals",
        "gain_over_optimal": "gain over optimal",
    }
    title = (
        f"{data['agent']} in the last {data['endgame']} rounds: {data['games']:,} games, "
        f"seed {data['seed']}{under(data)}"
    )
    note = (
        "Against a perfect player, it wins that much less often than perfect play would. An "
        "opponent who knew its weaknesses could take more. optimal plays for points and ignores "
        "the score, so an interval above 0 for the gain shows that the agent uses the score."
    )
    rows = [
        [text, *estimate(data[key], data[f"{key}_ci95"], ".3%")] for key, text in labels.items()
    ]
    return [Table(title, _ESTIMATES, rows, note), *_costliest(data, ".1%")]


def duel(data: dict[str, Any]) -> list[Table]:
    first, second = data["agents"]
    rows = [
        ["luck-adjusted share of wins", *estimate(data["win_share"], data["ci95"], ".2%")],
        *(
            [f"  from the {name} seat", *estimate(seat["win_share"], seat["ci95"], ".2%")]
            for name, seat in zip(("first", "second"), data["by_seat"], strict=True)
        ),
        ["plain share of wins", *estimate(data["plain_win_share"], data["plain_ci95"], ".2%")],
    ]
    note = (
        f"{first} won {data['wins']:,}, drew {data['draws']:,} and lost {data['losses']:,}; a draw "
        f"counts half. Mean totals: {data['mean_totals'][0]:.1f} and {data['mean_totals'][1]:.1f}."
    )
    if any(seat["win_share"] in (0, 1) for seat in data["by_seat"]):
        note += " A share is cut off at 0% and 100%, so the seats' need not average to the whole."
    if test := data.get("sequential"):
        verdict = f"{test['stronger']} is stronger" if test["stronger"] else "no answer yet"
        note += (
            f" Sequential test: {verdict}. If the true share is {test['margin']:.2%} or more from "
            f"even, the test errs at most {test['error_rate']:.1%} of the time. An early stop "
            "tends to exaggerate the share: to measure it, leave out "
            f"{for_caller('`test`', '--sequential')}."
        )
    title = f"{first} against {second}: {data['games']:,} games, seed {data['seed']}{under(data)}"
    return [Table(title, _ESTIMATES, rows, note)]


def tournament(data: dict[str, Any]) -> list[Table]:
    names = [entry["agent"] for entry in data["ratings"]]
    times = data.get("seconds_per_move", {})

    def time_of(name: str) -> list[str]:
        return [f"{times[name] * 1000:.3f}" if name in times else "-"] if times else []

    ratings = [
        [str(place), name, *estimate(entry["elo"], entry["ci95"], "+.1f"), *time_of(name)]
        for place, (name, entry) in enumerate(zip(names, data["ratings"], strict=True), 1)
    ]
    unrated = [name for name in data.get("agents", data["failures"]) if name not in names]
    for name in sorted(unrated, key=lambda name: name in data["failures"]):
        why = "forfeited" if name in data["failures"] else "no rival left"
        ratings.append(["-", name, "-", why, *time_of(name)])

    def cell(row: str, column: str) -> str:
        met = data["cross_table"][row].get(column)
        if not met:
            return "-"
        low, high = (100 * end for end in met["ci95"])
        return f"{100 * met['win_share']:.1f} ({low:.1f}–{high:.1f})"

    cross = [
        [f"{place} {row}", *(cell(row, column) for column in names)]
        for place, row in enumerate(names, 1)
    ]
    title = f"Ratings from {data['games']:,} games, seed {data['seed']}{under(data)}"
    header = ("place", "agent", "Elo", "95% interval", "ms a move")[: 4 + bool(times)]
    note = (
        f"The rating of {data['anchor']} is 0." if data.get("anchor") else "The ratings average 0."
    )
    if "anchor" in data and not data["anchor"]:
        note = "The anchor has no rating, so the ratings average 0."
    note += " To compare two agents, use their own duel below."
    found = [
        Table(title, header, ratings, note if names else ""),
        Table(
            "The row's luck-adjusted share of wins in %, with its 95% interval",
            ("agent", *(str(place + 1) for place in range(len(names)))),
            cross,
        ),
        Table("Forfeits", ("agent", "reason"), [[*each] for each in data["failures"].items()]),
    ]
    return [table for table in found if table.rows or table is found[0]]


def hint(data: dict[str, Any], most: int | None = None) -> list[Table]:
    wins, to_play = "win_chance_is_estimate" in data, next(m for m in data["moves"] if m["play"])
    rows = [
        [move_text(entry["move"]), f"{entry['expected_total']:.3f}", f"{entry['cost']:.3f}"]
        + ([f"{entry['win_chance']:.2%}"] if wins else [])
        + ["<- play this" * entry["play"]]
        for place, entry in enumerate(data["moves"])
        if most is None or place < most or entry["play"]
    ]
    position = data["position"]
    reasons = to_play.get("reason") or {
        "en": reason(Position.from_dict(position), to_play, data["moves"], "en")
    }
    kind = "estimate" if data.get("win_chance_is_estimate") else "exact"
    chance = f"win chance against {_opponent(data)} ({kind})"
    return [
        Table(
            f"{_dice(position['dice'])}, rolls left: {position['rolls_left']}{under(position)}",
            (*("move", "expected total", "cost", chance)[: 3 + wins], ""),
            rows,
            " ".join(reasons.values()),
        )
    ]


def _opponent(data: dict[str, Any]) -> str:
    return {"perfect": "perfect play"}.get(name := data.get("win_chance_against", ""), name)


def assumed_opponents(data: dict[str, Any]) -> str:
    sentences = []
    for seat, player in enumerate(data["players"]):
        own = (entry for entry in data["decisions"] if entry["seat"] == seat)
        if names := " and then ".join(filter(None, dict.fromkeys(map(_opponent, own)))):
            sentences.append(
                f"The chances of {player['name']} assume that the opponent is {names}."
            )
    return " ".join(sentences)


def loss_text(entry: dict[str, Any]) -> str:
    """What a graded move loses, in its unit."""
    return f"{entry['loss']:.2f}" + ("% of a win" if entry["loss_unit"] == PERCENT else " points")


def faults(data: dict[str, Any], every: bool = False) -> list[Table]:
    wins, players = "win_chance_is_estimate" in data, data["players"]
    decisions = [
        [
            str(entry["round"]),
            players[entry["seat"]]["name"],
            _dice(entry["dice"]),
            move_text(entry["move"]),
            move_text(entry["play"]),
            loss_text(entry),
            entry["grade"].replace("_", " "),
        ]
        + ([f"{entry['win_chance']:.1%}{' exact' * entry['win_chance_is_exact']}"] if wins else [])
        for entry in data["decisions"]
        if every or entry["grade"] in (*FAULTS, "for_the_win")
    ]
    header = (
        "round",
        "player",
        "dice",
        "played",
        "to play",
        "loss",
        "grade",
        "win (est. unless exact)",
    )
    title = "Decisions" if every else "Faults, and trades for the win"
    table = Table(title, header[: 7 + wins], decisions, assumed_opponents(data))
    return [table] if decisions else []


def skill_and_luck(data: dict[str, Any]) -> Table:
    split = [
        [
            player["name"],
            f"{data['optimum']:.2f}",
            f"{player['luck']:+.2f}",
            f"{player['skill']:+.2f}",
            f"{player['result']:.2f}",
        ]
        for player in data["players"]
    ]
    result = "total" if data["finished"] else "expected total"
    ignored = ", ".join(data.get("ignored_keys", ()))
    return Table(
        f"Skill and luck{under(data)}",
        ("player", "optimum", "luck", "skill", result),
        split,
        ignored and f"Keys that were not read: {ignored}.",
    )
