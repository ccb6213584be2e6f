"""The figures of the reports."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from yatzy_agents.evaluation.scores import Evaluation
from yatzy_agents.exact.solver import solution

NAVY, GOLD = "#27478c", "#e09f1f"
OPTIMUM = "the optimum"
_BIN = 5
_SHOWN_SHARE = 0.999  # of optimal play's totals
_NAME_WIDTH = 110


def panels(count: int = 1, height: float = 3.6, **shared: bool) -> tuple[Figure, Any]:
    figure = Figure((9, height), layout="constrained")
    axes = figure.subplots(1, count, **shared)  # type: ignore[call-overload]
    for axis in np.atleast_1d(axes):
        axis.spines[["top", "right"]].set_visible(False)
        axis.grid(alpha=0.25)
        axis.set_axisbelow(True)
    return figure, axes


def _literal(name: str, width: int = _NAME_WIDTH) -> str:
    """A name that Matplotlib neither reads as mathematics nor hides from a legend."""
    return " " + textwrap.fill(name, width).replace("$", r"\$")


def distribution(result: Evaluation) -> Figure:
    figure, axis = panels()
    starts = np.arange(0, len(result.histogram), _BIN)
    edges = np.append(starts, starts[-1] + _BIN)
    shares = np.add.reduceat(result.histogram / result.plain.count, starts)
    axis.stairs(shares, edges, fill=True, color=NAVY, alpha=0.8, label=_literal(result.agent))
    if not result.start_card:  # the exact distribution is that of whole games
        shares = np.add.reduceat(solution(result.rules).distribution(), starts)
        axis.stairs(shares, edges, color=GOLD, linewidth=2, label=" optimal play, exact")
    likely = edges[1 + np.searchsorted(shares.cumsum(), _SHOWN_SHARE)]
    axis.set(
        xlim=(0, max(likely, 2 * _BIN)),
        xlabel="final total",
        ylabel=f"share of games, in bins of {_BIN}",
    )
    axis.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axis.legend()
    return figure


def losses(result: Evaluation) -> Figure:
    figure, (by_round, by_box) = panels(2, 4.2, sharey=True)
    costs, boxes = result.costs / result.plain.count, result.rules.boxes
    rounds = [str(number + 1) for number in range(len(boxes))]
    for axis, labels, (keep, score) in (
        (by_round, rounds, costs.sum(1).T),
        (by_box, boxes, costs.sum(0).T),
    ):
        axis.bar(labels, keep, color=NAVY, label="by keeps")
        axis.bar(labels, score, bottom=keep, color=GOLD, label="by scoring")
    by_round.set(xlabel="round", ylabel="points lost a game")
    by_round.legend()
    by_box.set_xticks(
        range(len(boxes)), [box.replace("_", " ") for box in boxes], rotation=45, ha="right"
    )
    by_box.set_xlabel("box in which the turn ended")
    return figure


def learning_curves(
    curves: Mapping[str, Sequence[dict[str, Any]]], measure: str, lines: Mapping[str, float] = {}
) -> Figure:
    """Each point has `steps`, `seconds`, `score` and `ci95`, which may be None. `lines` are scores
    to draw across, such as the optimum."""
    figure, axes = panels(2, 3.6 + 0.2 * (len(curves) + len(lines)), sharey=True)
    for axis, key in zip(axes, ("steps", "seconds"), strict=True):
        for name, curve in curves.items():
            x, y = ([point[part] for point in curve] for part in (key, "score"))
            has_band = all(point["ci95"] for point in curve)
            (line,) = axis.plot(x, y, ".-" if has_band else ".:", label=_literal(name))
            if has_band:
                low, high = zip(*(point["ci95"] for point in curve), strict=True)
                axis.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
        for place, (name, score) in enumerate(lines.items()):
            colour = "black" if name == OPTIMUM else f"C{len(curves) + place}"
            axis.axhline(score, color=colour, linestyle="--", linewidth=1, label=_literal(name))
        axis.set_xlabel(f"{key} of training")
    axes[0].xaxis.set_major_formatter(EngFormatter(sep=""))
    axes[0].set_ylabel(_literal(f"luck-adjusted {measure}", _NAME_WIDTH // 3))
    if "share" in measure:
        axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(handles=axes[0].lines, loc="outside lower left", fontsize="small", frameon=False)
    return figure


def intervals(
    entries: Sequence[tuple[str, float, Sequence[float]]], label: str, even: float
) -> Figure:
    """Named figures with their intervals, beside the line that means no difference."""
    figure, axis = panels(height=1.2 + 0.4 * len(entries))
    for place, (_, value, interval) in enumerate(entries):
        axis.plot(interval, [place, place], "|-", color=NAVY)
        axis.plot(value, place, "o", color=NAVY, markersize=4)
    axis.axvline(even, color=GOLD)
    axis.set_yticks(range(len(entries)), [_literal(name, _NAME_WIDTH // 2) for name, *_ in entries])
    axis.set(xlabel=label.replace("$", r"\$"), ylim=(len(entries) - 0.5, -0.5))
    return figure
