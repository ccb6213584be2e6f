"""The plots of the reports. Only the `plots` extra has Matplotlib."""

import functools
import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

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
_WIDTH, _HEIGHT, _CAPTION_HEIGHT = 9, 3.6, 0.4  # inches


class ShownFigure(Figure):
    """A notebook shows it, whether or not pyplot was imported."""

    def drawn(self, kind: str, dpi: int, metadata: dict[str, str] | None = None) -> bytes:
        image = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # as of Persian names
            self.savefig(image, format=kind, dpi=dpi, metadata=metadata)
        return image.getvalue()

    def _repr_png_(self) -> bytes:
        return self.drawn("png", 100)


def blank(height: float = _HEIGHT) -> ShownFigure:
    return ShownFigure((_WIDTH, height), layout="constrained")


class Plot(NamedTuple):
    height: float
    draw: Callable[[Any], None]  # on a figure, or on a part of one

    def drawn(self, kind: str, metadata: dict[str, str] | None = None) -> bytes:
        self.draw(figure := blank(self.height))
        return figure.drawn(kind, 130, metadata)


def stacked(plots: Mapping[str, Plot]) -> Figure:
    """Each under its caption."""
    heights = [plot.height + _CAPTION_HEIGHT for plot in plots.values()]
    figure = blank(sum(heights))
    parts: Any = figure.subfigures(len(plots), squeeze=False, height_ratios=heights)
    for part, (caption, plot) in zip(parts.flat, plots.items(), strict=True):
        part.suptitle(_literal(caption, _NAME_WIDTH * 3 // 4))
        plot.draw(part)
    return figure


def panels(figure: Any, count: int = 1, **shared: bool) -> Any:
    axes = figure.subplots(1, count, **shared)
    for axis in np.atleast_1d(axes):
        axis.spines[["top", "right"]].set_visible(False)
        axis.grid(alpha=0.25)
        axis.set_axisbelow(True)
    return axes


def _literal(name: str, width: int = _NAME_WIDTH) -> str:
    """A name that Matplotlib neither reads as mathematics nor hides from a legend."""
    return " " + textwrap.fill(name, width).replace("$", r"\$")


def distribution(result: Evaluation) -> Plot:
    return Plot(_HEIGHT, functools.partial(_draw_distribution, result))


def _draw_distribution(result: Evaluation, figure: Any) -> None:
    axis = panels(figure)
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


def losses(result: Evaluation) -> Plot:
    return Plot(4.2, functools.partial(_draw_losses, result))


def _draw_losses(result: Evaluation, figure: Any) -> None:
    by_round, by_box = panels(figure, 2, sharey=True)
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


def learning_curves(
    curves: Mapping[str, Sequence[dict[str, Any]]], measure: str, lines: Mapping[str, float] = {}
) -> Plot:
    """Each point has `steps`, `seconds`, `score` and `ci95`, which may be None. `lines` are scores
    to draw across, such as the optimum."""
    height = _HEIGHT + 0.2 * (len(curves) + len(lines))
    return Plot(height, functools.partial(_draw_curves, curves, measure, lines))


def _draw_curves(curves: Any, measure: str, lines: Mapping[str, float], figure: Any) -> None:
    axes = panels(figure, 2, sharey=True)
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


def intervals(
    entries: Sequence[tuple[str, float, Sequence[float]]], label: str, even: float
) -> Plot:
    """Named figures with their intervals, beside the line that means no difference."""
    return Plot(1.2 + 0.4 * len(entries), functools.partial(_draw_intervals, entries, label, even))


def _draw_intervals(entries: Any, label: str, even: float, figure: Any) -> None:
    axis = panels(figure)
    for place, (_, value, interval) in enumerate(entries):
        axis.plot(interval, [place, place], "|-", color=NAVY)
        axis.plot(value, place, "o", color=NAVY, markersize=4)
    axis.axvline(even, color=GOLD)
    axis.set_yticks(range(len(entries)), [_literal(name, _NAME_WIDTH // 2) for name, *_ in entries])
    axis.set(xlabel=label.replace("$", r"\$"), ylim=(len(entries) - 0.5, -0.5))


def strengths(rows: Sequence[dict[str, Any]]) -> Plot:
    """People's wins and points lost in each row of a review by strength."""
    return Plot(1.4 + 0.3 * len(rows), functools.partial(_draw_strengths, rows))


def _draw_strengths(rows: Any, figure: Any) -> None:
    wins, lost = panels(figure, 2, sharey=True)
    for axis, key in ((wins, "win_share"), (lost, "points_lost")):
        for place, row in enumerate(rows):
            if interval := row[f"{key}_ci95"]:
                axis.plot(interval, [place, place], "|-", color=NAVY, clip_on=False)
        values = np.array([row[key] for row in rows], float)
        label = "with its 95% interval" if axis is wins else None
        axis.plot(values, range(len(rows)), "o", color=NAVY, ms=4, clip_on=False, label=label)
    if worst := {n: row["worst_win_share"] for n, row in enumerate(rows) if row["unfinished"]}:
        shares, label = np.array([*worst.values()], float), "if every unfinished game was lost"
        wins.plot(shares, [*worst], "o", color="grey", mfc="none", clip_on=False, label=label)
    wins.axvline(0.5, color=GOLD, zorder=1)
    wins.xaxis.set_major_formatter(PercentFormatter(1))
    names = [f"{x['strength']} ({x['games']:,} game{'s' * (x['games'] != 1)})" for x in rows]
    wins.set_yticks(range(len(rows)), names)
    wins.set(xlabel="people's share of wins", xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    lost.set(xlabel="people's points lost a game", xlim=(0, max(1.05 * lost.get_xlim()[1], 1)))
    figure.legend(loc="outside lower left", ncols=2, fontsize="small", frameon=False)
