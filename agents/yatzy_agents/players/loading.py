"""Gets an agent from a name, a path, `module:attribute`, a class or an object."""

import functools
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from yatzy_agents.bots import user_code
from yatzy_agents.bots.external import COMMAND, CommandBot
from yatzy_agents.bots.finding import is_maker, users_agent
from yatzy_agents.exact.spread import SpreadEstimator
from yatzy_agents.players.baselines import Greedy, Optimal
from yatzy_agents.players.heuristic import Heuristic
from yatzy_agents.players.master import Master
from yatzy_agents.players.robots import LEVELS, Robot
from yatzy_agents.players.strengths import split_level
from yatzy_env.envs.agent import Agent, RandomAgent, require_rules
from yatzy_env.errors import AgentError, YatzyError, for_caller, shown, suggestion
from yatzy_env.rules import DEFAULT, Rules, RulesLike

SHIPPED = Path(__file__).parent / "shipped"
ROBOT_FILE = "robot.onnx"
_OTHER_LANGUAGES = (".js", ".mjs", ".ts", ".sh", ".rb", ".jar", ".exe")
Player = tuple[str, Agent]

#: To add an agent, add its name and a function from a seed and rules to the agent.
_FOR_ANY_RULES: dict[str, Callable[[int, Rules], Agent]] = {
    "random": RandomAgent,
    "greedy": lambda seed, rules: Greedy(rules),
    "heuristic": lambda seed, rules: Heuristic(rules),
    "optimal": lambda seed, rules: Optimal(rules),
}
NETWORKS = ("ppo", "ppo-raw", "ppo-selfplay", "dqn", "value", "selfplay", "robot")
#: The file and the level of each shipped agent. They play the default rules.
_TRAINED = {name: (f"{name}.onnx", LEVELS[-1]) for name in NETWORKS}
_TRAINED |= {level: (ROBOT_FILE, level) for level in LEVELS}
NAMES = (*_FOR_ANY_RULES, "master", *_TRAINED)


def load(source: Any, seed: int = 0, rules: RulesLike = None) -> Agent:
    """An agent from a name, a run folder, an .onnx file, a Python file, "module:attribute",
    "cmd:PROGRAM", or a class or function that makes one. An agent is returned as it is.

    A name wins over a path: write `./ppo` for a folder called ppo. "FILE.onnx@easy" is a level,
    and "robot@190" a strength. An agent of other `rules` is refused. Without them, a robot's
    file says its own.
    """
    asked = Rules.named(rules)
    is_shipped = isinstance(source, str) and split_level(source)[0] in (*_TRAINED, "master")
    if is_shipped and asked != DEFAULT:
        raise YatzyError(
            f"the agent {source} is for the rules {DEFAULT}, not {asked}: use "
            f"{', '.join(_FOR_ANY_RULES)}, or train one under those rules"
        )
    agent = _find(source, seed, asked)
    if rules is not None:
        require_rules(agent, asked, name_of(source))
    return agent


def _find(source: Any, seed: int, rules: Rules) -> Agent:
    if is_maker(source) or isinstance(source, user_code.Code):
        return users_agent(code_of(source), seed, rules)
    if not isinstance(source, str | os.PathLike):
        if not callable(getattr(source, "act", None)):
            cure = ': give its folder, result["run"]' * (getattr(source, "kind", "") == "training")
            raise YatzyError(f"an agent needs act(rows), which {shown(source)} lacks{cure}")
        return source
    text = os.fspath(source)
    if isinstance(source, str) and source in _FOR_ANY_RULES:
        return _FOR_ANY_RULES[source](seed, rules)
    if isinstance(source, str) and source in _TRAINED:
        return Robot(SHIPPED / _TRAINED[source][0], _TRAINED[source][1], seed)
    if source == "master":
        return Master(Robot(SHIPPED / ROBOT_FILE))
    if isinstance(source, str) and source.startswith(COMMAND):
        return CommandBot(source, rules)
    if is_users(source):
        return users_agent(code_of(source), seed, rules)
    place, asked = (text, None) if os.path.exists(text) else split_level(text)  # noqa: PTH110
    level = LEVELS[-1] if asked is None else asked
    if isinstance(source, str) and place in NAMES:
        if place not in _TRAINED or _TRAINED[place][1] != LEVELS[-1]:
            raise YatzyError(f"{place} has one strength only: write robot{text[len(place) :]}")
        return Robot(SHIPPED / _TRAINED[place][0], level, seed)
    if "@" in place and place.partition("@")[0] in _TRAINED and not os.path.exists(place):  # noqa: PTH110
        raise YatzyError(f"in {shown(text)}, write a number after the @, or {', '.join(LEVELS)}")
    if os.path.isdir(place):  # noqa: PTH112 - unlike Path.is_dir, it takes overlong names
        if _holds_python(Path(place)) and not (Path(place) / ROBOT_FILE).exists():
            raise AgentError(
                f"{place} holds no {user_code.BOT_FILE}: move its bot there, under that name"
            )
        if not (Path(place) / ROBOT_FILE).exists():
            raise AgentError(f"{place} holds no {ROBOT_FILE}: {_how_to_get_a_robot(place)}")
        return Robot(Path(place) / ROBOT_FILE, level, seed)
    if os.path.exists(place) and place.endswith(_OTHER_LANGUAGES):  # noqa: PTH110
        raise YatzyError(f'{place} is no Python: give its command, such as "cmd:node {place}"')
    if os.path.exists(place) or place.endswith(".onnx"):  # noqa: PTH110
        return Robot(place, level, seed)
    raise YatzyError(
        f"unknown agent {shown(text)}: it is no name, run folder, .onnx file, .py file or "
        f"module:attribute; {suggestion(text, NAMES)}"
    )


