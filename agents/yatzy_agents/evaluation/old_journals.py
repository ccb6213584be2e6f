"""Finds what earlier releases stored in a journal, under the keys that they used."""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from yatzy_agents.bots.external import FileBot
from yatzy_agents.bots.imports import digest_of_texts
from yatzy_agents.bots.user_code import BOT_FILE, parts_of
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.entries import is_named
from yatzy_agents.evaluation.journals import DuelJournal, digest
from yatzy_agents.players.loading import distinct_names, source_of


def old_seed(
    journal: DuelJournal, listed: list[Any], games: int, asked: tuple, limits: tuple
) -> Any:
    """Each tournament had a seed of its own. One that shared two agents with an earlier one took
    the last that was drawn for those. Any other now gets that of the largest.

    The key of version 1 holds a whole command: this one, or this one without any one agent.
    """
    if not (seeds := list(journal.seeds("tournament-*.json"))):
        return None
    lists = [listed, *(listed[:place] + listed[place + 1 :] for place in range(len(listed)))]
    commands = [
        (distinct_names(agents), [os.fspath(source_of(x)) for x in agents if is_named(x)])
        for agents in lists
    ]
    keys = {f"tournament-{digest(*command, games, *asked, limits)}" for command in commands}

    def rank(stored: tuple[Path, dict[str, Any]]) -> tuple[bool, float]:
        path, facts = stored
        agents = set(facts.get("agents", ()))
        shares = facts.get("game") == digest(*asked) and len(agents & set(commands[0][0])) > 1
        is_own = shares or path.stem in keys
        return is_own, facts.get("drawn_at", 0) if is_own else len(agents)

    return max(seeds, key=rank)[1].get("seed")


def old_code(agent: Any) -> str:
    """It was of a module alone, or of the files in a file's folder: for a bot.py, of all those."""
    if not isinstance(agent, FileBot):
        return getattr(agent, "code", "")
    files, folder = {agent.file}, agent.file.parent
    if parts_of(agent.name)[0].endswith(".py"):
        files |= {path for path in map(Path, agent.files) if path.is_relative_to(folder)}
    files |= set(folder.glob("*.py") if agent.file.name == BOT_FILE else ())
    return digest_of_texts({path: path.read_bytes() for path in files if path.is_file()})


def old_duel_keys(
    journal: DuelJournal, names: Sequence[str], first_game: int, key: Callable[..., str]
) -> Iterator[tuple[str, bool]]:
    """Each comes with whether its agents were in the other order. Those of version 1 hold the
    games, and the pair's place in its tournament."""
    yield "pair-" + key(names, first_game), False
    for first, count in journal.version_1_deals:
        for games, order in itertools.product((2 * count, 2 * count - 1), (names, names[::-1])):
            if 0 <= first - first_game < deals.EVALUATION:
                yield "duel-" + key(order, first, games), order != names
