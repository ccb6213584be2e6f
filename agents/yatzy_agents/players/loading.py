"""Finds an agent by name, path or `module:attribute`."""

import functools
import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from yatzy_agents.players.baselines import Greedy, Heuristic, Optimal
from yatzy_agents.players.robots import LEVELS, Robot
from yatzy_env.agent import Agent, RandomAgent
from yatzy_env.errors import AgentError, YatzyError, shown, suggestion

SHIPPED = Path(__file__).parent / "shipped"
ROBOT_FILE = "robot.onnx"

#: To add an agent, add its name and a function from a seed to the agent.
_BUILDERS: dict[str, Callable[[int], Agent]] = {
    "random": RandomAgent,
    "greedy": lambda seed: Greedy(),
    "heuristic": lambda seed: Heuristic(),
    "optimal": lambda seed: Optimal(),
    **{
        name: functools.partial(Robot, SHIPPED / f"{name}.onnx", LEVELS[-1])
        for name in ("ppo", "dqn", "value", "robot")
    },
    **{level: functools.partial(Robot, SHIPPED / ROBOT_FILE, level) for level in LEVELS},
}
NAMES = tuple(_BUILDERS)
#: The modules that `load` found outside the installed packages.
users_modules: set[ModuleType] = set()
_IMPORT_PATH = re.compile(r"(?P<module>[\w.]+|.+\.py):(?P<attribute>[\w.]+)")


def load(source: str | os.PathLike[str], seed: int = 0) -> Agent:
    """An agent from a name, a run folder, an .onnx file, or "module:attribute".

    A name wins over a path: write `./ppo` for a folder called ppo. "FILE.onnx@easy" is a level.
    """
    text = os.fspath(source)
    if isinstance(source, str) and source in _BUILDERS:
        return _BUILDERS[source](seed)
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
    if match := _IMPORT_PATH.fullmatch(text):
        return _users_agent(match["module"], match["attribute"], seed)
    raise YatzyError(
        f"unknown agent {shown(text)}: it is no name, run folder, .onnx file or "
        f"module:attribute; {suggestion(text, NAMES)}"
    )


def named(agent: Any, seed: int = 0) -> tuple[str, Agent]:
    """A name and an agent, from what `load` takes, from an agent, or from a (name, agent) pair."""
    if isinstance(agent, tuple):
        return agent[0], named(agent[1], seed)[1]
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent), load(agent, seed)
    if not callable(getattr(agent, "act", None)):
        raise YatzyError(f"an agent needs act(rows), which {shown(agent)} lacks")
    return str(getattr(agent, "name", type(agent).__name__)), agent


@functools.cache
def win_estimator() -> Robot:
    """The shipped robot, whose chances of winning serve hints, reviews and duels."""
    return Robot(SHIPPED / ROBOT_FILE)


def _users_agent(module: str, attribute: str, seed: int) -> Agent:
    """The attribute is an agent, or a class or function that makes one, with `seed` if it asks."""
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        source = importlib.import_module(module)
        if "site-packages" not in Path(source.__file__ or "").parts and not module.startswith(
            "yatzy_"
        ):
            users_modules.add(source)
        found: Any = functools.reduce(getattr, attribute.split("."), source)
        if inspect.isclass(found) or (callable(found) and not hasattr(found, "act")):
            found = found(seed=seed) if "seed" in inspect.signature(found).parameters else found()
    except Exception as error:
        reason = f"{type(error).__name__}: {error}"
        raise AgentError(f"cannot load the agent {module}:{attribute}: {reason}") from error
    if not callable(getattr(found, "act", None)):
        raise AgentError(f"{module}:{attribute} is no agent: give it a method act(rows)")
    return found
