"""`from_sb3` plays a model's own moves in the game that it learned, or refuses."""

import pickle

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor, MlpExtractor
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import nn

from tests.support.commands import refusal
from tests.support.plain_rules import NINE_BOXES
from tests.support.samples import sample_rows
from yatzy_agents import export, from_sb3, load
from yatzy_env import YatzyError, action_masks, observations
from yatzy_env.sb3 import make_vec_env

SETTINGS = {
    MaskablePPO: {"n_steps": 16, "n_epochs": 1},
    PPO: {"n_steps": 16, "n_epochs": 1},
    A2C: {},
    DQN: {"buffer_size": 500, "learning_starts": 32},
}


class Skipping(MlpExtractor):
    def forward_actor(self, features):
        return self.policy_net(features) + features[:, :64]


class SkipPolicy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self):
        self.mlp_extractor = Skipping(self.features_dim, self.net_arch, self.activation_fn)


class Extractor(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 70)
        self.layers = nn.Sequential(nn.Linear(space.shape[0], 70), nn.LayerNorm(70))

    def forward(self, inputs):
        return self.layers(inputs)


class SkippingValues(QNetwork):
    def forward(self, inputs):
        return super().forward(inputs) + inputs[:, :44]


class SkipDQNPolicy(DQNPolicy):
    def make_q_net(self):
        return SkippingValues(**self._update_features_extractor(self.net_args, None))


class OtherPredict(MaskableActorCriticPolicy):
    def _predict(self, observation, *arguments, **options):
        return super()._predict(1 - observation, *arguments, **options)


class OtherForward(MaskableActorCriticPolicy):
    def forward(self, observation, *arguments, **options):
        return super().forward(1 - observation, *arguments, **options)


@pytest.fixture(scope="module")
def rows():
    return sample_rows(1, games=4)


def plain(**arguments):
    return make_vec_env(n_envs=8, **arguments)


def trained(kind, env, policy="MlpPolicy", **settings):
    model = kind(policy, env, seed=0, **SETTINGS[kind], **settings).learn(256)
    model.save("model")
    return model


def assert_plays_as(agent, model, rows, change=lambda seen: seen):
    name = {34: "position", 72: "features", 85: "raw"}[model.observation_space.shape[0]]
    seen = rows if name == "position" else observations(rows, observation=name)
    masks = action_masks(rows)
    options = {"action_masks": masks} if isinstance(model, MaskablePPO) else {}
    expected, _ = model.predict(change(seen), deterministic=True, **options)
    is_legal = masks[np.arange(len(rows)), expected]
    assert is_legal.sum() > 10
    assert agent.act(rows)[is_legal].tolist() == expected[is_legal].tolist()


def test_own_extractors_and_forward_actor__play_and_export_as_the_model_predicts():
    unshared = {"features_extractor_class": Extractor, "share_features_extractor": False}
    env, rows = (
        VecNormalize(make_vec_env("YatzyDuel-v0", 8, observation="position")),
        sample_rows(2),
    )
    model = trained(MaskablePPO, env, SkipPolicy, policy_kwargs=unshared)
    export(agent := from_sb3(model), "mine.onnx", games=20)
    for player in (agent, pickle.loads(pickle.dumps(agent)), load("mine.onnx")):
        assert_plays_as(player, model, rows, env.normalize_obs)


@pytest.mark.parametrize(
    ("name", "seats", "observation"),
    [("Yatzy-v0", 1, "raw"), ("YatzyDuel-v0", 2, "features"), ("YatzyDuel-v0", 2, "raw")],
)
def test_model__plays_on_its_own_observation_where_two_are_equally_wide(name, seats, observation):
    model = trained(MaskablePPO, make_vec_env(name, 8, observation=observation, rules=NINE_BOXES))
    rows = sample_rows(2, games=4, rules=NINE_BOXES)
    seen, masks = observations(rows, seats, NINE_BOXES, observation), action_masks(rows, NINE_BOXES)
    expected, _ = model.predict(seen, action_masks=masks, deterministic=True)
    assert from_sb3(MaskablePPO.load("model")).act(rows).tolist() == expected.tolist()


def test_own_q_network__plays_as_the_model_predicts(rows):
    model = trained(DQN, plain(), SkipDQNPolicy)
    assert_plays_as(agent := from_sb3(model), model, rows)
    assert action_masks(rows)[range(len(rows)), agent.act(rows)].all()  # the model has no mask


def test_agent__is_a_copy_and_leaves_the_training_as_it_would_go(rows):
    def learned(between):
        model = trained(MaskablePPO, plain())
        found = between(model)
        return found, model.learn(128, reset_num_timesteps=False).policy.parameters_to_vector()

    (agent, weights), (_, undisturbed) = learned(from_sb3), learned(str)
    assert np.array_equal(weights, undisturbed)
    assert_plays_as(agent, MaskablePPO.load("model"), rows)


@pytest.mark.parametrize(
    ("policy", "method"), [(OtherPredict, "predict"), (OtherForward, "forward")]
)
def test_policy_that_moves_otherwise__is_refused(policy, method):
    with pytest.raises(YatzyError, match=f"`{method}` chooses another move.*from_torch"):
        from_sb3(trained(MaskablePPO, plain(), policy))


