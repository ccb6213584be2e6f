"""The figures of docs/agents.md, on a seed that served no training and no choice.

It redraws docs/images/learning-curves.png from the curves in the shipped files.
"""

import itertools
import json

from benchmarks.measure import IMAGES
from yatzy_agents import duel, evaluate, load
from yatzy_agents.players import NAMES
from yatzy_agents.players.loading import NETWORKS
from yatzy_agents.players.robots import LEVELS
from yatzy_agents.reports import plots
from yatzy_agents.stats.intervals import Mean

SEED = 777
DUELS = {"robot": 40_000, "ppo-selfplay": 20_000, "selfplay": 4000, "ppo": 4000}
SOLO = dict.fromkeys(("ppo", "ppo-raw", "dqn"), 100_000)


def text(mean: Mean, scale: float = 1) -> str:
    low, high = mean.ci95
    return f"{mean.mean * scale:.2f} ({low * scale:.2f} to {high * scale:.2f})"


def draw_curves() -> None:
    solo, wins = plots.panels(figure := plots.blank(), 2)
    for name in NETWORKS:
        curve = load(name).curve
        axis, scale = (wins, 100) if "win_share" in curve[0] else (solo, 1)
        minutes = [point["seconds"] / 60 for point in curve]
        axis.plot(minutes, [point["score"] * scale for point in curve], ".-", label=name)
        axis.fill_between(
            minutes, *([point["ci95"][end] * scale for point in curve] for end in (0, 1)), alpha=0.2
        )
    solo.axhline(254.59, color="grey", linestyle=":", label="optimal")
    wins.axhline(50, color="grey", linestyle=":", label="optimal")
    for axis, label in ((solo, "solo mean"), (wins, "wins against optimal, %")):
        axis.set(xlabel="minutes of training", ylabel=f"luck-adjusted {label}")
        axis.legend()
    solo.set(ylim=(236, 255))
    figure.savefig(IMAGES / "learning-curves.png", dpi=100)


def main() -> None:
    draw_curves()
    for name in (each for each in NAMES if each not in ("champion", "master")):
        solo = evaluate(name, SOLO.get(name, 5000), SEED)
        met = duel(name, "optimal", DUELS.get(name, 2000), SEED)
        saving = (met.to_dict()["plain_games_for_same_interval"] or 0) / met.games
        print(
            f"{name}: plain {text(solo.plain)}, adjusted {text(solo.adjusted)} "
            f"({solo.adjusted.error / solo.plain.error:.3f} of the width); against optimal "
            f"{text(met.adjusted, 100)}%, by seat {[text(seat, 100) for seat in met.by_seat]}, "
            f"worth {saving:.0f} times as many plain games",
            flush=True,
        )
        if name in NETWORKS:
            agent = load(name)
            training = json.loads(agent.metadata["training"])
            exact = agent.metadata.get("exact_mean")
            print(f"    {training['steps']:,} steps, {training['seconds']:.0f} s, exact {exact}")
    for weaker, stronger in itertools.pairwise(LEVELS):
        met = duel(stronger, weaker, 1000, SEED)
        print(f"{stronger} against {weaker}: {text(met.adjusted, 100)}%")
