"""Two agents against each other: each deal twice with the seats swapped, and the luck taken out."""

import functools
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from yatzy_agents.bots.limits import Limits
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.duel_batches import DuelBatch as DuelBatch
from yatzy_agents.evaluation.duel_batches import play_duel
from yatzy_agents.evaluation.entries import Lineup, entered
from yatzy_agents.evaluation.luck import Estimator
from yatzy_agents.evaluation.move_logs import CostlyGame, check_recordable, costlier, recorded
from yatzy_agents.evaluation.records import Record
from yatzy_agents.evaluation.workers import Workers, using
from yatzy_agents.players.loading import source_of
from yatzy_agents.progress import PLAYING, counting
from yatzy_agents.results import PlottedResult
from yatzy_agents.stats.intervals import Mean, Share
from yatzy_agents.stats.sequential import DEALS_PER_LOOK, SequentialTest
from yatzy_env import Card
from yatzy_env.envs.agent import require_rules
from yatzy_env.rules import DEFAULT, Rules, RulesLike


def _as_share(mean: Mean, prefix: str = "") -> dict[str, Any]:
    return {f"{prefix}win_share": mean.mean, f"{prefix}ci95": list(mean.ci95)}


@dataclass
class Duel(PlottedResult):
    """The first agent's results. A sample of `adjusted` or `plain` is one deal: two games."""

    kind = "duel"
    agents: list[str]
    seed: int
    test: SequentialTest | None = None
    adjusted: Mean = field(default_factory=lambda: Share(trials=2))
    plain: Mean = field(default_factory=Share)  # one game's result moves a deal's by half
    by_seat: tuple[Mean, Mean] = field(default_factory=lambda: (Share(), Share()))
    counts: np.ndarray = field(default_factory=lambda: np.zeros(3, np.int64))  # lost, drawn, won
    points: np.ndarray = field(default_factory=lambda: np.zeros(2))
    rules: Rules = DEFAULT
    start_card: Card | None = None
    seconds: np.ndarray = field(default_factory=lambda: np.zeros(2))  # that each agent took
    moves: np.ndarray = field(default_factory=lambda: np.zeros(2, np.int64))
    costliest_game: CostlyGame | None = None  # the first agent's
    records: list[Record] = field(default_factory=list)

    def __repr__(self) -> str:
        (first, second), games = self.agents, f"{self.games:,} games, seed {self.seed}"
        return f"<Duel: {first} wins {self.adjusted:.1%} against {second}, luck-adjusted; {games}>"

    @classmethod
    def of(cls, lineup: Lineup, test: SequentialTest | None = None) -> "Duel":
        return cls(
            lineup.names, lineup.seed, test, rules=lineup.rules, start_card=lineup.start_card
        )

    def add(self, batch: DuelBatch) -> None:
        results = batch.results
        self.plain.add(results.mean(1))
        self.adjusted.add((results - batch.luck).mean(1))
        for mean, samples in zip(self.by_seat, (results - batch.luck).T, strict=True):
            mean.add(samples)
        self.counts += np.bincount((2 * results).astype(int).ravel(), minlength=3)
        self.points += batch.totals.sum((0, 1))
        self.seconds += batch.seconds
        self.moves += batch.moves

    @property
    def games(self) -> int:
        return 2 * self.plain.count

    @property
    def stronger(self) -> int | None:
        """The sequential test's verdict: 0 for the first agent, 1 for the second, or None."""
        return self.test.stronger(self.adjusted) if self.test else None

    def headline(self) -> dict[str, Any]:
        return {"agents": self.agents, "games": self.games, "seed": self.seed} | _as_share(
            self.adjusted
        )

    def to_dict(self) -> dict[str, Any]:
        """What `yatzy duel --json` prints."""
        losses, draws, wins = self.counts.tolist()
        one_game = (wins + draws / 4) / self.games - self.plain.mean**2
        error = self.adjusted.error
        data = self.headline() | _as_share(self.plain, "plain_")
        data |= {
            "rules": self.rules.stored(),
            **deals.start_facts(self.start_card),
            "wins": wins,
            "draws": draws,
            "losses": losses,
            "by_seat": [_as_share(mean) for mean in self.by_seat],
            "mean_totals": (self.points / self.games).tolist(),
            "plain_games_for_same_interval": round(one_game / error**2) if error > 1e-9 else None,
        }
        if self.test:
            stronger = None if self.stronger is None else self.agents[self.stronger]
            data["sequential"] = asdict(self.test) | {"stronger": stronger}
        return data


def duel(
    first: Any,
    second: Any,
    games: int = 2000,
    seed: int | None = None,
    *,
    test: SequentialTest | None = None,
    first_game: int = deals.EVALUATION,
    recorded_games: int = 0,
    estimator: Estimator | None = None,
    workers: Workers | int | None = None,
    on_batch: Callable[[DuelBatch], object] | None = None,
    rules: RulesLike = None,
    start_card: object = None,
    isolate: bool = True,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Duel:
    """Measure the first agent's luck-adjusted share of wins against the second.

    Play up to `games` games, rounded up to whole deals. A `test` may stop sooner.

    The deals are numbered from `first_game`. An `estimator` gives the chances of winning that
    measure luck. With a `start_card`, both players begin every game from that part-filled card. The
    seed, `recorded_games`, `workers`, `isolate` and the limits are as in `evaluate`.
    """
    deals.check_games(games, 3)
    limits = Limits(time_limit, memory_limit)
    with (
        entered([first, second], seed, rules, limits, isolate, start_card) as lineup,
        using(workers) as pool,
        counting(PLAYING, games + games % 2) as count,
    ):
        require_rules(estimator, lineup.rules, "that estimates luck")
        check_recordable(recorded_games, lineup.start_card)
        result, one, other = Duel.of(lineup, test), source_of(first), source_of(second)
        if one is other or (isinstance(one, str) and one == other):  # a half, by symmetry
            result.adjusted, result.plain = Share(is_exact=True), Share(is_exact=True)
        size = pool.batch_for(*lineup.agents) // 2
        size = min(size, DEALS_PER_LOOK) if test else size
        batches = deals.batches((games + 1) // 2, first_game, size)
        on_batch = on_batch or (lambda batch: result.records.extend(batch.records))
        for batch in pool.map(functools.partial(play_duel, lineup, estimator), batches):
            result.add(batch)
            result.costliest_game = costlier(result.costliest_game, batch.costliest(lineup, 0))
            kept = recorded(batch.numbers, first_game, recorded_games + recorded_games % 2, 2)
            on_batch(batch.with_records(lineup, kept))
            count(2 * len(batch.numbers))
            if result.stronger is not None:
                break
    return result
