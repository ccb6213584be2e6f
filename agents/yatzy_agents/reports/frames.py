"""Results as pandas frames."""

import importlib.util
from collections.abc import Iterator
from typing import Any

from yatzy_agents.reports.tables import move_text
from yatzy_env.errors import YatzyError
from yatzy_env.rules import Rules

#: By the kind of result, the key of its rows. Any other kind is one row.
_LISTS = {
    "hint": "moves",
    "review": "decisions",
    "players": "players",
    "strengths": "strengths",
    "comparison": "groups",
    "sweep": "trials",
    "record": "steps",
    "costly game": "steps",
    "tournament": "ratings",
}
_MOVES = ("move", "best", "play")


def frame_of(result: Any) -> Any:
    if importlib.util.find_spec("pandas") is None:
        raise YatzyError("to_frame() needs pandas: run pip install pandas, or use to_dict()")
    import pandas

    data = result.to_dict()
    rows = data[_LISTS[result.kind]] if result.kind in _LISTS else [data]
    forfeits = [{"agent": name, "forfeit": why} for name, why in data.get("failures", {}).items()]
    return pandas.json_normalize([dict(_cells(row)) for row in (*rows, *forfeits)])


def _cells(data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """An interval becomes two columns, and moves and rules become text. A list of dicts, such as
    a learning curve, fits no cell."""
    for key, value in data.items():
        if key.endswith("ci95"):
            yield from zip((f"{key}_low", f"{key}_high"), value or [float("nan")] * 2, strict=True)
        elif key == "rules":
            yield key, str(Rules.from_stored(value))
        elif isinstance(value, dict):
            yield key, move_text(value) if key in _MOVES else dict(_cells(value))
        elif not (isinstance(value, list) and all(isinstance(each, dict) for each in value)):
            yield key, value
