"""Finds which game a stable-baselines3 model learned, and on which observations.

A saved model keeps no environment. It does keep its observation space, which notes the rules, the
last observations that it met, and its optimizer's state.
"""

from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize

from yatzy_agents.exporting.torch_modules import EVERY_INPUT, Inputs
from yatzy_env.engine.views import layout
from yatzy_env.envs.episodes import bounds, rules_of_space
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import Rules, RulesLike
from yatzy_env.rules.dice import N_DICE, N_FACES
from yatzy_env.rules.rows import read_turns

_PASS_STATISTICS = "pass that, as from_sb3(model, VecNormalize.load(path, env))"
_CHANGED_OBSERVATIONS = (
    "this model learned on changed observations, and would play wrongly without that change. "
    f"If it was a VecNormalize, {_PASS_STATISTICS}; for another wrapper, put the change in a "
    "torch module, and use from_torch"
)
#: How far, on average, a die's column may come back wrong. Statistics that were saved a little
#: after the model are within it.
_MOST_DRIFT = 0.05


def learned_rules(model: Any, asked: RulesLike) -> Rules:
    """Rules that are asked for, or that its environment plays, must be those that it learned."""
    learned, at_hand = rules_of_space(model.observation_space), _rules_of_env(model.env)
    has_played_there = at_hand is not None and model._last_obs is not None
    if learned is None or has_played_there:
        learned = at_hand
    if learned is None and asked is None:
        raise YatzyError(
            "this model does not say which rules it learned: if it was trained on Yatzy-v0 or "
            'YatzyDuel-v0, name them, as from_sb3(model, rules="forced-joker")'
        )
    rules = Rules.named(asked or at_hand or learned)
    try:
        rules.require(learned or rules, "the model")
    except YatzyError as error:
        raise YatzyError(
            f"{error}. If it went on to learn {rules} before it was saved, first set "
            "model.observation_space to that environment's"
        ) from None
    return rules


def _rules_of_env(env: Any) -> Rules | None:
    if env is None:
        return None
    if noted := rules_of_space(env.observation_space):
        return noted
    return env.get_attr("rules", [0])[0] if _is_open(env) and env.has_attr("rules") else None


def _is_open(env: Any) -> bool:
    """The processes of a closed `SubprocVecEnv` answer nothing."""
    return env is not None and not getattr(env.unwrapped, "closed", False)


def learned_inputs(model: Any, rules: Rules) -> Inputs:
    """Two observations may be equally wide, but never have the same bounds."""
    space = model.observation_space
    is_box = isinstance(space, gymnasium.spaces.Box)
    if is_box and getattr(model.action_space, "n", None) == rules.n_actions:
        for inputs in EVERY_INPUT:
            low, high = bounds(*inputs, rules)
            if space.shape == low.shape and np.allclose([space.low, space.high], [low, high]):
                return inputs
    raise YatzyError(
        "from_sb3 needs a model trained on Yatzy-v0's or YatzyDuel-v0's own observation, and this "
        f"one's spaces are not those of the rules {rules}: pass `rules=` if it played others. If "
        "a wrapper changed its observations, put the change in a torch module, and use from_torch"
    )


def learned_statistics(model: Any, given: Any, inputs: Inputs, rules: Rules) -> Any:
    """The `VecNormalize` that changed its observations, or None if nothing did."""
    normalize = model.get_vec_normalize_env() if given is None else given
    if not isinstance(normalize, VecNormalize | None):
        raise YatzyError(f"vec_normalize must be a VecNormalize, not {shown(normalize)}")
    _check_wrappers(model, inputs, rules)
    was_plain = _learned_plain(model, inputs, rules)
    if normalize is not None and normalize.norm_obs:
        if was_plain:
            raise YatzyError(
                "this model learned on plain observations, which that VecNormalize would change: "
                "leave it out, and load the model without it"
            )
        _check_statistics(model, normalize, inputs, rules)
        return normalize
    if was_plain is False:
        raise YatzyError(_CHANGED_OBSERVATIONS)
    may_have_had_one = model._last_original_obs is not None and model._n_updates
    if was_plain is None and normalize is None and may_have_had_one:
        raise YatzyError(
            "this model may have learned under VecNormalize, and giving it another environment "
            f"hid that: load it without `env`. If it had a VecNormalize, {_PASS_STATISTICS}"
        )
    return None


