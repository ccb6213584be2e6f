"""Turns what a caller names into the players of one measure, with its rules and its seed."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from yatzy_agents.bots.external import COMMAND, CommandBot, FileBot, OutsideBot, make_room
from yatzy_agents.bots.finding import SeededBot, agent_for_batches, is_maker
from yatzy_agents.bots.limits import Limits
from yatzy_agents.bots.logs import BotLogs
from yatzy_agents.bots.seeds import drawn_seed, seed_for_bots
from yatzy_agents.bots.user_code import imported_module, is_ours
from yatzy_agents.evaluation.deals import checked_start
from yatzy_agents.players.loading import (
    Player,
    code_of,
    is_users,
    load,
    name_of,
    named,
    plays_any_rules,
    source_of,
)
from yatzy_env import Card, Games
from yatzy_env.envs.agent import Agent, declared_rules
from yatzy_env.errors import AgentError, YatzyError, argument
from yatzy_env.rules import DEFAULT, Rules, RulesLike


def is_named(agent: Any) -> bool:
    return isinstance(source_of(agent), str | os.PathLike)


def is_command(agent: Any) -> bool:
    return isinstance(source := source_of(agent), str) and source.startswith(COMMAND)


def is_users_bot(agent: Any) -> bool:
    """Whether it runs a user's own code, which could work out the dice of a seed that it knew."""
    source = source_of(agent)
    if is_named(agent):
        return is_command(agent) or is_users(source)
    return not is_ours(source)


def is_seeded(agent: Any) -> bool:
    """Whether it is made anew for each batch."""
    return isinstance(agent, SeededBot) or (isinstance(agent, FileBot) and agent.is_seeded)


class Entries(contextlib.ExitStack):
    """Use it in a `with` block, which ends the processes of the bots that it entered.

    If they play `elsewhere`, in workers, each ends here once it has loaded. With `logs`, each
    one's standard error goes to a file of its own.
    """

    def __init__(
        self,
        seed: int,
        limits: Limits | None = None,
        isolate: bool = True,
        elsewhere: bool = False,
        logs: BotLogs | None = None,
    ) -> None:
        super().__init__()
        self._elsewhere, self._logs, self._bots = elsewhere, logs, list[OutsideBot]()
        self._seed, self._limits, self._isolate = seed, limits or Limits(), isolate
        self._has_limits = self._limits != Limits()
        if self._has_limits and not isolate:
            raise YatzyError(
                f"a limit needs a process of the bot's own: leave out {argument('isolate', False)}"
            )

    def player(self, agent: Any, rules: RulesLike) -> Player:
        """An agent of other `rules` is refused. One that is there but fails to load raises
        `AgentError`."""
        name, source = name_of(agent), source_of(agent)
        is_outside = is_named(agent) or isinstance(source, OutsideBot)
        if self._has_limits and not (is_outside or is_ours(source)):
            raise YatzyError(
                f"a limit needs a process of the bot's own: give {name} as FILE.py:Name"
            )
        if is_named(agent) or is_maker(source):
            source = self._loaded(name, source, rules)
        return named((name, source), rules=rules)

    def players(
        self, agents: Sequence[Any], rules: RulesLike, failures: dict[str, str] | None = None
    ) -> tuple[list[Player], Rules]:
        """With the rules: those given, or else those of the first agent that declares any.

        Given `failures`, an agent that fails to load is noted there by its name, and left out.
        """

        def tried(agent: Any, rules: RulesLike) -> Player | None:
            try:
                return self.player(agent, rules)
            except AgentError as error:
                if failures is None:
                    raise
                failures[name_of(agent)] = str(error)
                return None

        loaded: dict[int, Player | None] = {}
        if rules is None:
            for place, each in enumerate(agents):
                if not (is_command(each) or plays_any_rules(each)):
                    loaded[place] = tried(each, None)
            declared = {place: each and declared_rules(each[1]) for place, each in loaded.items()}
            if (rules := next(filter(None, declared.values()), DEFAULT)) != DEFAULT:
                # One that declares none was made for the default rules.
                loaded = {place: x for place, x in loaded.items() if declared[place] or not x}
        rules, entries = Rules.named(rules), (loaded.get(*each) for each in enumerate(agents))
        made = [tried(each, rules) for each in entries if each is not None]
        return [each for each in made if each is not None], rules

    def _loaded(self, name: str, source: Any, rules: RulesLike) -> Agent:
        text, seed = name_of(source), seed_for_bots(self._seed)
        if not is_users_bot(source):
            return load(source, self._seed, rules)
        is_here = not self._isolate or (imported_module(text) and not self._has_limits)
        if is_maker(source) or (is_here and not is_command(source)):
            return agent_for_batches(code_of(source), seed, Rules.named(rules))
        bot = (
            CommandBot(text, rules, self._limits)
            if is_command(source)
            else FileBot(text, seed, rules, self._limits)
        )
        self.callback(bot.close)
        bot.log = self._logs.begin(name) if self._logs else None
        make_room(self._bots)
        self._bots.append(bot)
        bot.start()
        if self._elsewhere:
            bot.close()
        return bot


@dataclass(frozen=True)
class Lineup:
    """Who plays in a measure, under which rules, on which dice, and from which card."""

    players: Sequence[Player]
    rules: Rules
    seed: int
    start_card: Card

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.players]

    @property
    def agents(self) -> list[Agent]:
        return [agent for _, agent in self.players]

    def dealt(self, numbers: Any, seats: int) -> Games:
        """As `games`, with the players ready for them."""
        for name, agent in self.players:
            try:
                if isinstance(agent, OutsideBot):  # so that its start is no part of its time
                    agent.start()
                if is_seeded(agent):
                    agent.begin(int(numbers[0]))  # type: ignore[attr-defined]
            except AgentError as error:
                raise error.by(name) from None
        return self.games(numbers, seats)

    def games(self, numbers: Any, seats: int) -> Games:
        """The games of these numbers, at their first roll."""
        games = Games(len(numbers), seats, self.seed, start_card=self.start_card, rules=self.rules)
        games.deal(np.asarray(numbers))
        return games


@contextlib.contextmanager
def entered(
    agents: Sequence[Any],
    seed: int | None,
    rules: RulesLike,
    limits: Limits | None = None,
    isolate: bool = True,
    start_card: object = None,
) -> Iterator[Lineup]:
    """With no seed, it is drawn if a user's bot plays, and otherwise 0."""
    is_drawn = seed is None and any(map(is_users_bot, agents))
    seed = drawn_seed() if is_drawn else seed or 0
    with Entries(seed, limits, isolate) as entries:
        players, rules = entries.players(agents, rules)
        lineup = Lineup(players, rules, seed, checked_start(start_card, rules))
        try:
            yield lineup
        except AgentError as error:
            if is_drawn:  # there is no result to report it
                error.args = (f"{error} (seed {seed})",)
            raise
