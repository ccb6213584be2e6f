"""The robot below its full strength, on a seed that served no training and no choice."""

import numpy as np

from benchmarks.strength import SEED, text
from tests.support.mistakes import HABITS, mistakes
from tests.support.players import Misjudging, Slipping, played, recorded_games
from yatzy_agents import evaluate, exact_win_chances, hint, load, recommend_strength
from yatzy_agents.exact.endgames import is_quick
from yatzy_agents.exact.solver import solution
from yatzy_agents.stats.intervals import Mean
from yatzy_env import Games

GAMES, PLAYERS, GAMES_EACH = 3000, 200, 25


def mean_of(values: np.ndarray, scale: float = 1) -> str:
    (mean := Mean()).add(values)
    return text(mean, scale)


def strengths() -> None:
    for strength in (*range(120, 255, 10), 254):
        _, lost, by_habit, inhuman = mistakes(load(f"robot@{strength}"), GAMES, SEED)
        shares = ", ".join(f"{habit} {by_habit[habit] / lost.sum():.1%}" for habit in HABITS)
        print(
            f"strength {strength}: {mean_of(solution().expected_score - lost)}, target within 3; "
            f"{shares}; inhuman moves in {GAMES:,} games: {dict(inhuman) or 0}",
            flush=True,
        )


def player_of(kind: type, mean: float) -> Slipping:
    low, high = 0.0, 1.0 if kind is Slipping else 30.0
    for _ in range(10):
        middle = (low + high) / 2
        is_better = evaluate(kind(middle), 1000, 1).adjusted.mean > mean
        low, high = (middle, high) if is_better else (low, middle)
    return kind(low, SEED)


def matches() -> None:
    for kind in (Slipping, Misjudging):
        for mean in (150, 190, 230):
            records = recorded_games(player := player_of(kind, mean), "easy", 5 * PLAYERS, SEED)
            fives = (records[first : first + 5] for first in range(0, len(records), 5))
            robot = load("robot")
            chosen = [recommend_strength(five, seat=0, robot=robot)["strength"] for five in fives]
            totals = played(player, np.repeat(chosen, GAMES_EACH).tolist(), SEED + 1)
            wins = ((np.sign(totals[:, 0] - totals[:, 1]) + 1) / 2).reshape(PLAYERS, -1).mean(1)
            print(
                f"{kind.__name__} player of {totals[:, 0].mean():.1f}, after five games: strength "
                f"{np.mean(chosen):.0f} with a spread of {np.std(chosen):.0f}, wins "
                f"{mean_of(wins, 100)}%; target 45 to 55",
                flush=True,
            )


def chances_against_levels() -> None:
    """From positions of each round, the hint's chance beside the share of games then won."""
    for level in ("beginner", "medium"):
        robot, optimal, gaps = load(level), load("optimal"), []

        def advance(games: Games, robot=robot, optimal=optimal) -> None:
            rows = games.rows(live := np.flatnonzero(~games.done))
            robots = robot.act_with(rows, live + 10**6)
            games.step(np.where(games.seat[live] == 0, optimal.act(rows), robots), which=live)

        for seed in range(SEED, SEED + 26):
            start = Games(1, 2, seed)
            while len(start.card(0, 1)) < seed % 13:
                advance(start)
            games = Games.from_rows(np.tile(start.rows(), (4000, 1)), seed)
            while not games.done.all():
                advance(games)
            won = (np.sign(games.totals[:, 0] - games.totals[:, 1]).mean() + 1) / 2
            gaps.append(hint(start.position(), against=level)["moves"][0]["win_chance"] - won)
        print(
            f"a chance against {level}, less the share won: {mean_of(np.array(gaps), 100)}%, "
            f"at most {np.abs(gaps).max():.1%} either way",
            flush=True,
        )


def estimated_gains() -> None:
    """How far the network errs in one move's gain over another, where that can be solved."""
    games, optimal, errors = Games(400, 2, SEED), load("optimal"), []
    while len(live := np.flatnonzero(~games.done)):
        rows = games.rows(live)
        tried = rows[((rows[:, 6:19] < 0).sum(1) == 5) & is_quick(rows, pairs=6000)]
        values = solution().action_values(tried)
        costs = values.max(1, keepdims=True) - values
        with np.errstate(invalid="ignore"):
            off = load("robot").win_chances(tried) - exact_win_chances(tried)
            off -= off[np.arange(len(tried)), values.argmax(1), None]
        errors += off[(costs > 0.5) & (costs < 5)].tolist()
        games.step(optimal.act(rows), which=live)
    marks = np.quantile(errors, [0.5, 0.9, 0.95])
    print(
        f"the estimated gain of {len(errors):,} moves with five boxes open is too high by: "
        f"median, 90th and 95th percentile {marks.round(4).tolist()}"
    )


def main() -> None:
    strengths()
    matches()
    chances_against_levels()
    estimated_gains()
