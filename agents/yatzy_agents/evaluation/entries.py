"""Turns what a caller names into the players of one measure."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any

from yatzy_agents.players.loading import Player, is_users, line_up, named
from yatzy_agents.players.outside import COMMAND, CommandBot, FileBot, OutsideBot
from yatzy_agents.players.processes import Limits
from yatzy_agents.players.reseeding import Reseeded
from yatzy_agents.players.user_code import is_ours
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules, RulesLike


def source_of(agent: Any) -> Any:
    """Without the name, if it is a pair."""
    return agent[1] if isinstance(agent, tuple) else agent


def is_named(agent: Any) -> bool:
    return isinstance(source_of(agent), str | os.PathLike)


def name_of(agent: Any) -> str:
    if isinstance(agent, tuple):
        return agent[0]
    return os.fspath(agent) if is_named(agent) else named(agent)[0]


def is_command(agent: Any) -> bool:
    return isinstance(source := source_of(agent), str) and source.startswith(COMMAND)


class Entries(contextlib.ExitStack):
    """Use it in a `with` block, which ends the processes of the bots that it entered."""

    def __init__(self, seed: int, limits: Limits | None = None) -> None:
        super().__init__()
        self.seed, self.limits = seed, limits or Limits()

    def outside(self, agent: Any, rules: RulesLike, isolate: bool) -> Any:
        """A user's bot as a name and a `FileBot`, if `isolate` or a limit asks for that."""
        source, has_limits = source_of(agent), self.limits != Limits()
        if has_limits and not is_named(agent) and not is_ours(source):
            raise YatzyError(
                f"a limit needs a process of the bot's own: give {name_of(agent)} as FILE.py:Name"
            )
        if not ((isolate or has_limits) and is_named(agent) and is_users(source)):
            return agent
        return name_of(agent), self._kept(FileBot(os.fspath(source), self.seed, rules, self.limits))

    def players(self, agents: Sequence[Any], rules: RulesLike) -> tuple[list[Player], Rules]:
        """As `line_up`. A command plays any rules. An agent of ours that is given by name gets a
        seed of its own in each game, and an object is measured as it is."""
        others, rules = line_up([each for each in agents if not is_command(each)], self.seed, rules)
        players: list[Player] = []
        for agent in agents:
            if is_command(agent):
                bot = CommandBot(source_of(agent), rules, self.limits)
                players.append((name_of(agent), self._kept(bot)))
                continue
            name, made = others.pop(0)
            is_ours = is_named(agent) and not is_users(source_of(agent))
            players.append(
                (name, Reseeded(made) if is_ours and hasattr(made, "act_with") else made)
            )
        return players, rules

    def _kept(self, bot: OutsideBot) -> Any:
        self.callback(bot.close)
        return bot


@contextlib.contextmanager
def entered(
    agents: Sequence[Any], seed: int, rules: RulesLike, limits: Limits, isolate: bool
) -> Iterator[tuple[list[Player], Rules]]:
    """The players and the rules of an evaluation or a duel."""
    with Entries(seed, limits) as entries:
        agents = [entries.outside(each, rules, isolate) for each in agents]
        for bot in map(source_of, agents):
            if isinstance(bot, FileBot):
                bot.start()  # which tells its rules
        yield entries.players(agents, rules)
