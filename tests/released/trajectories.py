"""Plays every environment from fixed seeds, through released names only.

`freeze.py` stores what a release gives, and the tests play the same again.
"""

import functools
import hashlib

import gymnasium
import numpy as np

import yatzy_agents
import yatzy_env

START = {"ones": 3, "fours": 16, "fives": 20, "sixes": 18, "yatzy": 50}
STEPS = 90


def choose(masks, step):
    """Legal actions by arithmetic alone, so that no library's generator decides them."""
    masks = np.atleast_2d(masks)
    picks = (step * 7919 + np.arange(len(masks)) * 104_729 + step**2) % masks.sum(1)
    return (masks.cumsum(1) > picks[:, None]).argmax(1)


def plain(value):
    """Any output as nested lists, with each array's type."""
    if isinstance(value, dict):
        return [[key, plain(value[key])] for key in sorted(value)]
    if isinstance(value, list | tuple) or getattr(value, "dtype", None) == np.dtype(object):
        return [plain(item) for item in value]
    return [str(value.dtype), value.tolist()] if isinstance(value, np.ndarray) else value


def digest(*outputs):
    return hashlib.sha256(repr(plain(outputs)).encode()).hexdigest()[:8]


def bounds(space):
    return digest(space.low, space.high)


def single(name, **settings):
    env = gymnasium.make(name, **settings)
    yield bounds(env.observation_space)
    yield digest(env.reset(seed=11))
    yield from go_on(env)


def go_on(env):
    for step in range(STEPS):
        action = 99 if step == 50 else choose(env.unwrapped.action_masks(), step)[0]
        yield digest(outputs := env.step(action))
        if outputs[2]:
            yield digest(env.reset())


def vector(name, **settings):
    env = gymnasium.make_vec(name, 300, **settings)
    yield bounds(env.observation_space)
    yield digest(env.reset(seed=12))
    yield from go_on_in_batch(env)


def go_on_in_batch(env):
    for step in range(STEPS):
        actions = choose(env.action_masks(), step)
        actions[step % len(actions)] += 99 * (step % 9 == 0)
        *arrays, info = env.step(actions)
        if final := info.get("final_info"):  # Gymnasium gives the other entries no meaning
            final["action_mask"] = final["action_mask"][final["_action_mask"]]
        yield digest((*arrays, info))


def sb3(name, **settings):
    env = yatzy_env.sb3.make_vec_env(name, 20, seed=13, **settings)
    yield digest(env.reset())
    released = {"action_mask", "terminal_observation", "total", "opponent_total", "seat", "yatzy"}
    for step in range(STEPS):
        *arrays, infos = env.step(choose(env.action_masks(), step))
        yield digest(arrays, [{key: info[key] for key in released & set(info)} for info in infos])


def aec(**settings):
    env = yatzy_env.aec_env(**settings)
    env.reset(seed=14)
    yield from go_on_by_turns(env)


def go_on_by_turns(env):
    for step, player in enumerate(env.agent_iter()):
        seen, _, ended, *_ = last = env.last()
        yield digest(player, last)
        env.step(None if ended else choose(seen["action_mask"], step)[0])


def engine(seats):
    yield from go_on_in_games(yatzy_env.Games(200, seats, 15, first_game=10**14))


def go_on_in_games(games):
    for step in range(STEPS):
        gains = games.step(choose(games.masks(), step))
        yield digest(gains, games.rows(), games.observations(), games.totals, games.numbers)
        games.reset(games.done)


def agent(name):
    yield from play_of(yatzy_agents.load(name, seed=3))


def play_of(player):
    games = yatzy_env.Games(100, 2, 16)
    while len(live := np.flatnonzero(~games.done)):
        yield digest(actions := np.asarray(player.act(games.rows(live))))
        games.step(actions, which=live)


def against(play, opponent, **settings):
    return play("YatzyDuel-v0", opponent=yatzy_agents.load(opponent, seed=4), **settings)


CASES = {
    f"{play.__name__} {name} {label}": functools.partial(play, name, **settings)
    for name in ("Yatzy-v0", "YatzyDuel-v0")
    for play, label, settings in (
        (single, "features", {}),
        (single, "position", {"observation": "position", "start_card": START}),
        (vector, "next-step", {}),
        (vector, "same-step", {"autoreset_mode": "same_step", "start_card": START}),
        (vector, "position", {"observation": "position"}),
        (sb3, "features", {}),
    )
}
CASES |= {
    "vector against heuristic": functools.partial(against, vector, "heuristic", seat=1),
    "vector against random": functools.partial(against, vector, "random"),
    "aec features": aec,
    "aec position": functools.partial(aec, observation="position", start_card=START),
    "engine solo": functools.partial(engine, 1),
    "engine duel": functools.partial(engine, 2),
}
CASES |= {
    f"agent {name}": functools.partial(agent, name) for name in ("random", "greedy", "heuristic")
}
