import pytest

from yatzy_env.errors import suggestion

CHOICES = [
    *("seed", "steps", "layers", "gamma", "rules", "ppo", "dqn", "learning_rate", "eval_games"),
    *("upper_bonus", "no-joker", "easy", "master", "SERVE_HOST", "SERVE_PORT", "SERVE_API_KEY"),
]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Learning-Rate", "learning_rate"),
        ("lerning_rate", "learning_rate"),
        ("learning_rtae", "learning_rate"),
        ("layars", "layers"),
        ("stepps", "steps"),
        ("PPO", "ppo"),
        ("SERVE_APIKEY", "SERVE_API_KEY"),
    ],
)
def test_suggestion__names_what_was_misspelt(typed, meant):
    assert suggestion(typed, CHOICES) == f"did you mean '{meant}'?"


@pytest.mark.parametrize(
    "typed",
    [
        *("speed", "seeds", "n_step", "nsteps", "eps", "n_layers", "players", "games", "roles"),
        *("ddqn", "ppg", "ppo2", "learning_starts", "eval_steps", "lower_bonus", "joker"),
        *("faster", "SERVE_CORS", "SERVE_POST", "SERVE_API_ONLY", ""),
    ],
)
def test_suggestion__lists_the_choices_for_a_word_of_another_meaning(typed):
    assert suggestion(typed, CHOICES).startswith("choose from seed, steps")
