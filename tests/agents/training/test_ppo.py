"""Our PPO, beside stable-baselines3 and beside exact answers."""

from pathlib import Path

import numpy as np
import pytest
import torch

from tests.support.commands import refusal, sets
from tests.support.samples import sample_rows
from tests.support.training import BRIEF, THREE_ROUNDS, built, fitted, stopped
from yatzy_agents import duel, evaluate, solve
from yatzy_agents.exact.states import space_of, state_of
from yatzy_agents.training.config import load_config
from yatzy_agents.training.torch_setup import tuned_torch
from yatzy_env import Move, Position, YatzyError, action_masks, observations
from yatzy_env.rules.rows import read_turns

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


def recorded_steps(learner):
    """The list to which each later step adds its rows, actions, rewards and ends."""
    steps, step = [], learner.step

    def recording(actions):
        rows, result = learner.episodes.observe().copy(), step(actions)
        steps.append((rows, actions, *result[1:]))
        return result

    learner.step = recording
    return steps


@pytest.mark.parametrize(
    "game", [{}, {"opponent": "greedy", "inputs": "features"}, {"rules": "scandinavian"}]
)
def test_advantages_loss_and_gradients__are_those_of_sb3(game):
    ours = built("ppo", **ONE_BATCH, **game, n_epochs=2, bfloat16=False)
    theirs = built("sb3-ppo", **ONE_BATCH, **game)
    torch.manual_seed(0)
    shake(ours.network, 0.3)
    (model := theirs.model).policy.load_state_dict(ours.network.state_dict())
    steps, batches, buffer = recorded_steps(ours), ours.single_moves(), model.rollout_buffer
    first, starts = next(batches), np.zeros(64)
    with torch.no_grad():
        for rows, actions, rewards, done in steps:
            values, chances, _ = model.policy.evaluate_actions(*map(torch.tensor, (rows, actions)))
            buffer.add(rows, actions, rewards, starts, values, chances)
            starts = done
        buffer.compute_returns_and_advantage(model.policy.predict_values(ours.rows()), starts)
    assert buffer.episode_starts.any()
    assert np.sort(first.advantages) == pytest.approx(np.sort(buffer.advantages, None), abs=1e-4)

    shake(ours.network, 0.03)  # so that some ratios are clipped
    model.policy.load_state_dict(ours.network.state_dict())
    with_values_of_actions(model.policy)
    theirs.set_schedules()
    model.train()
    figures, expected = ours.update(next(batches), ours.rates()), model.logger.name_to_value
    assert 0.05 < figures["clip_fraction"] < 0.95
    for name, figure in figures.items():
        assert float(figure) == pytest.approx(expected[f"train/{name}"], rel=1e-3, abs=1e-5)
    for name, weights in model.policy.named_parameters():
        gradient = ours.network.get_parameter(name).grad
        torch.testing.assert_close(gradient, weights.grad, rtol=1e-3, atol=2e-6)


@pytest.mark.parametrize(
    "game",
    [
        {},
        {"rules": "free-joker"},
        {"rules": "scandinavian"},
        {"opponent": "self"},
        {"opponent": "self", "inputs": "lead"},
    ],
)
def test_tables_of_a_turn__score_each_move_as_the_policy_does(game):
    learner = built("ppo", bfloat16=False, **game)
    network, policy, rules = learner.network, learner.policy, learner.rules
    rows = sample_rows(learner.games.seats, rules=rules)
    alike = rows.copy()
    alike[:, :5] = rows[:, :1]  # jokers, and extra Yatzys
    rows = np.vstack([rows, alike])
    shake(network, 0.1)
    gains, _ = space_of(rules).steps(state_of(rules, turns := read_turns(rows, rules)))
    logits, _ = network.tables(policy.reader(torch.tensor(rows)), torch.tensor(gains).float())
    own = logits.view(len(rows), 3, -1)[np.arange(len(rows)), turns.rolls_left]
    mask, picked = action_masks(rows, rules), own.gather(1, policy.inputs.entry[turns.roll])
    torch.testing.assert_close(picked[mask], policy(torch.tensor(rows))[mask], rtol=0, atol=1e-3)


def trained(card=THREE_ROUNDS, **settings):
    learner = built("ppo", start_card=card, **settings)
    with tuned_torch(1):
        while learner.steps < learner.config.steps:
            learner.advance()
    learner.games.restart(1)
    return learner, learner.policy.reader(torch.tensor(learner.games.rows([0])))


def test_whole_turns__near_the_exact_play_and_value_of_a_short_game():
    learner, start = trained(steps=600_000, n_envs=1024, repeats=16, layers=[64])
    optimum = solve().expected_total(THREE_ROUNDS)
    assert evaluate(learner.policy, 500, start_card=THREE_ROUNDS).adjusted.mean > optimum - 1
    worth = learner.network.between_turns.worth(start.own).item()
    assert worth / learner.config.reward_scale == pytest.approx(optimum, abs=1.5)


