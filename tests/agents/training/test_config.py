import re
from pathlib import Path

import pytest

from tests.support.commands import ROOT, refusal
from yatzy_agents.cli.options import changes_from
from yatzy_agents.learners.settings import CONFIGS
from yatzy_agents.sweeps.config import SweepConfig
from yatzy_agents.training.config import load_config, to_yaml, validated
from yatzy_agents.training.config_files import STOCK, read_config
from yatzy_env import YatzyError

TEXT = "learner: ppo\nlearning_rate: 3e-4\nsteps: 5_000_000\n"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("ppo", "PPO").encode("utf-16"),
        TEXT.replace("5_000_000", "5e6").replace(": ", ":\t").encode(),
        TEXT.replace("5_000_000", "5,000,000").replace("learner: ppo", "extends: PPO").encode(),
        TEXT.replace("5_000_000", "5 000 000").encode(),
        b"{steps: 5,000,000, learning_rate: 3e-4}",
    ],
)
def test_config__reads_as_meant(data):
    Path("mine.yaml").write_bytes(data)
    config = load_config("mine.yaml")
    assert (config.learning_rate, config.steps) == (0.0003, 5_000_000)


@pytest.mark.parametrize(
    "name",
    sorted(path.stem for path in STOCK.glob("*.yaml") if path.stem not in ("sweep", "ablation")),
)
def test_stock_config__is_found_by_name_and_survives_being_written(name):
    Path("resolved.yaml").write_text(to_yaml(load_config(name)))
    assert load_config("resolved.yaml") == load_config(f"configs/{name}.yaml")


def test_set__reaches_entrants_and_the_seed_reaches_all():
    config = load_config("default", changes_from(["entrants.ppo.layers=[8, 8]", "seed=5"]))
    assert config.entrants["ppo"].layers == [8, 8]
    assert {entrant.seed for entrant in config.entrants.values()} == {5}
    assert SweepConfig.read(read_config("sweep", {"sweep.trials": 3})).search.trials == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("learning_rat: 1", "did you mean 'learning_rate'"),
        ("learner: pp0", "did you mean 'ppo'"),
        ("steps: many", "bad value 'many' for 'steps'"),
        ("layers: [1,024]", "line 1: '1,024' may be one number or several"),
        ("learning_rate: 0,001", "without a comma, as 0.001"),
        ("{learning_rate: 1,5}", "without a comma, as 1.5"),
        ("value_weight: 1,000", "as 1.000 or 1_000"),
        ("steps: 500.000", "such as 500_000"),
        ("without_init: 1", "must hold settings"),
        ("steps: true", "should be a number"),
        ("steps: 1.5", "for 'steps'"),
        ("gamma: 2", "less than or equal to 1"),
        ("learning_rate: .nan", "learning_rate"),
        ("{learner: sb3-ppo, batch_size: 1000}", "must divide"),
        ("steps: 1\nsteps: 2", "duplicate key"),
        ("steps: [1", "not valid YAML"),
        ("steps: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("", "must hold lines"),
        ("version: 2", "upgrade"),
        ("extends: bad.yaml", "circle"),
        ("n_timesteps: 5", "use 'steps'"),
        ("ent_coef: 0.1", "use 'entropy_start'"),
        ("learner: &a [*a]", "aliases stand for over"),
        ("device: abacus", "device 'abacus'"),
        ("opponent: gredy", "did you mean 'greedy'"),
        ("extends: default\nsteps: 5", "entrants.ppo.steps"),
        pytest.param("#" * 70_000, "limit is 65,536 bytes", id="large"),
        pytest.param("steps: " + "[" * 5000, "not valid YAML", id="deep"),
        pytest.param(
            "layers: [&a0 [1,1], "
            + ", ".join(f"&a{n + 1} [*a{n},*a{n},*a{n}]" for n in range(14))
            + "]",
            "aliases stand for over",
            id="aliases",
        ),
    ],
)
def test_train__refuses_a_bad_config_before_it_makes_a_folder(text, words):
    Path("bad.yaml").write_text(text)
    assert words in refusal("train", "bad.yaml")
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("sweep.trails=2", "did you mean 'trials'"),
        ("sweep.space={gama: [1]}", "did you mean 'gamma'"),
        ("sweep.space={gamma: {low: 0.5, high: 2}}", "less than or equal to 1"),
        ("sweep.space={gamma: {low: 1, high: 0}}", "low under high"),
        ("sweep.seeds=[1, 1]", "repeats a seed"),
        ("sweep.space={steps: [1,000,000, 2,000,000]}", "write 1_000_000"),
        ("steps", "key=value"),
    ],
)
def test_sweep__refuses_a_bad_search(change, words):
    assert words in refusal("sweep", "sweep", "--set", change)


def test_grouped_number__is_read_in_a_set_an_entrant_and_a_users_own_setting():
    Path("mine.yaml").write_text("entrants: {a: {steps: 1,000,000}, b: {gamma: 1.000}}")
    first, second = load_config("mine.yaml", {"learner": "tournament"}).entrants.values()
    assert (first.steps, second.gamma) == (1_000_000, 1)
    assert (
        load_config(ROOT / "examples/my_learner.yaml", changes_from(["steps=1,024"])).steps == 1024
    )


#: Keys that people try, and the only settings that an answer to each may lead to.
TRIED = {
    **dict.fromkeys(["epochs", "batch", "eval_steps", "lambda", "epsilon", "n_games", "eps"], ""),
    **dict.fromkeys(["timesteps", "episodes", "games"], "steps"),
    **dict.fromkeys(["entropy", "ent_coef"], "entropy_start entropy_end"),
    "lr": "learning_rate",
    "n_step": "n_steps gae_lambda",
    "num_envs": "n_envs",
    "n_layers": "layers",
    "seeds": "seed",
    "rewards": "reward",
    "exploration_final_eps": "explore_end",
}


@pytest.mark.parametrize("learner", ["ppo", "dqn", "value", "win", "selfplay"])
def test_unknown_key__leads_only_to_a_setting_of_its_meaning_that_the_learner_has(learner):
    for key, allowed in TRIED.items():
        with pytest.raises(YatzyError) as error:
            validated({"learner": learner, key: 1})
        named = set(re.findall(r"'(\w+)'", str(error.value))) - {key}
        assert named <= set(allowed.split()) & CONFIGS[learner].model_fields.keys(), key
        assert named or "choose from" in str(error.value)


@pytest.mark.parametrize(
    ("name", "rate", "entropy"),
    [
        ("sb3-ppo", 4e-3, 0.2),
        ("ppo-long", 5e-3, 0.08),
        ("ppo-pool", 1e-4, 0.01),
        ("win", 2e-3, None),
    ],
)
def test_stock_config__has_the_rates_that_its_published_figures_had(name, rate, entropy):
    config = load_config(name)
    assert (config.learning_rate, getattr(config, "entropy_start", None)) == (rate, entropy)
