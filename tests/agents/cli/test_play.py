import json
from pathlib import Path

import pytest

from tests.support.commands import yatzy, yatzy_json
from yatzy_env import BOXES


@pytest.mark.parametrize("seat", [0, 1])
def test_play__goes_to_the_end_and_saves_a_record(seat):
    typed = "".join(f"roll\n{box.replace('_', ' ').upper()}\n" for box in BOXES)
    done = yatzy(
        "play", "heuristic", "--seed", 1, "--seat", seat, "--save", "game.json", typed=typed
    )
    players = yatzy_json("review", "game.json")["players"]
    assert players[seat]["name"] == "you"
    assert f"You lose: {players[seat]['total']} to {players[1 - seat]['total']}" in done.stdout


def test_play__asks_again_and_never_scores_on_a_slip():
    slips = [
        "",
        " ",
        "chanse",
        "s",
        "score",
        "c",
        "7",
        "keep",
        "keep 9",
        "111111",
        "y",
        "hint",
        "[/x]",
    ]
    done = yatzy(
        "play",
        "greedy",
        "--seed",
        1,
        "--save",
        "game.json",
        typed="\n".join([*slips, "r", "r", "r"]),
    )
    assert done.returncode == 0
    assert "did you mean 'chance'" in done.stdout
    assert "no rolls are left" in done.stdout
    assert [step["move"] for step in json.loads(Path("game.json").read_text())["steps"]] == [
        {"keep": []}
    ] * 2
