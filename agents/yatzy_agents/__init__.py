"""Everything that plays, learns or judges Yatzy. Names are imported on first use."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from yatzy_agents.coaching.hints import hint as hint
    from yatzy_agents.coaching.matching import recommend_strength as recommend_strength
    from yatzy_agents.coaching.profiles import review_players as review_players
    from yatzy_agents.coaching.reviews import review as review
    from yatzy_agents.evaluation.duels import duel as duel
    from yatzy_agents.evaluation.endgames import evaluate_endgame as evaluate_endgame
    from yatzy_agents.evaluation.scores import evaluate as evaluate
    from yatzy_agents.evaluation.tournaments import tournament as tournament
    from yatzy_agents.exact.endgames import exact_win_chances as exact_win_chances
    from yatzy_agents.exact.solver import solve as solve
    from yatzy_agents.exporting.models import from_sb3 as from_sb3
    from yatzy_agents.exporting.models import from_torch as from_torch
    from yatzy_agents.players import load as load
    from yatzy_agents.training.comparing import compare as compare
    from yatzy_agents.training.datasets import dataset as dataset
    from yatzy_agents.training.exporting import export as export
    from yatzy_agents.training.pipeline import train as train

# Otherwise onnxruntime reports its use to Microsoft, from a server and from every worker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "compare": "training.comparing",
    "dataset": "training.datasets",
    "duel": "evaluation.duels",
    "evaluate": "evaluation.scores",
    "evaluate_endgame": "evaluation.endgames",
    "exact_win_chances": "exact.endgames",
    "export": "training.exporting",
    "from_sb3": "exporting.models",
    "from_torch": "exporting.models",
    "hint": "coaching.hints",
    "load": "players",
    "recommend_strength": "coaching.matching",
    "review": "coaching.reviews",
    "review_players": "coaching.profiles",
    "solve": "exact.solver",
    "tournament": "evaluation.tournaments",
    "train": "training.pipeline",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'yatzy_agents' has no attribute {name!r}")
    return getattr(importlib.import_module(f"yatzy_agents.{_HOMES[name]}"), name)
