"""Self-contained HTML reports."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from yatzy_agents.evaluation.scores import Evaluation
from yatzy_agents.reports import player_tables, plots, tables
from yatzy_agents.reports.figure_files import drawn
from yatzy_env.files import write_text
from yatzy_env.values import without_overrides


def _inline(figure: Figure) -> str:
    return "data:image/png;base64," + base64.b64encode(drawn(figure, "png")).decode()


def write_report(
    path: Path, title: str, shown: Sequence[tables.Table], figures: Mapping[str, Figure]
) -> None:
    template = jinja2.Template(
        Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True
    )
    images = {caption: _inline(figure) for caption, figure in figures.items()}
    page = template.render(title=title, first=shown[0], rest=shown[1:], images=images)
    write_text(path, without_overrides(page))


def measure_of(curve: Sequence[dict[str, Any]]) -> str:
    return "win share" if "win_share" in curve[0] else "solo mean"


def evaluation_report(path: Path, result: Evaluation, curve: Sequence[dict[str, Any]] = ()) -> None:
    figures = {
        "Final totals": plots.distribution(result),
        "Where the points go": plots.losses(result),
    }
    if curve:
        figures["Learning curve"] = plots.learning_curves({result.agent: curve}, measure_of(curve))
    write_report(
        path, f"Evaluation of {result.agent}", tables.evaluation(result.to_dict()), figures
    )


def duel_report(path: Path, data: dict[str, Any]) -> None:
    entries = [
        ("luck-adjusted", data["win_share"], data["ci95"]),
        ("plain", data["plain_win_share"], data["plain_ci95"]),
    ]
    figure = plots.intervals(entries, "the first agent's share of wins", 0.5)
    write_report(
        path, " against ".join(data["agents"]), tables.duel(data), {"Share of wins": figure}
    )


def tournament_report(path: Path, data: dict[str, Any]) -> None:
    entries = [(entry["agent"], entry["elo"], entry["ci95"]) for entry in data["ratings"]]
    figures = {"Ratings": plots.intervals(entries, "Elo", 0)} if entries else {}
    write_report(path, "Tournament", tables.tournament(data), figures)


def players_report(path: Path, data: dict[str, Any]) -> None:
    write_report(path, "Review of players", player_tables.players(data), {})


def comparison_figures(data: dict[str, Any]) -> dict[str, Figure]:
    """Learning curves for each measure, and then the differences that have an interval."""
    curves: dict[str, dict[str, Any]] = {}
    for group in data["groups"]:
        if curve := group["curve"]:
            seeds = len(group["seeds"])
            name = f"{group['name']} ({'one seed: no finding' if seeds == 1 else f'{seeds} seeds'})"
            curves.setdefault(tables.measure_of_group(group), {})[name] = curve
    figures = {
        f"Learning curves: {measure}": plots.learning_curves(each, measure)
        for measure, each in curves.items()
    }
    for best, others in tables.behind_the_best(data).items():
        if entries := [(name, mean, ci95) for name, (mean, ci95), _ in others if ci95]:
            label = f"{others[0][2]}, less that of\n{best}"
            figures[f"Differences from {best}"] = plots.intervals(entries, label, 0)
    return figures


def comparison_report(path: Path, data: dict[str, Any]) -> None:
    write_report(path, "Comparison of runs", tables.comparison(data), comparison_figures(data))