def _check_wrappers(model: Any, inputs: Inputs, rules: Rules) -> None:
    """Refuse a change to the observations that was made inside any `VecNormalize`."""
    env, original = model.env, model._last_original_obs
    if original is not None and not _are_plain(original, inputs, rules):
        raise YatzyError(_CHANGED_OBSERVATIONS)
    if _is_open(env) and any(env.env_is_wrapped(gymnasium.ObservationWrapper)):
        raise YatzyError(
            "this model's environment has an observation wrapper: put its change in a torch "
            "module, and use from_torch. If it changes nothing, load the model without `env`"
        )


def _learned_plain(model: Any, inputs: Inputs, rules: Rules) -> bool | None:
    """Whether it met the environment's own observations. None if that cannot be told."""
    if model._last_obs is not None:
        return _are_plain(model._last_obs, inputs, rules)
    # `load(env=...)` and `set_env` have cleared those, or it has not played.
    was_plain = None if inputs.is_row else _gradients_were_plain(model.policy, inputs, rules)
    if was_plain is not None:
        return was_plain
    is_off_policy = isinstance(model, OffPolicyAlgorithm)  # these always keep the originals
    if model.num_timesteps and not is_off_policy and model._last_original_obs is None:
        return True
    return None


def _dice_columns(inputs: Inputs, rules: Rules) -> slice:
    """The row begins with the dice, and the others' solo forms end with them."""
    if inputs.is_row:
        return slice(0, N_DICE)
    columns = layout(inputs.observation)
    end = columns.width(1, rules)
    return slice(end - columns.DICE_BLOCK.shape[1], end)


def _are_plain(seen: np.ndarray, inputs: Inputs, rules: Rules) -> bool:
    low, high = bounds(*inputs, rules)
    if ((seen < low) | (seen > high)).any():
        return False
    if not inputs.is_row:
        rolls = {roll.tobytes() for roll in layout(inputs.observation).DICE_BLOCK}
        dice = seen[:, _dice_columns(inputs, rules)].astype(np.float32)
        has_open_box = (seen[:, : rules.n_boxes] == 1).any(1).all()
        return bool(has_open_box) and all(each.tobytes() in rolls for each in dice)
    try:
        read_turns(seen.astype(np.int64), rules)
    except YatzyError:
        return False
    return bool((seen == seen.round()).all())


def _gradients_were_plain(policy: Any, inputs: Inputs, rules: Rules) -> bool | None:
    """In a plain observation, each die's six columns sum to 1. So the first layer's gradients have
    the same sum for every die, and so has Adam's running mean of them. Normalising undoes that.

    None if there is no such mean, or if a user's own layers may come first.
    """
    is_stock = type(policy).__module__.startswith(("stable_baselines3.", "sb3_contrib."))
    if not is_stock or policy.features_extractor_class is not FlattenExtractor:
        return None
    group = policy.optimizer.param_groups[0]
    mean = policy.optimizer.state.get(group["params"][0], {}).get("exp_avg")
    if mean is None or not mean.any() or group.get("weight_decay"):
        return None
    dice = mean.cpu().numpy()[:, _dice_columns(inputs, rules)][:, : N_DICE * N_FACES]
    sums = dice.reshape(-1, N_DICE, N_FACES).sum(2)
    return bool(np.ptp(sums, axis=1).max() < 1e-3 * np.abs(dice).max())


def _check_statistics(model: Any, normalize: Any, inputs: Inputs, rules: Rules) -> None:
    """The right statistics turn the model's last observations back into real dice."""
    statistics, seen = normalize.obs_rms, model._last_obs
    fits = statistics.mean.shape == model.observation_space.shape
    if fits and seen is None:  # then all that shows is whether they have met any games
        fits = statistics.count > model.num_timesteps / 100
    elif fits:
        first = _dice_columns(inputs, rules).start
        columns = slice(first, first + N_DICE * (1 if inputs.is_row else N_FACES))
        dice = normalize.unnormalize_obs(seen)[:, columns]
        low, high = (1, N_FACES) if inputs.is_row else (0, 1)
        errors = np.abs(dice - dice.round().clip(low, high)) / (high - low)
        fits = errors[np.abs(seen[:, columns]) < normalize.clip_obs].mean() < _MOST_DRIFT
    if not fits:
        raise YatzyError(
            "this VecNormalize does not hold the statistics with which the model learned: save "
            f"the training's own together with the model, and {_PASS_STATISTICS}"
        )
