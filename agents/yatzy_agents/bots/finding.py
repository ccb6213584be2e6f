"""Makes the agent that a user's Python file, folder or `module:Name` holds."""

import inspect
from collections.abc import Callable
from typing import Any

from yatzy_agents.bots import user_code
from yatzy_env.envs.agent import Agent
from yatzy_env.errors import AgentError, YatzyError
from yatzy_env.rules import DEFAULT, Rules


def _arguments(maker: Callable[..., Any], seed: int, rules: Rules) -> dict[str, Any]:
    """Those of `seed` and `rules` that it asks for. Its own default may serve the default rules."""
    asked = inspect.signature(maker).parameters
    arguments: dict[str, Any] = {"seed": seed} if "seed" in asked else {}
    if "rules" in asked and (rules != DEFAULT or asked["rules"].default is inspect.Parameter.empty):
        arguments["rules"] = rules
    return arguments


def _only_agent(place: str) -> Any:
    """A file's own class with `act`, or its one object of that. Failing those, any agent in it."""
    module = user_code.module_of(place, "agent")
    acting = {
        name: each
        for name, each in vars(module).items()
        if not name.startswith("_")
        and not inspect.ismodule(each)
        and callable(getattr(each, "act", None))
        if not inspect.isabstract(each)
    }
    own = {name: each for name, each in acting.items() if each.__module__ == module.__name__}
    made = {type(each) for each in own.values()}
    found = {
        name: each for name, each in own.items() if not (inspect.isclass(each) and each in made)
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


def users_agent(name: str, seed: int, rules: Rules) -> Agent:
    """The name is of an agent, or of a class or function that makes one."""
    try:
        place, attribute = user_code.parts_of(name)
        found = user_code.find(name, "agent") if attribute else _only_agent(place)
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
