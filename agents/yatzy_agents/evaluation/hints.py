"""Ranks every legal move of a position."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from yatzy_agents.exact.endgames import exact_win_chances, is_quick
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.loading import win_estimator
from yatzy_env import Position, action_masks
from yatzy_env.files import read_json
from yatzy_env.rules import RulesLike

MAX_POSITION_BYTES = 64 * 1024
_TIE_DECIMALS = 9


def read_position(path: Path, rules: RulesLike = None) -> Position:
    return Position.from_dict(read_json(path, "position file", MAX_POSITION_BYTES), rules)


def ranked_moves(positions: Sequence[Any]) -> list[list[dict[str, Any]]]:
    """For each position its moves, best first by expected final total under optimal solo play.

    Where there is an opponent, a move also has a chance of winning: exact where that is quick.
    """
    if not positions:
        return []
    rules = Position.from_dict(positions[0]).rules
    positions = [Position.from_dict(position, rules) for position in positions]
    rows = np.array([position.to_row() for position in positions])
    totals, masks = solution(rules).action_values(rows), action_masks(rows, rules)
    has_opponent = any(position.opponent is not None for position in positions)
    wins = win_estimator(rules).win_chances(rows) if has_opponent else None
    is_exact = is_quick(rows, rules)
    if wins is not None:
        wins = wins.astype(np.float64)
        wins[is_exact] = exact_win_chances(rows[is_exact], rules).clip(0, 1)
    rankings = []
    for i, position in enumerate(positions):
        actions = np.flatnonzero(masks[i])
        moves = []
        for action in actions[np.argsort(-totals[i, actions].round(_TIE_DECIMALS), kind="stable")]:
            entry = {
                "move": position.move(action).to_dict(),
                "expected_total": float(totals[i, action]),
                "cost": float(totals[i].max() - totals[i, action]),
            }
            if wins is not None and position.opponent is not None:
                entry["win_chance"] = float(wins[i, action])
                entry["win_chance_is_exact"] = bool(is_exact[i])
            moves.append(entry)
        rankings.append(moves)
    return rankings


def hint(position: Position | dict[str, Any], rules: RulesLike = None) -> dict[str, Any]:
    position = Position.from_dict(position, rules)
    answer: dict[str, Any] = {"position": position.to_dict(), "moves": ranked_moves([position])[0]}
    if position.opponent is None:
        return answer
    return answer | {"win_chance_is_estimate": not answer["moves"][0]["win_chance_is_exact"]}
