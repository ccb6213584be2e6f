"""Says what to write in place of a key that a config does not take."""

from pathlib import Path
from typing import Any

from yatzy_agents.learners.settings import CONFIGS
from yatzy_env.errors import for_caller, shown, suggestion

_FIXED = "it is fixed here, so leave it out, or train with SB3 itself and use from_sb3"
#: What stable-baselines3 and others call a setting: the key that a learner must have for the advice
#: to hold, and the advice.
_OTHER_NAMES = {
    name: (key, advice or f"use '{key}'")
    for names, key, advice in (
        ("n_timesteps total_timesteps timesteps total_steps", "steps", ""),
        ("lr", "learning_rate", ""),
        ("lr_schedule scheduler", "schedule", ""),
        ("num_envs", "n_envs", ""),
        ("net_arch hidden_sizes", "layers", ""),
        ("n_layers num_layers", "layers", "give 'layers' a width for each, such as [128, 128]"),
        ("policy_kwargs", "network", "use 'layers', or name your own 'network'"),
        ("policy", "network", "leave it out, and set 'layers' or 'network'"),
        ("discount", "gamma", ""),
        ("minibatch_size", "batch_size", ""),
        ("update_epochs", "n_epochs", ""),
        ("vf_coef", "value_weight", ""),
        (
            "ent_coef entropy",
            "entropy_start",
            "use 'entropy_start' and 'entropy_end', the same for a constant weight",
        ),
        (
            "normalize",
            "reward_scale",
            "leave it out, since inputs are scaled already; 'reward_scale' scales rewards",
        ),
        ("n_step", "n_steps", "'n_steps' is a rollout's length, and 'gae_lambda' weighs returns"),
        ("target_update_interval", "target_interval", ""),
        ("exploration_initial_eps", "explore_start", ""),
        ("exploration_final_eps", "explore_end", ""),
        (
            "exploration_fraction",
            "explore_end",
            "leave it out: 'explore_start' moves to 'explore_end' over all steps",
        ),
        ("eval_freq", "evaluations", "use 'evaluations', the number of them"),
        ("n_eval_episodes eval_episodes", "eval_games", ""),
        ("episodes games", "steps", "a run's length is its 'steps', which count moves or turns"),
        ("seeds", "seed", "use 'seed', which also takes a list"),
        ("max_grad_norm learning_starts train_freq gradient_steps tau", "gamma", _FIXED),
    )
    for name in names.split()
}


def why_unknown(key: Any, settings: dict[str, Any], keys: list[str], prefix: str = "") -> str:
    """`keys` are those that the learner of these settings takes."""
    learner, entrants = settings["learner"], settings.get("entrants")
    takers = [name for name, model in CONFIGS.items() if key in model.model_fields]
    unknown = f"unknown config key {shown(f'{prefix}{key}')}"
    if key == "workers":
        instead = for_caller("the argument `workers`", "the flag --workers")
        return f"{unknown}: it is no setting of a run, so use {instead}"
    if learner == "tournament" and isinstance(entrants, dict):
        if takers:
            inner = [f"entrants.{name}.{key}" for name in entrants]
            return f"'{key}' is set for each entrant: use {' or '.join(inner)}"
        keys = [*keys, *(key for model in CONFIGS.values() for key in model.model_fields)]
    if key in _OTHER_NAMES and _OTHER_NAMES[key][0] in keys:
        return f"{unknown}: {_OTHER_NAMES[key][1]}"
    if key == "sweep":
        sweep = for_caller("yatzy_agents.cluster.sweeps.sweep", "yatzy sweep")
        return f"this config has a `sweep` section: run it with `{sweep}`"
    if takers and learner != "tournament":
        return (
            f"the learner {Path(learner).name} takes no '{prefix}{key}': leave it out, "
            f"or set `learner` to {' or '.join(takers)}"
        )
    return f"{unknown}: {suggestion(key, dict.fromkeys(keys))}"
