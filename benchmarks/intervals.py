"""How often each stated 95% interval covers the truth, by resampling real games.

The games of one large measure stand for an agent, and their mean for the truth. A resample goes
through the product's own `Evaluation`, `Duel` and `Tournament`, the scaling of luck included.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from yatzy_agents import duel, evaluate, load
from yatzy_agents.evaluation.duels import Duel, DuelBatch
from yatzy_agents.evaluation.luck import weighted
from yatzy_agents.evaluation.scores import Evaluation, SoloBatch
from yatzy_agents.evaluation.tournaments import Tournament
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.players import NAMES
from yatzy_agents.stats.intervals import Mean
from yatzy_agents.stats.ratings import fit_elo
from yatzy_agents.stats.sequential import DEALS_PER_LOOK, SequentialTest
from yatzy_env.envs.agent import RandomAgent

SEED, RESAMPLES, SIZES, LEAST = 778, 400, (10, 100, 1000), 0.92
SOLO_GAMES, DUEL_GAMES, THROWN = 20_000, 4000, 0.012
FIELDS = (
    ("robot", "ppo", "heuristic", "thrower"),
    ("optimal", "easy", "greedy", "random"),
    ("optimal", "heuristic", "beginner", "greedy"),
)
generator = np.random.default_rng(SEED)
Check = tuple[str, Any, float]  # what, its interval, and the truth


@functools.cache
def _is_thrown(seed: int, seat: bool) -> bool:
    return generator.random() < THROWN


class Thrower(RandomAgent):
    """Plays as `optimal`, but at random throughout the games that it throws. Each game's own
    seed says which those are."""

    def act_with(self, rows: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        seat = (rows[:, 20:33] >= 0).sum(1) > (rows[:, 6:19] >= 0).sum(1)
        keys = zip(seeds.tolist(), seat.tolist(), strict=True)
        throws = [_is_thrown(*key) for key in keys]
        return np.where(throws, load("random").act_with(rows, seeds), load("optimal").act(rows))


def agent(name: str) -> Any:
    return (name, Thrower(SEED)) if name == "thrower" else name


def solo_checks(name: str) -> Callable[[int], Iterator[Check]]:
    batches: list[SoloBatch] = []
    whole = evaluate(agent(name), SOLO_GAMES, SEED, on_batch=batches.append)
    cards, adjusted = (
        np.concatenate([getattr(b, key) for b in batches]) for key in ("cards", "adjusted")
    )
    truth = whole.to_dict()

    def resampled(games: int) -> Iterator[Check]:
        chosen, again = generator.integers(len(cards), size=games), Evaluation(name, SEED)
        again.add(SoloBatch(range(games), cards[chosen], adjusted[chosen], 0 * whole.costs, []))
        data = again.to_dict()
        yield "mean", data["ci95"], truth["mean"]
        yield "adjusted", data["adjusted_ci95"], truth["adjusted_mean"]
        for rate in ("upper_bonus", "yatzy", "yatzy_bonus"):
            yield "rates", data[f"{rate}_ci95"], truth[f"{rate}_rate"]

    return resampled


class Deals:
    """The real deals of two agents."""

    def __init__(self, first: str, second: str) -> None:
        batches: list[DuelBatch] = []
        games = DUEL_GAMES // 4 if first == "master" else DUEL_GAMES  # which is slow
        duel(
            agent(first),
            agent(second),
            games,
            SEED,
            workers=Workers(2048),
            on_batch=batches.append,
        )
        self.names = [first, second]
        self.totals, self.results, luck = (
            np.concatenate([getattr(batch, key) for batch in batches])
            for key in ("totals", "results", "unscaled_luck")
        )
        self.luck = luck - luck.mean(0)  # as it truly is, so that every figure has one truth
        self.share = self.results.mean()

    def batch(self, deals: int) -> DuelBatch:
        chosen = generator.integers(len(self.results), size=deals)
        results = self.results[chosen]
        luck = weighted(self.luck[chosen], results)
        return DuelBatch(range(deals), self.totals[chosen], results, luck, [])

    def duel(self, games: int) -> Duel:
        (again := Duel(self.names, SEED)).add(self.batch(games // 2))
        return again

    def checks(self, games: int) -> Iterator[Check]:
        data = self.duel(games).to_dict()
        yield "plain share", data["plain_ci95"], self.share
        yield "adjusted share", data["ci95"], self.share
        for seat, truth in zip(data["by_seat"], self.results.mean(0), strict=True):
            yield "by seat", seat["ci95"], truth


def elo_checks(field: tuple[str, ...]) -> Callable[[int], Iterator[Check]]:
    met = [Deals(*pair) for pair in itertools.combinations(field, 2)]
    pairs = np.array(list(itertools.combinations(range(len(field)), 2)))
    truth = dict(zip(field, fit_elo(pairs, np.array([each.share for each in met])), strict=True))

    def resampled(games: int) -> Iterator[Check]:
        for entry in Tournament(SEED, [each.duel(games) for each in met]).ratings():
            yield entry["agent"], entry["ci95"], truth[entry["agent"]]

    return resampled


def report(label: str, checks: Callable[[int], Iterator[Check]]) -> float:
    """Prints, at each size, the least coverage of each kind of interval. Returns the least."""
    least: dict[str, list[float]] = {}
    for games in SIZES:
        runs = [list(checks(games)) for _ in range(RESAMPLES)]
        assert all(high > low for run in runs for _, (low, high), _ in run)
        hits = [
            [low - 1e-9 <= truth <= high + 1e-9 for _, (low, high), truth in run] for run in runs
        ]
        shares = np.mean(hits, 0)
        for kind in dict.fromkeys(kind for kind, *_ in runs[0]):
            own = [share for (each, *_), share in zip(runs[0], shares, strict=True) if each == kind]
            least.setdefault(kind, []).append(min(own))
        for place in np.flatnonzero(shares < LEAST):  # one of hundreds may fall short by chance
            again = [list(checks(games))[place] for _ in range(10 * RESAMPLES)]
            share = np.mean([low <= truth <= high for _, (low, high), truth in again])
            short = f"{label}, {again[0][0]} at {games}: {shares[place]:.1%}"
            print(f"{short}, and {share:.1%} in {len(again):,} further resamples")
    cells = (f"{kind} {'/'.join(f'{each:.1%}' for each in row)}" for kind, row in least.items())
    print(f"{label}: {'; '.join(cells)}", flush=True)
    return min(map(min, least.values()))


def sequential(thrower: Deals) -> None:
    """The thrower's real deals, moved to the share at which the test errs most."""
    test, wrong, repeats = SequentialTest(), 0, 10 * RESAMPLES
    shift = 0.5 - test.margin - thrower.share
    for _ in range(repeats):
        shares = Mean()
        while (stronger := test.stronger(shares)) is None:
            batch = thrower.batch(DEALS_PER_LOOK)
            shares.add((batch.results - batch.luck).mean(1) + shift)
        wrong += stronger == 0
    print(f"--sequential on the thrower: {wrong / repeats:.1%} wrong verdicts; target 5%")


