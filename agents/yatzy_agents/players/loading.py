"""Finds an agent by name, path or `module:attribute`."""

import functools
import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from yatzy_agents.aliases import released_names
from yatzy_agents.exact.spread import SpreadEstimator
from yatzy_agents.players import user_code
from yatzy_agents.players.baselines import Greedy, Heuristic, Optimal
from yatzy_agents.players.robots import LEVELS, Robot
from yatzy_env.envs.agent import Agent, RandomAgent, declared_rules, require_rules
from yatzy_env.errors import AgentError, YatzyError, shown, suggestion
from yatzy_env.rules import DEFAULT, Rules, RulesLike

SHIPPED = Path(__file__).parent / "shipped"
ROBOT_FILE = "robot.onnx"
Player = tuple[str, Agent]

#: To add an agent, add its name and a function from a seed and rules to the agent.
_FOR_ANY_RULES: dict[str, Callable[[int, Rules], Agent]] = {
    "random": RandomAgent,
    "greedy": lambda seed, rules: Greedy(rules),
    "heuristic": lambda seed, rules: Heuristic(rules),
    "optimal": lambda seed, rules: Optimal(rules),
}
#: The file and the level of each shipped agent. They play the default rules.
_TRAINED = {name: (f"{name}.onnx", LEVELS[-1]) for name in ("ppo", "dqn", "value", "robot")} | {
    level: (ROBOT_FILE, level) for level in LEVELS
}
NAMES = (*_FOR_ANY_RULES, *_TRAINED)
__getattr__ = released_names(__name__)


def load(source: str | os.PathLike[str], seed: int = 0, rules: RulesLike = None) -> Agent:
    """An agent from a name, a run folder, an .onnx file, or "module:attribute".

    A name wins over a path: write `./ppo` for a folder called ppo. "FILE.onnx@easy" is a level.
    An agent of other `rules` is refused. Without them, a robot's file says its own.
    """
    asked = Rules.named(rules)
    if isinstance(source, str) and source in _TRAINED and asked != DEFAULT:
        raise YatzyError(
            f"the agent {source} is for the rules {DEFAULT}, not {asked}: use "
            f"{', '.join(_FOR_ANY_RULES)}, or train one under those rules"
        )
    agent = _find(source, seed, asked)
    if rules is not None:
        require_rules(agent, asked, os.fspath(source))
    return agent


def _find(source: str | os.PathLike[str], seed: int, rules: Rules) -> Agent:
    text = os.fspath(source)
    if isinstance(source, str) and source in _FOR_ANY_RULES:
        return _FOR_ANY_RULES[source](seed, rules)
    if isinstance(source, str) and source in _TRAINED:
        return Robot(SHIPPED / _TRAINED[source][0], _TRAINED[source][1], seed)
    place, at, level = text.rpartition("@")
    if not (at and level in LEVELS):
        place, level = text, LEVELS[-1]
    if os.path.isdir(place):  # noqa: PTH112 - unlike Path.is_dir, it takes overlong names
        if not (Path(place) / ROBOT_FILE).exists():
            raise YatzyError(
                f"{place} holds no {ROBOT_FILE}: finish the run with `yatzy train --resume --out "
                f"{place}`, or export its best checkpoint with `yatzy export {place}`"
            )
        return Robot(Path(place) / ROBOT_FILE, level, seed)
    if os.path.exists(place) or place.endswith(".onnx"):  # noqa: PTH110
        return Robot(place, level, seed)
    if user_code.IMPORT_PATH.fullmatch(text):
        return _users_agent(text, seed, rules)
    raise YatzyError(
        f"unknown agent {shown(text)}: it is no name, run folder, .onnx file or "
        f"module:attribute; {suggestion(text, NAMES)}"
    )


def named(agent: Any, seed: int = 0, rules: RulesLike = None) -> Player:
    """A name and an agent, from what `load` takes, from an agent, or from a (name, agent) pair."""
    given, agent = agent if isinstance(agent, tuple) else (None, agent)
    if isinstance(agent, str | os.PathLike):
        name, agent = os.fspath(agent), load(agent, seed, rules)
    elif callable(getattr(agent, "act", None)):
        name = str(getattr(agent, "name", type(agent).__name__))
    else:
        raise YatzyError(f"an agent needs act(rows), which {shown(agent)} lacks")
    name = name if given is None else given
    if rules is not None:
        require_rules(agent, Rules.named(rules), name)
    return name, agent


def line_up(
    agents: Sequence[Any], seed: int = 0, rules: RulesLike = None
) -> tuple[list[Player], Rules]:
    """The players of one measure, and its rules: those given, or else those of the first agent
    that declares any, or else the default. An agent of other rules is refused."""
    if rules is None:
        agents = [each if plays_any_rules(each) else named(each, seed) for each in agents]
        loaded = (each[1] for each in agents if not plays_any_rules(each))
        rules = next(filter(None, map(declared_rules, loaded)), None)
    rules = Rules.named(rules)
    return [named(each, seed, rules) for each in agents], rules


def plays_any_rules(agent: Any) -> bool:
    source = agent[1] if isinstance(agent, tuple) else agent
    return isinstance(source, str) and source in _FOR_ANY_RULES


def win_estimator(rules: RulesLike = None) -> Any:
    """Gives hints, reviews and duels their chances of winning: the shipped robot, or under other
    rules the solver's mean and spread."""
    rules = Rules.named(rules)
    return _shipped_robot() if rules == DEFAULT else SpreadEstimator(rules)


@functools.cache
def _shipped_robot() -> Robot:
    return Robot(SHIPPED / ROBOT_FILE)


def _arguments(maker: Callable[..., Any], seed: int, rules: Rules) -> dict[str, Any]:
    """Those of `seed` and `rules` that it asks for. Its own default may serve the default rules."""
    asked = inspect.signature(maker).parameters
    arguments: dict[str, Any] = {"seed": seed} if "seed" in asked else {}
    if "rules" in asked and (rules != DEFAULT or asked["rules"].default is inspect.Parameter.empty):
        arguments["rules"] = rules
    return arguments


def _users_agent(name: str, seed: int, rules: Rules) -> Agent:
    """The name is of an agent, or of a class or function that makes one."""
    try:
        found = user_code.find(name, "agent")
    except YatzyError as error:
        raise AgentError(str(error)) from error
    try:
        if inspect.isclass(found) or (callable(found) and not hasattr(found, "act")):
            found = found(**_arguments(found, seed, rules))
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot load the agent {name}: {user_code.described(error)}") from error
    if not callable(getattr(found, "act", None)):
        raise AgentError(f"{name} is no agent: give it a method act(rows)")
    return found
