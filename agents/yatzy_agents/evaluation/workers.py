"""Where batches of games are played."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from yatzy_agents.bots.external import OutsideBot
from yatzy_agents.bots.user_code import is_ours
from yatzy_env.envs.agent import Agent
from yatzy_env.errors import YatzyError

Result = TypeVar("Result")
BUILT_IN_BATCH = 2048
USERS_BATCH = 128  # a user's bot may be slow, and small batches spread over many workers


class Workers:
    """Plays every batch in this process. `RayWorkers` spreads the same batches over a cluster."""

    def __init__(self, batch: int | None = None) -> None:
        if batch is not None and not 2 <= batch <= 2**20:
            raise YatzyError(f"a batch holds 2 to {2**20:,} games, not {batch}")
        self._batch = batch

    def batch_for(self, *agents: Agent) -> int:
        """It never depends on the workers, so neither does the last digit of a result."""
        built_in = all(is_ours(agent) and not isinstance(agent, OutsideBot) for agent in agents)
        return self._batch or (BUILT_IN_BATCH if built_in else USERS_BATCH)

    def map(self, play: Callable[[range], Result], batches: Iterable[range]) -> Iterator[Result]:
        """The results in the batches' order, as they are asked for."""
        return map(play, batches)
