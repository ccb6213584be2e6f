"""Where batches of games are played."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from yatzy_agents.evaluation import deals
from yatzy_env.errors import YatzyError

Result = TypeVar("Result")


class Workers:
    """Plays every batch in this process. `RayWorkers` spreads the same batches over a cluster."""

    def __init__(self, batch: int = deals.BATCH) -> None:
        if not 2 <= batch <= 2**20:
            raise YatzyError(f"a batch holds 2 to {2**20:,} games, not {batch}")
        self.batch = batch

    def map(self, play: Callable[[range], Result], batches: Iterable[range]) -> Iterator[Result]:
        """The results in the batches' order, as they are asked for."""
        return map(play, batches)
