"""A reviewed game as frames to step through. `replay.html` shows them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from yatzy_agents.coaching.grades import FAULTS
from yatzy_agents.coaching.reviews import review
from yatzy_agents.evaluation.move_logs import CostlyGame
from yatzy_agents.evaluation.records import Record
from yatzy_agents.reports import tables
from yatzy_env import Card

#: What `graph.js` reads of a decision.
_GRAPHED = ("seat", "grade", "luck", "cost", "expected_total")
_CHANCES = ("win_chance", "best_win_chance", "win_chance_against")


class Frame(NamedTuple):
    """The table at one decision, or after the last."""

    heading: str
    seat: int | None  # the mover's
    dice: list[tuple[int, bool]]  # each face, and whether the move keeps it
    lines: list[tuple[str, str]]  # labels and their texts
    card: list[tuple[str, list[str]]]  # each line's label, and its text for each seat
    scored: str | None  # the label of the line that the move fills
    is_mistake: bool


class Replay(NamedTuple):
    players: Sequence[str]
    frames: list[Frame]
    curve: str  # what its height is
    graphed: dict[str, Any]  # as much of the review as the graph needs
    note: str
    seat: int  # whose curve it is
    start: int = 0  # the frame that it opens on
    title: str = ""  # none if the page is about this replay

    @property
    def script(self) -> str:
        """Both modules as one, so that the page needs no other file."""
        texts = (Path(__file__).with_name(name) for name in ("graph.js", "replay.js"))
        joined = "\n".join(path.read_text("utf-8") for path in texts)
        return re.sub(r"^import .*\n", "", joined, flags=re.MULTILINE)


def of_costly_game(costly: CostlyGame) -> Replay:
    """It opens on the move of that seat which lost most."""
    data, seat = review(record := costly.record()), costly.seat
    losses = [
        (each["seat"] == seat)
        * (each["best_win_chance"] - each["win_chance"] if "win_chance" in each else each["cost"])
        for each in data["decisions"]
    ]
    title = f"The costliest game, in which {costly.loss_text}"
    return replay_of(record, data)._replace(start=losses.index(max(losses)), title=title, seat=seat)


def replay_of(record: Record, data: dict[str, Any] | None = None) -> Replay:
    """`data` is the record's review, if that is at hand."""
    data, played = data or review(record), record.replay()
    frames = []
    for entry, position in zip(data["decisions"], played.positions, strict=True):
        seat = entry["seat"]
        cards = [position.card, *([] if position.opponent is None else [position.opponent])]
        card = _card_lines(cards[:: 1 - 2 * seat])
        if box := entry["move"].get("score"):
            dict(card)[_label(box)][seat] = f"+{position.points(box)}"
        frames.append(_frame(entry, card))
    totals = [card.total for card in played.cards]
    heading = "The game is over" if played.finished else "The record ends here"
    lines = [("Ending", record.ending)] if record.ending else []
    lines += [("Total" + "s" * (len(totals) - 1), " to ".join(map(str, totals)))]
    frames.append(Frame(heading, None, [], lines, _card_lines(played.cards), None, False))
    has_chances = any("win_chance" in each for each in data["decisions"])
    curve = "chance of winning" if has_chances else f"expected {('total', 'lead')[len(totals) - 1]}"
    own = int(len(totals) == 2 and record.against_seat == 0)  # the player's, and not the robot's
    return Replay(
        record.players, frames, curve, _graphed(data), tables.assumed_opponents(data), own
    )


def _graphed(data: dict[str, Any]) -> dict[str, Any]:
    return {
        "finished": data["finished"],
        "optimum": data["optimum"],
        "players": [{"total": player["total"]} for player in data["players"]],
        "decisions": [
            {key: each[key] for key in (*_GRAPHED, *_CHANCES) if key in each}
            for each in data["decisions"]
        ],
    }


def _label(box: str) -> str:
    return box.replace("_", " ")


def _card_lines(cards: Sequence[Card]) -> list[tuple[str, list[str]]]:
    rules = cards[0].rules
    lines = [(_label(box), [str(card.get(box, "")) for card in cards]) for box in rules.boxes]
    if rules.upper_bonus:
        bonuses = [str(card.upper_bonus or f"({card.upper}/{rules.upper_goal})") for card in cards]
        lines.insert(rules.n_upper, ("upper bonus", bonuses))
    if rules.yatzy_bonus:
        lines.append(("extra Yatzys", [str(x.yatzy_bonuses * rules.yatzy_bonus) for x in cards]))
    return [*lines, ("total", [str(card.total) for card in cards])]


def _frame(entry: dict[str, Any], card: list[tuple[str, list[str]]]) -> Frame:
    move, left = entry["move"], entry["rolls_left"]
    faces, kept = entry["dice"], move.get("keep", ())
    dice = [(face, faces[:i].count(face) < kept.count(face)) for i, face in enumerate(faces)]
    lines = [
        ("Played", _label(tables.move_text(move))),
        ("Loss", f"{tables.loss_text(entry)} ({_label(entry['grade'])})"),
    ]
    given_up = entry.get("play_win_chance", 0) - entry.get("win_chance", 0)
    is_mistake = entry["grade"] in FAULTS
    is_bettered = entry["loss"] >= 0.005 or given_up > 1e-6
    lines.append(("Better", _label(tables.move_text(entry["play"])) if is_bettered else "none"))
    if "win_chance" in entry:
        chance = (
            f"{entry['win_chance']:.1%}, {'exact' if entry['win_chance_is_exact'] else 'estimated'}"
        )
        better = f"; {entry['play_win_chance']:.1%} after the better move" * (given_up > 1e-6)
        lines.append(("Wins", chance + better))
    else:
        lines.append(("Expects", f"{entry['expected_total']:.1f} in all"))
    heading = f"Round {entry['round']}, {left or 'no'} roll{'s' * (left != 1)} left"
    scored = _label(move["score"]) if "score" in move else None
    return Frame(heading, entry["seat"], dice, lines, card, scored, is_mistake)
