"""A bot in its own process, the ratings of a large field, and the review of many records."""

import json
import tempfile
from pathlib import Path

from benchmarks.measure import compare, peak_megabytes, seconds
from yatzy_agents import duel, evaluate
from yatzy_agents.bots.external import FileBot

BOT = """
from yatzy_agents import load

class Bot:
    def __init__(self):
        self.inner = load("heuristic")

    def act(self, rows):
        return self.inner.act(rows)
"""
RATING = """
import itertools, numpy as np
from yatzy_agents.evaluation.duels import Duel, DuelBatch
from yatzy_agents.evaluation.tournaments import Tournament
generator, duels = np.random.default_rng(0), []
for pair in itertools.combinations(range(64), 2):
    results = (generator.random((100, 2)) < 0.5 + (pair[1] - pair[0]) / 130) * 1.0
    duels.append(Duel(list(map(str, pair)), 0))
    duels[-1].add(DuelBatch(range(100), np.zeros((100, 2, 2)), results, 0 * results, []))
assert len(Tournament(0, duels).{}) >= 64
"""


def own_process(folder: Path) -> None:
    """The whole call is timed, the start of the process included."""
    (bot := folder / "bot.py").write_text(BOT)
    print(f"starting its process: {seconds((started := FileBot(str(bot))).start):.1f} s")
    started.close()
    for label, games, measure in (
        ("evaluate", 60_000, lambda games, **how: evaluate(str(bot), games, 0, **how)),
        ("duel", 4000, lambda games, **how: duel(str(bot), "optimal", games, 0, **how)),
    ):
        results = []

        def rate(games: int = games, measure=measure, results=results, **how: object) -> float:
            return games / seconds(lambda: results.append(measure(games, **how).to_dict()))

        compare(
            f"{label}, {games:,} games, with a batched bot in its own process, to in ours",
            lambda rate=rate: rate(time_limit=1, memory_limit=2000),
            lambda rate=rate: rate(isolate=False),
            "games a second",
            "0.7",
            3,
        )
        print(f"    the same results: {all(each == results[0] for each in results)}")


def ratings() -> None:
    rated, idle = (peak_megabytes(RATING.format(what)) for what in ("ratings()", "duels"))
    print(f"rating 64 agents: {rated:.0f} MB for the process, {idle:.0f} without; target under 200")


def reviews(folder: Path) -> None:
    records = []
    duel(
        "easy", "heuristic", 1000, recorded_games=1000, on_batch=lambda b: records.extend(b.records)
    )
    played, figures = [record.to_dict() for record in records], []
    for count in (1000, 10_000):
        with (path := folder / f"{count}.jsonl").open("w") as file:
            for number in range(count):
                names = [f"player {(number + seat) % (count // 10)}" for seat in (0, 1)]
                print(
                    json.dumps(played[number % 1000] | {"id": number, "players": names}), file=file
                )
        script = f"import yatzy_agents as y\nassert not y.review_players({str(path)!r})['skipped']"
        peaks: list[float] = []
        spent = seconds(lambda script=script, peaks=peaks: peaks.append(peak_megabytes(script)))
        figures.append((spent, peaks[0]))
    (few_seconds, few_peak), (many_seconds, many_peak) = figures
    print(
        f"reviewing 10,000 records, to 1,000: {many_seconds / few_seconds:.1f}x the time "
        f"({many_seconds:.0f} s), target 11; {many_peak / few_peak:.2f}x the memory "
        f"({many_peak:.0f} MB), target 1.2"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        own_process(Path(folder))
        ratings()
        reviews(Path(folder))
