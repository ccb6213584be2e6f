"""The records, and the costliest decisions and games, of each measure."""

import csv
import html
from pathlib import Path

import pytest

from tests.support.commands import refusal, yatzy_json
from yatzy_agents import duel, evaluate, exact_win_chances, review
from yatzy_agents.evaluation.records import Record
from yatzy_env import Position


def saved():
    return [Record.load(path) for path in sorted(Path("games").iterdir())]


def lines():
    return list(csv.DictReader(Path("games.csv").read_text().splitlines()))


@pytest.mark.parametrize(
    ("command", "count"),
    [
        (("evaluate", "heuristic"), 4),
        (("duel", "random", "heuristic"), 4),
        (("tournament", "random", "heuristic", "--journal", "kept"), 4),
        (("tournament", "random", "heuristic", "greedy", "--rules", "scandinavian"), 12),
    ],
)
def test_saved_games__are_the_measures_first_and_its_report_has_a_replay(command, count):
    flags = ("--games", 4, "--batch", 2, "--csv", "games.csv", "--report", "page.html")
    if "--journal" in command:  # its games then come from the journal
        yatzy_json(*command, *flags)
    yatzy_json(*command, *flags, "--save", "games", "--save-games", 4)
    assert len(saved()) == count
    for record, line in zip(saved(), lines(), strict=True):
        seat, replay = int(line.get("seat", 0)), record.replay()
        assert (record.players[seat], replay.cards[seat].total) == (
            line["agent"],
            int(line["total"]),
        )
        assert replay.finished
    assert "The costliest game" in Path("page.html").read_text()


def test_costliest_game__is_the_one_that_a_review_finds_worst():
    batches = []
    result = evaluate("heuristic", 12, recorded_games=12, on_batch=batches.append)
    lost = [-review(record)["players"][0]["skill"] for record in batches[0].records]
    assert result.costliest_game.cost == pytest.approx(max(lost))
    assert result.costliest_game.game.record() == batches[0].records[lost.index(max(lost))]

    cost, seat, game = vars(duel("greedy", "optimal", 6).costliest_game).values()
    assert game.players[seat] == "greedy"
    own = [each for each in review(game.record())["decisions"] if each["seat"] == seat]
    assert sum(x["best_win_chance"] - x["win_chance"] for x in own) == pytest.approx(cost, abs=0.02)


def test_costliest__lists_as_many_as_are_asked():
    few, many, none = (
        yatzy_json("evaluate", "greedy", "--games", 300, "--costliest", count)["costliest"]
        for count in (3, 40, 0)
    )
    assert (few, len(many), none) == (many[:3], 40, [])
    assert "from 0 to" in refusal("evaluate", "greedy", "--costliest", -1)


def test_endgames__list_their_costliest_and_write_what_other_measures_do():
    outputs = ("--csv", "games.csv", "--report", "page.html", "--save", "games", "--save-games", 3)
    data = yatzy_json(
        "evaluate", "greedy", "--endgame", 2, "--games", 20, "--costliest", 7, *outputs
    )
    assert len(data["costliest"]) == 7
    for mistake in data["costliest"]:
        position = Position.from_dict(mistake["position"])
        (chances,) = exact_win_chances([position.to_row()])
        assert chances[position.action(mistake["better"])] == chances.max()
        assert chances.max() - chances[position.action(mistake["played"])] == pytest.approx(
            mistake["cost"]
        )
    given_away = [float(line["win_chance_given_away"]) for line in lines()]
    assert sum(given_away) / 20 == pytest.approx(data["win_chance_given_away"], abs=1e-6)
    assert [(each.players.index("greedy"), each.replay().finished) for each in saved()] == [
        (0, True),
        (1, True),
        (0, True),
    ]
    assert f"greedy lose {max(given_away):.1%} of a win" in html.unescape(
        Path("page.html").read_text()
    )
