"""Which tables each kind of result has, in a terminal, a report and a notebook alike."""

from collections.abc import Callable
from typing import Any

from yatzy_agents.reports import player_tables, run_tables, strength_tables, tables
from yatzy_agents.reports.tables import Table


def review(data: dict[str, Any], every: bool = False) -> list[Table]:
    return tables.faults(data, every) + review_summary(data)


def review_summary(data: dict[str, Any]) -> list[Table]:
    return [tables.skill_and_luck(data), *player_tables.advice(data)]


_BY_KIND: dict[str, Callable[[dict[str, Any]], list[Table]]] = {
    "evaluation": tables.evaluation,
    "endgame": tables.endgame,
    "duel": tables.duel,
    "tournament": tables.tournament,
    "hint": tables.hint,
    "review": review,
    "players": player_tables.players,
    "strengths": strength_tables.strengths,
    "training": run_tables.training,
    "export": run_tables.export,
    "comparison": run_tables.comparison,
    "sweep": run_tables.sweep,
}


def tables_of(result: Any, data: dict[str, Any] | None = None) -> list[Table]:
    """None for a result whose `repr` says it all. `data` is its `to_dict()`, if that is at hand."""
    data = data or result.to_dict()
    if result.kind == "tournament":  # its JSON leaves the times out, so that it repeats
        data = data | {"seconds_per_move": result.seconds_per_move()}
    return _BY_KIND[result.kind](data) if result.kind in _BY_KIND else []
