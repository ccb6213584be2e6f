"""Which plots each kind of result has, by their captions."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from yatzy_agents.reports import player_tables, plots, run_tables
from yatzy_agents.reports.plots import Plot

Plots = dict[str, Plot]


def _curve(name: str, curve: Sequence[dict[str, Any]]) -> Plots:
    measure = "win share" if curve and "win_share" in curve[0] else "solo mean"
    return {"Learning curve": plots.learning_curves({name: curve}, measure)} if curve else {}


def _evaluation(result: Any) -> Plots:
    own = {"Final totals": plots.distribution(result), "Where the points go": plots.losses(result)}
    return own | _curve(result.agent, result.curve)


def _endgame(result: Any) -> Plots:
    means = (result.agent, result.given_away), ("optimal, on the same deals", result.by_optimal)
    entries = [(name, 100 * x.mean, [100 * end for end in x.ci95]) for name, x in means]
    return {"Given away": plots.intervals(entries, "% of a win", 0)}


def _duel(result: Any) -> Plots:
    means = ("luck-adjusted", result.adjusted), ("plain", result.plain)
    entries = [(name, share.mean, share.ci95) for name, share in means]
    label = f"share of wins of {result.agents[0]} against {result.agents[1]}"
    return {"Share of wins": plots.intervals(entries, label, 0.5)}


def _ratings(ratings: Sequence[dict[str, Any]]) -> Plots:
    entries = [(entry["agent"], entry["elo"], entry["ci95"]) for entry in ratings]
    return {"Ratings": plots.intervals(entries, "Elo", 0)} if entries else {}


def _strengths(data: dict[str, Any]) -> Plots:
    return {
        f"Wins and points lost{player_tables.rules_title(rule_set, data)}": plots.strengths(rows)
        for rule_set, rows in player_tables.by_rules(data, "strengths")
    }


def _training(data: dict[str, Any]) -> Plots:
    if "tournament" in data:
        return _ratings(data["tournament"]["ratings"])
    return _curve(data["run"], data["training"]["curve"])


def _comparison(data: dict[str, Any]) -> Plots:
    """Learning curves for each measure, and then the differences that have an interval."""
    curves, lines = (defaultdict[str, dict[str, Any]](dict) for _ in range(2))
    for group in data["groups"]:
        name, seeds = group["name"], len(group["seeds"])
        measure = run_tables.measure_of_group(group)
        if group["runs"]:
            name += ", one seed: no finding" if seeds == 1 else f", {seeds} seeds"
        if group["optimum"]:
            lines[measure][plots.OPTIMUM] = group["optimum"]
        if group["curve"]:
            curves[measure][name] = group["curve"]
        else:
            lines[measure][name] = group["mean"]
    found = {
        f"Learning curves: {measure}": plots.learning_curves(
            curves[measure], measure, lines[measure]
        )
        for measure in {**curves, **lines}
    }
    for best, others in run_tables.behind_the_best(data).items():
        if entries := [(name, mean, ci95) for name, (mean, ci95), _ in others if ci95]:
            label = f"{others[0][2]}, less that of\n{best}"
            found[f"Differences from {best}"] = plots.intervals(entries, label, 0)
    return found


#: Some plots need more of a result than its JSON holds.
_OF_RESULT = {"evaluation": _evaluation, "endgame": _endgame, "duel": _duel}
_OF_JSON: dict[str, Callable[[dict[str, Any]], Plots]] = {
    "tournament": lambda data: _ratings(data["ratings"]),
    "strengths": _strengths,
    "training": _training,
    "comparison": _comparison,
}


def plots_of(result: Any, data: dict[str, Any] | None) -> Plots:
    if result.kind in _OF_RESULT:
        return _OF_RESULT[result.kind](result)
    return _OF_JSON[result.kind](data or result.to_dict())
