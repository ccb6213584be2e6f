"""Our PPO, beside stable-baselines3 and beside exact answers."""

from pathlib import Path

import numpy as np
import pytest
import torch

from tests.support.commands import refusal, sets
from tests.support.samples import sample_rows
from tests.support.training import BRIEF, THREE_ROUNDS, built, fitted, stopped
from yatzy_agents import evaluate, solve
from yatzy_agents.graphs import legal_moves
from yatzy_agents.graphs.actor_critic import Acting
from yatzy_agents.learners.ppo import PPOLearner
from yatzy_agents.training.config import load_config
from yatzy_env import Position, action_masks

ONE_BATCH = {"n_envs": 64, "n_steps": 48, "batch_size": 3072, "layers": [32], "gamma": 0.97}
ONE_BATCH |= {"entropy_start": 0.1, "entropy_end": 0.1, "value_weight": 0.7, "gae_lambda": 0.6}
ONE_BATCH |= {"optimizer": "adam", "schedule": "constant", "learning_rate": 1e-3}


def shake(network, size):
    with torch.no_grad():
        for weights in network.parameters():
            weights += size * torch.randn_like(weights)


def with_values_of_actions(policy):
    """Our critic learns the value of the move that was played, and SB3's that of the position."""
    evaluate_actions = policy.evaluate_actions

    def own(rows, actions, **masks):
        inputs, entry, gains = policy.actor.inputs(policy.actor.reader(rows.long()))
        values = policy.critic(policy.actor.body(inputs), entry, gains)
        return values.gather(1, actions[:, None]), *evaluate_actions(rows, actions, **masks)[1:]

    policy.evaluate_actions = own


@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    "game", [{}, {"opponent": "greedy", "inputs": "features"}, {"rules": "scandinavian"}]
)
def test_advantages_loss_and_gradients__are_those_of_sb3(game, compiled):
    torch.manual_seed(0)
    ours, theirs = (
        built("ppo", **ONE_BATCH, **game, repeats=1),
        built("sb3-ppo", **ONE_BATCH, **game),
    )
    ours.network.compiled, model = compiled, theirs.model
    shake(ours.network, 0.3)
    model.policy.load_state_dict(ours.network.state_dict())
    rollout, buffer = ours.rollout(), model.rollout_buffer
    starts = [np.zeros(64), *~rollout.goes_on]
    assert np.any(starts)
    for step, rows in enumerate(np.split(rollout.positions.rows, 48)):
        actions = rollout.actions[step]
        with torch.no_grad():
            values, chances, _ = model.policy.evaluate_actions(*map(torch.tensor, (rows, actions)))
        buffer.add(rows, actions, rollout.rewards[step], starts[step], values, chances)
    with torch.no_grad():
        buffer.compute_returns_and_advantage(model.policy.predict_values(ours.rows()), starts[-1])
    assert ours.advantages(rollout) == pytest.approx(buffer.advantages, abs=1e-4)

    shake(ours.network, 0.03)  # so that some ratios are clipped
    model.policy.load_state_dict(ours.network.state_dict())
    with_values_of_actions(model.policy)
    theirs.set_schedules()
    model.train()
    figures, expected = ours.update(rollout), model.logger.name_to_value
    assert 0.05 < figures["train/clip_fraction"] < 0.95
    assert figures == pytest.approx({name: expected[name] for name in figures}, rel=1e-3, abs=1e-5)
    for name, weights in model.policy.named_parameters():
        gradient = ours.network.get_parameter(name).grad
        torch.testing.assert_close(gradient, weights.grad, rtol=1e-3, atol=2e-6)


@pytest.mark.parametrize("rules", ["forced-joker", "free-joker", "scandinavian"])
def test_kernels__score_and_draw_as_plain_torch_does(rules):
    network, rows = built("ppo", rules=rules).network, sample_rows(1, rules=rules)
    alike = rows.copy()
    alike[:, :5] = rows[:, :1]  # jokers, and extra Yatzys
    rows = np.vstack([rows, alike])
    shake(network, 0.2)
    expected = network.actor(torch.tensor(rows)).detach().numpy()
    assert legal_moves.preferences(network.actor, rows) == pytest.approx(expected, abs=1e-3)

    drawn = []
    for network.compiled in (True, False):
        torch.manual_seed(0)
        (acting := Acting(network, len(rows))).begin()
        drawn.append(acting.draw(rows))
    assert action_masks(rows, rules)[np.arange(len(rows)), drawn[0].actions].all()
    assert (drawn[0].actions == drawn[1].actions).mean() > 0.999
    assert drawn[0].values == pytest.approx(drawn[1].values, abs=1e-3)