@pytest.mark.parametrize(
    ("kind", "observation"),
    [
        *((kind, "features") for kind in SETTINGS),
        (MaskablePPO, "raw"),
        (MaskablePPO, "position"),
        (DQN, "position"),
    ],
)
def test_normalized_model__needs_its_own_statistics_however_it_was_loaded(kind, observation, rows):
    def env():
        return plain(observation=observation)

    model = trained(kind, own := VecNormalize(env()))
    moved = kind.load("model")
    moved.set_env(env())
    for loaded in (kind.load("model"), kind.load("model", env=env()), moved):
        with pytest.raises(YatzyError, match="VecNormalize"):
            from_sb3(loaded)
        with pytest.raises(YatzyError, match="does not hold the statistics"):
            from_sb3(loaded, VecNormalize(env()))
        assert_plays_as(from_sb3(loaded, own), model, rows, own.normalize_obs)
    with pytest.raises(YatzyError, match="does not hold the statistics"):
        from_sb3(kind.load("model", env=VecNormalize(env())))


def test_statistics__may_be_later_but_not_of_another_game(rows):
    model = trained(MaskablePPO, own := VecNormalize(plain()))
    model.learn(2048).save("model")
    model.learn(2048, reset_num_timesteps=False)
    assert_plays_as(
        from_sb3(early := MaskablePPO.load("model"), own), early, rows, own.normalize_obs
    )
    with pytest.raises(YatzyError, match="does not hold the statistics"):
        from_sb3(early, VecNormalize(make_vec_env("YatzyDuel-v0")))


@pytest.mark.parametrize("kind", SETTINGS)
def test_plain_model__plays_however_it_was_loaded_and_takes_no_statistics(kind, rows):
    model = trained(kind, plain())
    other = VecNormalize(plain())
    other.reset()
    for loaded in (kind.load("model"), kind.load("model", env=plain())):
        assert_plays_as(from_sb3(loaded), model, rows)
        with pytest.raises(YatzyError, match="learned on plain observations"):
            from_sb3(loaded, other)


@pytest.mark.parametrize("kind", [MaskablePPO, DQN])
def test_model_with_only_normalized_rewards__needs_no_statistics(kind, rows):
    model = trained(kind, VecNormalize(plain(), norm_obs=False))
    for loaded in (model, kind.load("model"), kind.load("model", env=plain())):
        assert_plays_as(from_sb3(loaded), model, rows)


@pytest.mark.parametrize(
    "wrapper",
    [
        gymnasium.wrappers.NormalizeObservation,
        lambda env: gymnasium.wrappers.TransformObservation(env, lambda seen: seen / 2, None),
    ],
)
def test_model_of_wrapped_observations__is_refused(wrapper):
    model = trained(MaskablePPO, wrapper(gymnasium.make("yatzy_env:Yatzy-v0")), batch_size=16)
    for loaded in (model, MaskablePPO.load("model")):
        with pytest.raises(YatzyError, match="from_torch"):
            from_sb3(loaded, rules="forced-joker")


def test_saved_model__plays_the_rules_that_it_learned_and_no_others():
    model = trained(MaskablePPO, plain(rules="free-joker"))
    assert from_sb3(model).rules.name == "free-joker"
    assert from_sb3(MaskablePPO.load("model")).rules.name == "free-joker"
    with pytest.raises(YatzyError, match="free-joker, not no-joker"):
        from_sb3(MaskablePPO.load("model"), rules="no-joker")
    moved = MaskablePPO.load("model", env=plain())
    with pytest.raises(YatzyError, match="free-joker, not forced-joker"):
        from_sb3(moved)
    assert from_sb3(moved, rules="free-joker").rules.name == "free-joker"
    assert from_sb3(moved.learn(128)).rules.name == "forced-joker"


def test_model_that_notes_no_rules__needs_them_named():
    space = trained(MaskablePPO, plain(rules="no-bonus")).observation_space
    bare = {"observation_space": gymnasium.spaces.Box(space.low, space.high)}
    model = MaskablePPO.load("model", custom_objects=bare)
    with pytest.raises(YatzyError, match="does not say which rules"):
        from_sb3(model)
    with pytest.raises(YatzyError, match="not those of the rules forced-joker"):
        from_sb3(model, rules="forced-joker")
    assert from_sb3(model, rules="no-bonus").rules.name == "no-bonus"


def test_other_things__are_refused_by_name():
    with pytest.raises(YatzyError, match="not Linear"):
        from_sb3(torch.nn.Linear(72, 44))
    with pytest.raises(YatzyError, match="trained on Yatzy"):
        from_sb3(DQN("MlpPolicy", "CartPole-v1", buffer_size=1))
    MaskablePPO("MlpPolicy", plain()).save("model")
    assert "from_sb3" in refusal("export", "model.zip")
    with pytest.raises(YatzyError, match="must be a VecNormalize"):
        from_sb3(MaskablePPO("MlpPolicy", plain()), "statistics.pkl")


def test_plain_ppo__is_told_of_maskable_ppo_as_it_learns_and_as_it_gets_masks(caplog):
    model = PPO("MlpPolicy", make_vec_env("Yatzy-v0", n_envs=8), n_steps=8, seed=0).learn(64)
    from_sb3(model)
    from_sb3(MaskablePPO("MlpPolicy", make_vec_env("Yatzy-v0", n_envs=8)))
    learning, converting = caplog.messages
    assert ("illegal action" in learning, "MaskablePPO" in learning) == (True, True)
    assert "PPO learned without action masks, and from_sb3 adds them" in converting
