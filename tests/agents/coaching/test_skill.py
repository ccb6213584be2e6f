"""Advised moves are not the player's skill."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.commands import yatzy, yatzy_json
from tests.support.players import Misjudging, Slipping
from yatzy_agents import evaluate, hint, recommend_strength, review, review_players
from yatzy_agents.evaluation.records import Record, Step
from yatzy_agents.exact.solver import solution
from yatzy_env import BOXES, Games, YatzyError, action_masks

GAMES = 60
#: Which decisions get a hint, from a random draw, the lead of the best move over the next, and
#: what the player's own choice would cost.
ASKING = {
    "never": lambda draw, lead, cost: draw < 0,
    "now and then": lambda draw, lead, cost: draw < 0.1,
    "often": lambda draw, lead, cost: draw < 0.25,
    "in close decisions": lambda draw, lead, cost: (lead < 1) & (draw < 0.5),
    "before some mistakes": lambda draw, lead, cost: (cost > 2) & (draw < 0.25),
    "always": lambda draw, lead, cost: draw < 1,
    "tutor": lambda draw, lead, cost: cost > 2,
}


def advised_games(player, asking, count=GAMES):
    """Solo records in which each advised move is the best one."""
    games, rng = Games(count, 1, 5), np.random.default_rng(0)
    records = [Record(["player"]) for _ in range(count)]
    while len(live := np.flatnonzero(~games.done)):
        rows = games.rows(live)
        values = np.where(action_masks(rows), solution().action_values(rows), -np.inf)
        own, (second, top) = player.act(rows), np.sort(values, 1)[:, -2:].T
        costs = top - values[np.arange(len(rows)), own]
        is_advised = ASKING[asking](rng.random(len(rows)), top - second, costs)
        actions = np.where(is_advised, values.argmax(1), own)
        for i, slot in enumerate(live):
            position, record = games.position(slot), records[slot]
            record.steps.append(Step(0, position.dice, position.move(actions[i])))
            if is_advised[i]:
                first_choice = position.move(own[i]) if asking == "tutor" else None
                record.advised[len(record.steps)] = first_choice
        games.step(actions, which=live)
    return records


@pytest.mark.parametrize("asking", [name for name in ASKING if name != "always"])
@pytest.mark.parametrize(("kind", "weakness"), [(Slipping, 0.2), (Misjudging, 6)])
def test_weak_player__is_rated_near_their_own_mean_and_never_much_above(kind, weakness, asking):
    own_mean = evaluate(kind(weakness), 500, 1).adjusted.mean
    data = review_players(advised_games(kind(weakness), asking))
    (player,) = data["players"]
    rated = data["optimum"] - player["points_lost"]
    assert player["games"] + player["hinted"] == GAMES
    # A player who foresees their own mistakes hides them from any estimate.
    most = 20 if asking == "before some mistakes" else 8
    assert own_mean - 30 < rated < own_mean + most < 210
    if asking == "tutor":
        assert player["games"] == GAMES


def test_copied_hints__count_nowhere():
    copied = [each.to_dict() for each in advised_games(Slipping(0.2), "always", 3)]
    own = [each.to_dict() for each in advised_games(Slipping(0.2), "never", 2)]
    with pytest.raises(YatzyError, match=r"no finished game.*hints"):
        recommend_strength(copied, seat=0)
    alone = recommend_strength(own, seat=0)
    assert recommend_strength(own + copied * 4, seat=0) == alone | {"passed_over": 12}
    (mixed,), (unaided,) = (review_players(each)["players"] for each in (own + copied, own))
    of_the_dice = {key: mixed[key] for key in ("luck", "luck_ci95", "dice")}  # hints change none
    assert mixed == unaided | of_the_dice | {"hinted": 3}
    assert review(copied[0])["points_lost"] == [None]


def test_points_lost__counts_first_choices_and_charges_hints():
    (record,) = advised_games(Slipping(0.3), "never", 1)
    data, positions = record.to_dict(), record.replay().positions
    costs = [each["cost"] for each in review(data)["decisions"]]
    assert [position.rolls_left for position in positions[:3]] == [2, 1, 0]
    moves = hint(positions[0])["moves"]
    keep, box = (next(m for m in moves[::-1] if key in m["move"]) for key in ("keep", "score"))
    for entry, expected in (
        ({"first_choice": keep["move"]}, keep["cost"] + sum(costs[1:])),
        ({"first_choice": box["move"]}, box["cost"] + sum(costs[3:])),
        ({}, 2 * np.mean(costs[1:]) + sum(costs[1:])),
    ):
        advised = data | {"advised": [{"step": 1} | entry]}
        matched = recommend_strength(advised, seat=0)["player_mean"]
        assert [
            review(advised)["points_lost"][0],
            review_players(advised)["players"][0]["points_lost"],
            solution().expected_score - matched,
        ] == pytest.approx([expected] * 3)


@pytest.mark.parametrize(
    ("advised", "words"),
    [
        (True, "must be a list"),
        ([3], "must be an object"),
        ([{}], "whole number"),
        ([{"step": 0}], "steps from 1 to 1"),
        ([{"step": 2}], "steps from 1 to 1"),
        ([{"step": 1}] * 2, "each once"),
        ([{"step": 1, "first_choice": {"keep": [5]}}], "at step 1 is impossible"),
    ],
)
def test_bad_advised__is_refused(advised, words):
    data = Record(["a"], [{"seat": 0, "dice": "11666", "move": {"score": "sixes"}}]).to_dict()
    with pytest.raises(YatzyError, match=words):
        review(data | {"advised": advised})


def test_play__marks_the_decisions_that_had_a_hint():
    lines = [line for box in BOXES for line in ("roll", box)]
    typed = "\n".join(["hint", "hint", *lines[:3], "hint", *lines[3:]])
    done = yatzy("play", "greedy", "--seed", 1, "--seat", 1, "--save", "game.json", typed=typed)
    data = json.loads(Path("game.json").read_text())
    own = [number for number, step in enumerate(data["steps"], 1) if step["seat"] == 1]
    assert data["advised"] == [{"step": own[0]}, {"step": own[3]}]
    lost = yatzy_json("review", "game.json")["points_lost"][1]
    for shown in (done, yatzy("review", "game.json")):
        assert f"{lost:.2f}" in shown.stdout.partition("Advice")[2]
