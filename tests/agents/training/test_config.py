from pathlib import Path

import pytest

from tests.support.commands import refusal
from yatzy_agents.training.config_files import STOCK, load_config, parse_sets, to_yaml
from yatzy_agents.training.sweep_config import SweepConfig

TEXT = "learner: ppo\nlearning_rate: 3e-4\nsteps: 5_000_000\n"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("ppo", "PPO").encode("utf-16"),
        TEXT.replace("5_000_000", "5e6").replace(": ", ":\t").encode(),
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
    config = load_config("default", parse_sets(["entrants.ppo.layers=[8, 8]", "seed=5"]))
    assert config.entrants["ppo"].layers == [8, 8]
    assert {entrant.seed for entrant in config.entrants.values()} == {5}
    assert SweepConfig.load("sweep", {"sweep.trials": 3}).search.trials == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("learning_rat: 1", "did you mean 'learning_rate'"),
        ("learner: pp0", "did you mean 'ppo'"),
        ("steps: many", "bad value 'many' for 'steps'"),
        ("steps: true", "should be a number"),
        ("steps: 1.5", "for 'steps'"),
        ("gamma: 2", "less than or equal to 1"),
        ("learning_rate: .nan", "learning_rate"),
        ("batch_size: 1000", "must divide"),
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
        ("steps", "key=value"),
    ],
)
def test_sweep__refuses_a_bad_search(change, words):
    assert words in refusal("sweep", "sweep", "--set", change)