def _how_to_get_a_robot(folder: str) -> str:
    export = for_caller(f"export({folder!r}, FILE)", f"yatzy export {folder}")
    if first := min(Path(folder).glob("seed-*"), default=None):
        return f"name one of its seeds, such as {first}, or export the best with `{export}`"
    again = for_caller(
        "call `train` again with resume=True and export=True",
        f"run `yatzy train --resume --out {folder}`",
    )
    return f"export its best checkpoint with `{export}`, or {again}"


def _holds_python(folder: Path) -> bool:
    return any(folder.glob("*.py")) or any(folder.glob(f"*/{user_code.BOT_FILE}"))


def is_users(source: str | os.PathLike[str]) -> bool:
    """Whether `load` would run a user's Python: a file, `module:Name`, or a folder of that."""
    text = os.fspath(source)
    if isinstance(source, str) and (source in NAMES or source.startswith(COMMAND)):
        return False
    if os.path.isdir(text):  # noqa: PTH112
        return not Path(text, ROBOT_FILE).exists() and Path(text, user_code.BOT_FILE).exists()
    is_import = user_code.IMPORT_PATH.fullmatch(text) and not os.path.exists(text)  # noqa: PTH110
    return text.endswith(".py") or bool(is_import and not text.endswith(".onnx"))


def code_of(source: Any) -> user_code.Code:
    if isinstance(source, user_code.Code):
        return source
    given = None if isinstance(source, str | os.PathLike) else source
    return user_code.Code(name_of(source), "agent", given)


def name_of(agent: Any) -> str:
    """Of what `load` takes, or of a (name, agent) pair."""
    if isinstance(agent, tuple):
        return agent[0]
    is_name = isinstance(agent, str | os.PathLike)
    return str(os.fspath(agent)) if is_name else user_code.name_of_object(agent)


def distinct_names(agents: Iterable[Any]) -> list[str]:
    names: list[str] = []
    for number, name in enumerate(map(name_of, agents), 1):
        names.append(f"{name} #{number}" if name in names else name)
    return names


def source_of(agent: Any) -> Any:
    """Without the name, if it is a pair."""
    return agent[1] if isinstance(agent, tuple) else agent


def named(agent: Any, seed: int = 0, rules: RulesLike = None) -> Player:
    """A name and an agent, from what `name_of` takes."""
    source = source_of(agent)
    if rules is not None and not (is_maker(source) or isinstance(source, str | os.PathLike)):
        require_rules(source, Rules.named(rules), name_of(agent))
    return name_of(agent), load(source, seed, rules)


def plays_any_rules(agent: Any) -> bool:
    return isinstance(source := source_of(agent), str) and source in _FOR_ANY_RULES


def win_estimator(rules: RulesLike = None) -> Any:
    """Gives hints, reviews and duels their chances of winning: the shipped robot, or under other
    rules the solver's mean and spread."""
    rules = Rules.named(rules)
    return _shipped_robot() if rules == DEFAULT else SpreadEstimator(rules)


@functools.cache
def _shipped_robot() -> Robot:
    return Robot(SHIPPED / ROBOT_FILE)