def test_repeats__play_their_leaders_turns_with_other_dice_and_share_their_passes():
    learner = built("ppo", n_envs=512, repeats=32, late_starts=0)
    for _ in range(3):
        rollout = learner.rollout()
    rows = rollout.positions.rows.reshape(8, 16, 32, -1)
    began_anew = (rollout.actions[:-1] >= 31).reshape(7, 16, 32)
    is_leaders_card = (rows[1:, ..., 6:] == rows[1:, :, :1, 6:]).all(-1)
    assert is_leaders_card[began_anew].all()
    assert len(np.unique(rows[-1, 0, :, :5], axis=0)) > 16
    assert len(rollout.positions.take(np.arange(4096)).inputs) < 4096 / 8


def test_critic__of_repeated_turns_nears_the_exact_value_of_a_short_game():
    learner = built("ppo", steps=200_000, start_card=THREE_ROUNDS, repeats=8, batch_size=1024)
    while learner.steps < 200_000:
        learner.advance()
    optimum = solve().expected_total(THREE_ROUNDS)
    assert evaluate(learner.policy, 500, start_card=THREE_ROUNDS).adjusted.mean > optimum - 1.5
    learner.games.restart(1)
    (acting := Acting(learner.network, 512)).begin()
    values = acting.draw(learner.games.rows()).values / learner.config.reward_scale
    assert values.mean() == pytest.approx(optimum, abs=2)


@pytest.mark.parametrize("game", [{}, {"opponent": "greedy"}, {"start_card": {"yatzy": 50}}])
def test_late_starts__are_that_share_of_games_on_possible_cards_and_are_not_logged(game):
    learner = built("dqn", n_envs=400, late_starts=0.25, buffer_size=8, **game)
    done = np.zeros(400, bool)
    while not done.any():  # all score at once, so all end together
        rows, _, done = learner.step(31 + learner.games.masks()[:, 31:].argmax(1))
    positions = [Position.from_row(row) for row in rows]
    filled = np.array([len(each.card) for each in positions])
    is_late = filled > len(learner.games.start_card)
    assert is_late.mean() == pytest.approx(0.25, abs=0.07)
    assert set(filled[is_late]) == set(range(5, 12))
    assert all(each.card.get("yatzy") == 50 for each in positions) == ("start_card" in game)
    learner.take_scores()
    for _ in range(8):
        learner.step(31 + learner.games.masks()[:, 31:].argmax(1))
    assert learner.take_scores() == {}


def test_plain_torch_path__learns_and_resumes_exactly(monkeypatch):
    """It is what any other device than the CPU runs."""
    build = PPOLearner.build

    def plain(learner):
        build(learner)
        learner.network.compiled = False

    monkeypatch.setattr(PPOLearner, "build", plain)
    monkeypatch.delattr(legal_moves, "forward")
    stopped("resumed", "ppo")
    assert torch.equal(fitted("resumed", "ppo"), fitted("whole", "ppo"))
    learner = built("ppo", **BRIEF["ppo"] | {"layers": [64]})
    before = evaluate(learner.policy, 200, start_card=THREE_ROUNDS).adjusted.mean
    learner.advance(), learner.advance()
    assert evaluate(learner.policy, 200, start_card=THREE_ROUNDS).adjusted.mean > before + 10


def test_defaults__follow_the_steps_and_what_can_be_shared():
    short, long = (load_config("ppo", {"steps": steps}) for steps in ("100,000", 10**7))
    assert (short.n_envs, short.batch_size, short.games_per_turn) == (512, 1024, 4)
    assert (long.n_envs, long.batch_size, long.games_per_turn) == (2048, 4096, 16)
    for change in ({"opponent": "self"}, {"reward": "mine.py:f"}, {"inputs": "features"}):
        assert load_config("ppo", change).games_per_turn == 1
    assert "only solo turns" in refusal("train", "ppo-duel", *sets(repeats=2))
    assert "at most `n_envs`" in refusal("train", "ppo", *sets(repeats=600, n_envs=512))
    assert "takes no 'repeats'" in refusal("train", "sb3-ppo", *sets(repeats=2))
    assert not Path("runs").exists()