def main() -> None:
    print(f"Coverage in {RESAMPLES} resamples, at {'/'.join(map(str, SIZES))} games")
    names, least = [*NAMES[:-1], "thrower"], 1.0
    for name in names:
        met = Deals(name, "optimal")
        least = min(least, report(f"{name}, solo", solo_checks(name)))
        least = min(least, report(f"{name} against optimal", met.checks))
    sequential(met)
    for field in FIELDS:
        least = min(least, report("Elo", elo_checks(field)))
    print(f"the least coverage: {least:.1%}; target {LEAST:.0%}")
    for what, mean in (
        ("solo", evaluate("ppo", 10_000, SEED).adjusted),
        ("against optimal", duel("ppo", "optimal", 10_000, SEED).adjusted),
    ):
        ours, students = (np.ptp(each.ci95.fget(mean)) for each in (type(mean), Mean))
        print(f"ppo {what}, 10,000 games: {ours / students:.2f}x Student's width; target 1.25")
    truth = evaluate("random", 400_000, SEED).plain.mean
    runs = [evaluate("random", 10_000, seed).adjusted.ci95 for seed in range(40)]
    covered = sum(low <= truth <= high for low, high in runs)
    print(f"evaluate random, 10,000 games: {covered} of 40 seeds cover uniform play's {truth:.2f}")
