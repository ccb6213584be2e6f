"""Self-contained HTML reports."""

import base64
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from yatzy_agents.evaluation.endgames import EndgameEvaluation
from yatzy_agents.evaluation.move_logs import CostlyGame
from yatzy_agents.evaluation.records import Record
from yatzy_agents.evaluation.scores import Evaluation
from yatzy_agents.reports import player_tables, plots, run_tables, tables
from yatzy_agents.reports.figure_files import drawn
from yatzy_agents.reports.replays import Replay, at_costliest_move, replay_of
from yatzy_env.files import write_text
from yatzy_env.values import without_overrides

_NO_COST = 1e-6


def _inline(figure: Figure) -> str:
    return "data:image/png;base64," + base64.b64encode(drawn(figure, "png")).decode()


def write_report(
    path: Path,
    title: str,
    shown: Sequence[tables.Table],
    figures: Mapping[str, Figure],
    replay: Replay | None = None,
) -> None:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    images = {caption: _inline(figure) for caption, figure in figures.items()}
    page = templates.get_template("report.html").render(
        title=title, shown=shown, images=images, replay=replay
    )
    write_text(path, without_overrides(page))


def _costliest(costly: CostlyGame | None) -> Replay | None:
    if costly is None or costly.cost < _NO_COST:
        return None
    players = costly.game.players
    loss = f"{costly.cost:.1f} points" if len(players) == 1 else f"{costly.cost:.1%} of a win"
    title = f"The costliest game, in which the moves of {players[costly.seat]} lose {loss}"
    return at_costliest_move(costly.game.record(), costly.seat)._replace(title=title)


def replay_page(path: Path, record: Record, data: dict[str, Any]) -> None:
    """`data` is the record's review."""
    title = "Replay" + tables.under(data)
    shown = tables.review(data)[::-1] + player_tables.advice(data)
    write_report(path, title, shown, {}, replay_of(record, data))


def evaluation_report(path: Path, result: Evaluation, curve: Sequence[dict[str, Any]]) -> None:
    figures = {
        "Final totals": plots.distribution(result),
        "Where the points go": plots.losses(result),
    }
    if curve:
        measure = "win share" if "win_share" in curve[0] else "solo mean"
        figures["Learning curve"] = plots.learning_curves({result.agent: curve}, measure)
    write_report(
        path,
        f"Evaluation of {result.agent}",
        tables.evaluation(result.to_dict()),
        figures,
        _costliest(result.costliest_game),
    )


def endgame_report(path: Path, result: EndgameEvaluation) -> None:
    data = result.to_dict()
    means = (result.agent, result.given_away), ("optimal, on the same deals", result.by_optimal)
    entries = [(name, 100 * x.mean, [100 * end for end in x.ci95]) for name, x in means]
    figure = plots.intervals(entries, "% of a win", 0)
    figures, replay = {"Given away": figure}, _costliest(result.costliest_game)
    if replay:
        early = f"optimal played both cards up to the last {result.boxes} rounds. "
        replay = replay._replace(note=f"The agent {early}{replay.note}")
    write_report(path, f"Endgames of {result.agent}", tables.endgame(data), figures, replay)


def duel_report(path: Path, data: dict[str, Any], costliest: CostlyGame | None) -> None:
    entries = [
        ("luck-adjusted", data["win_share"], data["ci95"]),
        ("plain", data["plain_win_share"], data["plain_ci95"]),
    ]
    figure = plots.intervals(entries, "the first agent's share of wins", 0.5)
    write_report(
        path,
        " against ".join(data["agents"]),
        tables.duel(data),
        {"Share of wins": figure},
        _costliest(costliest),
    )


def tournament_report(path: Path, data: dict[str, Any], costliest: CostlyGame | None) -> None:
    entries = [(entry["agent"], entry["elo"], entry["ci95"]) for entry in data["ratings"]]
    figures = {"Ratings": plots.intervals(entries, "Elo", 0)} if entries else {}
    write_report(path, "Tournament", tables.tournament(data), figures, _costliest(costliest))


def players_report(path: Path, data: dict[str, Any], only_game: Record | None) -> None:
    replay = replay_of(only_game)._replace(title="The game") if only_game else None
    write_report(path, "Review of players", player_tables.players(data), {}, replay)


def comparison_figures(data: dict[str, Any]) -> dict[str, Figure]:
    """Learning curves for each measure, and then the differences that have an interval."""
    curves, lines = (defaultdict[str, dict[str, Any]](dict) for _ in range(2))
    for group in data["groups"]:
        name, seeds = group["name"], len(group["seeds"])
        measure = run_tables.measure_of_group(group)
        if group["runs"]:
            name += " (one seed: no finding)" if seeds == 1 else f" ({seeds} seeds)"
        if group["optimum"]:
            lines[measure][plots.OPTIMUM] = group["optimum"]
        if group["curve"]:
            curves[measure][name] = group["curve"]
        else:
            lines[measure][name] = group["mean"]
    figures = {
        f"Learning curves: {measure}": plots.learning_curves(
            curves[measure], measure, lines[measure]
        )
        for measure in {**curves, **lines}
    }
    for best, others in run_tables.behind_the_best(data).items():
        if entries := [(name, mean, ci95) for name, (mean, ci95), _ in others if ci95]:
            label = f"{others[0][2]}, less that of\n{best}"
            figures[f"Differences from {best}"] = plots.intervals(entries, label, 0)
    return figures


def comparison_report(path: Path, data: dict[str, Any]) -> None:
    write_report(path, "Comparison of runs", run_tables.comparison(data), comparison_figures(data))
