"""Makes the agent that a user's object, class, Python file, folder or `module:Name` stands for."""

import functools
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from yatzy_agents.bots import user_code
from yatzy_agents.bots.imports import Imports
from yatzy_agents.bots.seeds import seed_for_bots
from yatzy_agents.bots.user_code import Code
from yatzy_env.envs.agent import Agent
from yatzy_env.errors import AgentError, YatzyError
from yatzy_env.rules import DEFAULT, Rules


def made(maker: Callable[..., Any], seed: int, rules: Rules) -> Any:
    """With those of `seed` and `rules` that it asks for. Its own default may serve our default."""
    asked = inspect.signature(maker).parameters
    arguments: dict[str, Any] = {"seed": seed} if "seed" in asked else {}
    if "rules" in asked and (rules != DEFAULT or asked["rules"].default is inspect.Parameter.empty):
        arguments["rules"] = rules
    return maker(**arguments)


def is_maker(thing: object) -> bool:
    """Whether it is a class or a function that makes an agent, and no agent itself."""
    return inspect.isclass(thing) or (callable(thing) and not hasattr(thing, "act"))


def _only_agent(module: ModuleType, place: str) -> Any:
    """A file's own class with `act`, or its one object of that. Failing those, any agent in it."""
    acting = {
        name: each
        for name, each in vars(module).items()
        if not name.startswith("_")
        and not inspect.ismodule(each)
        and callable(getattr(each, "act", None))
        if not inspect.isabstract(each)
    }
    own = {name: each for name, each in acting.items() if each.__module__ == module.__name__}
    kinds = {type(each) for each in own.values()}
    found = {
        name: each for name, each in own.items() if not (inspect.isclass(each) and each in kinds)
    }
    if not found and callable(getattr(module, "act", None)):
        return module
    found = found or {
        name: each
        for name, each in acting.items()
        if not (inspect.isclass(each) and user_code.is_ours(each))
    }
    if len(set(map(id, found.values()))) == 1:
        return found.popitem()[1]
    cure = (
        f"several agents ({', '.join(found)}): keep one, or name one as {place}:Name"
        if found
        else "no agent: give it a class with a method act(rows), or begin a helper's name with _"
    )
    raise YatzyError(f"cannot load the agent {place}: it holds {cure}")


def _found(code: Code) -> Any:
    place, attribute = user_code.parts_of(code)
    try:
        return code.found if attribute or code.given is not None else _only_agent(code.found, place)
    except YatzyError as error:
        raise AgentError(str(error)) from error


def _made(found: Any, name: str, imports: Imports, seed: int, rules: Rules) -> Agent:
    if inspect.isfunction(found) and "rows" in inspect.signature(found).parameters:
        raise AgentError(f"{name} makes no agent: make it the method act(self, rows) of a class")
    try:
        with imports.opened():
            agent = made(found, seed, rules) if is_maker(found) else found
    except (Exception, SystemExit) as error:
        raise AgentError(f"cannot load the agent {name}: {user_code.described(error)}") from error
    if not callable(getattr(agent, "act", None)):
        raise AgentError(f"{name} is no agent: give it a method act(rows)")
    owner: Any = agent if inspect.ismodule(agent) else type(agent)
    act = inspect.getattr_static(owner, "act", None)
    is_read_anew = getattr(owner, "__module__", owner.__name__) in imports.modules
    if is_read_anew and inspect.isfunction(act) and not hasattr(act, "imports"):
        owner.act = _among_its_files(act, imports)
    return agent


def _among_its_files(act: Callable[..., Any], imports: Imports) -> Callable[..., Any]:
    """What it imports in a later move is then still of its own folder."""

    @functools.wraps(act)
    def opened(*arguments: Any, **keywords: Any) -> Any:
        with imports.opened():
            return act(*arguments, **keywords)

    opened.imports = imports  # type: ignore[attr-defined]
    return opened


def users_agent(code: Code, seed: int, rules: Rules) -> Agent:
    return _made(_found(code), str(code), code.imports, seed, rules)


def agent_for_batches(code: Code, seed: int, rules: Rules) -> Agent:
    """As `users_agent`, for a measure."""
    found = _found(code)
    make = functools.partial(_made, found, str(code), code.imports, rules=rules)
    agent = make(seed)
    is_seeded = is_maker(found) and "seed" in inspect.signature(found).parameters
    return SeededBot(agent, make, seed) if is_seeded and not user_code.is_ours(agent.act) else agent


class SeededBot:
    """A bot that asks for a seed. It is made anew for each batch, with a seed of that batch, so
    that its draws depend neither on what it played before nor on which worker plays."""

    runs_users_code = True

    def __init__(self, agent: Agent, make: Callable[[int], Agent], seed: int) -> None:
        self._agent, self._make, self._seed = agent, make, seed
        self.rules = getattr(agent, "rules", None)

    def begin(self, first_game: int) -> None:
        self._agent = self._make(seed_for_bots(self._seed, first_game))

    def act(self, rows: np.ndarray) -> np.ndarray:
        return self._agent.act(rows)
