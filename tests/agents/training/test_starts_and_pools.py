"""`init`, pools of opponents, and `start_card`."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.support.commands import refusal, sets, yatzy, yatzy_json
from tests.support.samples import sample_rows
from tests.support.training import BRIEF, THREE_ROUNDS, StopAtEvaluation, fitted
from yatzy_agents import duel, evaluate, load, solve
from yatzy_agents.bots.user_code import find
from yatzy_agents.training.building import begun
from yatzy_agents.training.config_files import load_config
from yatzy_agents.training.exporting import best_of_run
from yatzy_agents.training.runs import Run


@pytest.mark.parametrize(
    ("config", "init"),
    [("ppo", "ppo"), ("ppo-duel", "ppo"), ("dqn", "dqn"), ("value", "value"), ("win", "robot")],
)
def test_init__from_a_shipped_robot_plays_its_moves(config, init):
    learner, rows = begun(load_config(config, {"init": init})), sample_rows(2, games=6)
    assert (learner.policy.act(rows) == load(init).act(rows)).mean() > 0.995
    if config == "dqn":
        assert (learner.model.q_net_target.policy.act(rows) == learner.policy.act(rows)).all()


def test_init__from_a_run_takes_its_critic_only_for_the_same_game():
    trained, rows = fitted("solo", "ppo"), sample_rows(2)
    again, dueller, fresh = (
        begun(load_config(name, BRIEF[name] | more))
        for name, more in (
            ("ppo", {"init": "solo"}),
            ("ppo-duel", {"init": "solo"}),
            ("ppo-duel", {}),
        )
    )
    assert torch.equal(torch.cat([x.ravel() for x in again.network.state_dict().values()]), trained)
    assert (dueller.policy.act(rows) == best_of_run(Run("solo")).agent.act(rows)).mean() > 0.999
    assert torch.equal(dueller.network.critic.query.weight, fresh.network.critic.query.weight)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"init": "ppo", "layers": [8]}, "trained with layers=[128, 128]"),
        ({"init": "value"}, "trained with learner=value"),
        ({"init": "ppo", "inputs": "features"}, "do not fit"),
        ({"init": "heuristic"}, "has no weights"),
        ({"init": "easy"}, "has no weights"),
        ({"init": "ppo", "rules": "no-bonus"}, "is for the rules"),
        ({"opponent": []}, "list of 1 to 256"),
        ({"opponent": ["self", "gredy"]}, "did you mean 'greedy'"),
        ({"start_card": {"ones": 7}}, "bad start_card: ones cannot hold 7"),
    ],
)
def test_train__refuses_a_bad_start_or_pool_before_it_makes_a_folder(changes, words):
    assert words in refusal("train", "ppo", *sets(**changes))
    assert not Path("runs").exists()


MARKED = """
import numpy as np
from yatzy_env import action_masks

class First:
    def act(self, rows): return 31 + action_masks(rows)[:, 31:].argmax(1)
class Last:
    def act(self, rows): return 43 - action_masks(rows)[:, :30:-1].argmax(1)
"""


def test_pool__gives_each_game_one_opponent_drawn_afresh():
    Path("marked.py").write_text(MARKED)
    pool = ["marked.py:First", "marked.py:Last", "marked.py:Last"]
    learner, met = begun(load_config("ppo", {"opponent": pool})), []
    for move in range(26):
        rows = learner.rows().numpy()
        if move % 13 == 6:
            filled = rows[:, 20:33] >= 0
            by_first, by_last = filled[:, :4].all(1), filled[:, -4:].all(1)
            assert (by_first != by_last).mean() > 0.99  # but for a joker
            met.append(by_first)
        learner.play(find("marked.py:First", "")().act(rows))
    assert np.mean(met) == pytest.approx(1 / 3, abs=0.05)
    assert (met[0] == met[1]).mean() == pytest.approx(5 / 9, abs=0.07)


def test_pool__with_self_resumes_exactly_and_logs_each_opponent():
    pool = {"opponent": ["self", "random", "heuristic"], "start_card": THREE_ROUNDS}
    with pytest.raises(KeyboardInterrupt):
        fitted("resumed", "ppo-duel", StopAtEvaluation(), **pool, eval_games=200)
    straight = fitted("run", "ppo-duel", **pool, eval_games=200)
    assert torch.equal(fitted("resumed", "ppo-duel", **pool, eval_games=200), straight)
    board = EventAccumulator("run/tensorboard").Reload()
    for kind in ("games", "eval"):
        weak, strong = (
            board.Scalars(f"{kind}/win_share/{n}")[-1].value for n in pool["opponent"][1:]
        )
        assert weak > strong + 0.2
    assert 0.1 < board.Scalars("games/win_share/self")[-1].value < 0.6
    assert board.Scalars("eval/score")[-1].value == pytest.approx((weak + strong) / 2)


@pytest.mark.parametrize("name", ["ppo", "dqn", "value", "win"])
def test_start_card__is_where_a_learners_games_and_measures_begin(name):
    fitted("run", name, start_card=THREE_ROUNDS)
    assert 5 < Run("run").read()["curve"][-1]["mean"] < 70
    assert EventAccumulator("run/tensorboard").Reload().Scalars("games/score")[-1].value < 70


def test_start_card__reaches_train_evaluate_and_duel_from_the_command_line():
    Path("card.json").write_text(json.dumps(THREE_ROUNDS))
    typed, optimum = (
        ",".join(f"{box}=0" for box in THREE_ROUNDS),
        solve().expected_total(THREE_ROUNDS),
    )
    settings = sets(**BRIEF["value"] | {"steps": 20_000})
    result = yatzy_json("train", "value", "--start-card", "card.json", "--out", "run", *settings)
    assert result["start_card"] == THREE_ROUNDS
    assert optimum - 2 < result["exact_mean"] <= optimum + 1e-6
    solo = yatzy_json("evaluate", "optimal", "--start-card", typed, "--report", "page.html")
    assert solo["optimum"] == pytest.approx(solo["adjusted_mean"]) == pytest.approx(optimum)
    assert solo["mean"] == pytest.approx(optimum, abs=1)
    shown = yatzy("duel", "run", "greedy", "--games", 20, "--start-card", typed).stdout
    assert "from a card with 3 boxes open" in shown
    assert "--save" in refusal("duel", "run", "greedy", "--start-card", typed, "--save", "games")


def test_start_card__leaves_the_luck_adjusted_figures_unbiased():
    solo = evaluate("greedy", 20_000, start_card=THREE_ROUNDS)
    assert solo.adjusted.mean == pytest.approx(solo.plain.mean, abs=4 * solo.plain.error)
    met = duel("optimal", "heuristic", 3000, start_card=THREE_ROUNDS)
    assert met.adjusted.mean == pytest.approx(met.plain.mean, abs=4 * met.plain.error)
    assert met.points.sum() / met.games < 120
