"""A result as a self-contained page, as a notebook's output, or as one figure."""

import base64
import functools
from pathlib import Path
from typing import Any

import jinja2

from yatzy_agents.evaluation.records import Record
from yatzy_agents.extras import require
from yatzy_agents.reports import replays, tables
from yatzy_agents.reports.result_tables import review_summary, tables_of
from yatzy_env.errors import YatzyError
from yatzy_env.files import write_text
from yatzy_env.values import without_overrides

#: By the kind of result. Its JSON fills them in.
_TITLES = {
    "evaluation": "Evaluation of {agent}",
    "endgame": "Endgames of {agent}",
    "duel": "{agents[0]} against {agents[1]}",
    "tournament": "Tournament",
    "players": "Review of players",
    "strengths": "Results by strength",
    "comparison": "Comparison of runs",
}


@functools.cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)


def _filled(template: str, **values: Any) -> str:
    return without_overrides(_templates().get_template(template).render(values))


def plots_of(result: Any, data: dict[str, Any] | None = None) -> dict[str, Any]:
    require("plots")
    from yatzy_agents.reports import result_plots

    return result_plots.plots_of(result, data)


def figure_of(result: Any) -> Any:
    if not (plots := plots_of(result)):
        raise YatzyError("no agent has a rating, so there is nothing to plot: see `failures`")
    from yatzy_agents.reports.plots import stacked

    return stacked(plots)


def write_report(
    path: Path,
    result: Any,
    replay: replays.Replay | None = None,
    data: dict[str, Any] | None = None,
) -> None:
    """The `replay` is by default that of the result's costliest game. `data` is the result's
    `to_dict()`, if that is at hand."""
    data = data or result.to_dict()
    images = {
        caption: "data:image/png;base64," + base64.b64encode(plot.drawn("png")).decode()
        for caption, plot in (plots_of(result, data) if hasattr(result, "plot") else {}).items()
    }
    title, replay = _TITLES[result.kind].format(**data), replay or _costliest(result)
    page = _filled(
        "report.html", title=title, shown=tables_of(result, data), images=images, replay=replay
    )
    write_text(path, page)


def _costliest(result: Any) -> replays.Replay | None:
    costly = getattr(result, "costliest_game", None)
    if costly is None or not costly.has_losses:
        return None
    replay = replays.of_costly_game(costly)
    if result.kind == "endgame":
        early = f"The agent optimal played both cards up to the last {result.boxes} rounds. "
        return replay._replace(note=early + replay.note)
    return replay


def write_replay(path: Path, record: Record, review: Any) -> None:
    shown = review_summary(review) + tables.faults(review)
    replay = replays.replay_of(record, review)
    title = f"Replay{tables.under(review)}"
    write_text(path, _filled("report.html", title=title, shown=shown, replay=replay))


def cell_of(result: Any) -> str | None:
    """A replay has a frame of its own, which keeps its script and styles from the notebook."""
    if result.kind not in ("record", "costly game"):
        return _filled("cell.html", shown=shown) if (shown := tables_of(result)) else None
    replay = (replays.replay_of if result.kind == "record" else replays.of_costly_game)(result)
    return _filled("cell.html", page=_filled("report.html", replay=replay), replay=replay)