def test_self_play__learns_both_seats_and_gives_up_points_for_the_win():
    card = THREE_ROUNDS | {"full_house": 0, "sixes": 0}
    learner, _ = trained(
        card, steps=10**6, n_envs=1024, opponent="self", inputs="lead", layers=[64]
    )
    met = duel(learner.policy, "optimal", 1000, start_card=card)
    assert met.adjusted.mean > 0.48

    def move(their_points):
        position = Position("34455", 1, card, card | {"chance": their_points})
        return position.move(learner.policy.act(position.to_row()[None])[0])

    assert move(20) == Move(score="chance")  # for points, it would keep 4 4 5 5
    assert 4 not in move(27).keep


def test_raw_inputs__are_the_environments_observation_and_learn_from_rewards():
    learner, _ = trained(steps=300_000, inputs="raw", late_starts=0, layers=[64, 64])
    _, seen = learner.network.read(learner.rows())
    assert np.array_equal(seen, observations(learner.games.rows(), observation="raw"))
    optimum = solve().expected_total(THREE_ROUNDS)
    assert evaluate(learner.policy, 500, start_card=THREE_ROUNDS).adjusted.mean > optimum - 4


def test_batch_size__splits_the_turns_and_every_move_counts_as_a_step():
    learner = built("ppo", n_envs=1000, repeats=10, batch_size=300)
    sizes = [len(batch.advantages) for batch in learner.whole_turns()]
    assert len(sizes) == 4
    assert all(
        turns < size < 3 * turns for size, turns in zip(sizes, [300] * 3 + [100], strict=True)
    )
    assert learner.steps == sum(sizes)
    assert (learner.games.scorecards()["round"] == 1).all()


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


@pytest.mark.parametrize(
    "way", [{"repeats": 1}, {"inputs": "raw"}, {"opponent": "self", "inputs": "lead"}]
)
def test_each_way_to_play__resumes_exactly(way):
    stopped("resumed", "ppo", **way)
    assert torch.equal(fitted("resumed", "ppo", **way), fitted("whole", "ppo", **way))


@pytest.mark.parametrize("way", [{}, {"repeats": 1}, {"opponent": "self", "inputs": "lead"}])
def test_each_way_to_play__stops_with_the_cure_when_it_diverges(way):
    with pytest.raises(YatzyError, match="lower the learning_rate"):
        fitted("run", "ppo", learning_rate=1e12, optimizer="adam", **way)


def test_advance__leaves_torchs_precision_as_it_was_for_a_users_reward():
    seen = set()

    def reward(rows, actions, next_rows, rewards, done):
        seen.add((torch.backends.mkldnn.matmul.fp32_precision, torch.is_autocast_enabled("cpu")))
        return rewards

    before = torch.backends.mkldnn.matmul.fp32_precision
    built("ppo", **BRIEF["ppo"], reward=reward).advance()
    assert seen == {(before, False)}


def test_defaults__follow_the_steps_and_what_can_be_shared():
    short, long = (load_config("ppo", {"steps": steps}) for steps in ("100,000", 12 * 10**6))
    assert (short.n_envs, short.games_per_turn) == (512, 4)
    assert (long.n_envs, long.games_per_turn) == (8192, 32)
    single = load_config("ppo", {"repeats": 1})
    assert (single.n_envs, single.batch_size) == (2048, 4096)
    assert [(x.learning_rate, x.gae_lambda) for x in (long, single)] == [(1e-2, 0.5), (8e-3, 0.3)]
    assert load_config("ppo", {"opponent": "self"}).games_per_turn > 1
    changes = {"opponent": ["self", "easy"], "reward": "mine.py:f", "inputs": "features"}
    for key, value in (changes | {"n_epochs": 2, "n_steps": 4, "gamma": 0.9}).items():
        assert load_config("ppo", {key: value}).games_per_turn == 1
        with pytest.raises(YatzyError, match=f"with this `{key}`, ppo plays move by move"):
            load_config("ppo", {key: value, "repeats": 2})
    assert "at most `n_envs`" in refusal("train", "ppo", *sets(repeats=600, n_envs=512))
    assert "`close_games` needs" in refusal("train", "ppo", *sets(close_games=0.1))
    assert "`inputs: lead` needs" in refusal("train", "ppo-duel", *sets(inputs="lead"))
    assert "this `gamma` rules out" in refusal("train", "ppo-selfplay", *sets(gamma=0.9))
    assert "takes no 'repeats'" in refusal("train", "sb3-ppo", *sets(repeats=2))
    assert not Path("runs").exists()


def test_selfplays_config__also_serves_a_pool_with_init_and_a_users_network():
    pooled = built("ppo-selfplay", init="ppo-selfplay", opponent=["self", "greedy"], steps=1)
    own = built(
        "ppo-selfplay", network=lambda width: torch.nn.Linear(width, 8), layers=None, steps=1
    )
    for learner in (pooled, own):
        assert np.isfinite(learner.advance()["train/loss"])
    assert (pooled.network.between_turns, own.policy.body.in_features) == (None, 186)
