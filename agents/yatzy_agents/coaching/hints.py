"""Ranks every legal move of a position, and says which to play and why."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from yatzy_agents.coaching.against import Assumed, opponent_from
from yatzy_agents.coaching.opponents import Opponent
from yatzy_agents.coaching.reasons import reason
from yatzy_agents.evaluation.records import POINTS
from yatzy_agents.exact.endgames import exact_win_chances, is_quick
from yatzy_agents.exact.outlook import Outlook, outlook
from yatzy_agents.exact.solver import solution
from yatzy_agents.languages import Language, language_of
from yatzy_agents.players.loading import win_estimator
from yatzy_agents.results import DictResult
from yatzy_env import Move, Position, YatzyError, action_masks
from yatzy_env.rules import RulesLike

#: The least gain in the chance of winning that is worth points. An estimate's is beyond its error.
REAL_GAIN = {"exact": 1e-4, "estimate": 0.005}
_TIE_DECIMALS, _TIE = 9, 1e-9
Entry = dict[str, Any]


def ranked_moves(positions: Sequence[Any], against: Assumed = None) -> list[list[Entry]]:
    """For each position its moves, best first by expected final total under optimal solo play.

    Where there is an opponent, a move also has a chance of winning. It is `against` that one, or
    else against the best play, and then exact where that is quick. With "points" it has none.
    """
    if not positions:
        return []
    rules = Position.from_dict(positions[0]).rules
    positions = [Position.from_dict(position, rules) for position in positions]
    rows = np.array([position.to_row() for position in positions])
    totals, masks = solution(rules).action_values(rows), action_masks(rows, rules)
    chances = None if against == POINTS else _win_chances(positions, rows, against)
    rankings = []
    for i, position in enumerate(positions):
        actions, best = np.flatnonzero(masks[i]), totals[i].max()
        moves = []
        for action in actions:
            entry = {
                "move": position.move(action).to_dict(),
                "expected_total": float(totals[i, action]),
                "cost": float(best - totals[i, action]),
            }
            if chances and position.opponent is not None:
                wins, is_exact = chances
                entry["win_chance"] = float(wins[i, action])
                entry["win_chance_is_exact"] = bool(is_exact[i])
            moves.append(entry)
        rankings.append(sorted(moves, key=_rank))
    return rankings


def _rank(entry: Entry) -> tuple[float, float]:
    return round(entry["cost"], _TIE_DECIMALS), -round(entry.get("win_chance", 0), _TIE_DECIMALS)


def _win_chances(
    positions: Sequence[Position], rows: np.ndarray, against: Opponent | None
) -> tuple[np.ndarray, np.ndarray]:
    """[n, actions], and for each row whether they are exact."""
    rules = positions[0].rules
    wins = np.zeros((len(rows), rules.n_actions))
    is_duel = np.array([position.opponent is not None for position in positions])
    if against:
        is_exact = np.array([bool(p.opponent and p.opponent.is_finished) for p in positions])
        for i in np.flatnonzero(is_duel).tolist():
            wins[i] = against.win_chances(positions[i])
        return wins, is_exact
    is_exact = is_quick(rows, rules)
    if is_duel.any():
        wins[:] = win_estimator(rules).win_chances(rows)
        wins[is_exact] = exact_win_chances(rows[is_exact], rules).clip(0, 1)
    return wins, is_exact


def assumed(entry: Entry, against: Assumed) -> str:
    """The opponent whom a move's chance of winning assumes."""
    if isinstance(against, Opponent):
        return against.name
    return "perfect" if entry["win_chance_is_exact"] else "champion"


def _really_gains(entry: Entry, other: Entry) -> bool:
    least = REAL_GAIN["exact" if entry.get("win_chance_is_exact") else "estimate"]
    return entry.get("win_chance", 0) > other.get("win_chance", 0) + least


def wasted(entry: Entry, moves: Sequence[Entry]) -> float:
    """The points that a move gives up for nothing. That is all its cost, unless it really gains on
    the first of the ranked `moves`. Then it is what it costs beyond any that wins as often."""
    if not _really_gains(entry, moves[0]):
        return entry["cost"]
    cheapest = next(each for each in moves if each["win_chance"] > entry["win_chance"] - _TIE)
    return max(entry["cost"] - cheapest["cost"], 0.0)


def move_to_play(moves: Sequence[Entry]) -> Entry:
    """The move with most points among those that waste none, and on which no other really gains."""
    likeliest = max(moves, key=lambda entry: entry.get("win_chance", 0))
    unbeaten = (entry for entry in moves if not _really_gains(likeliest, entry))
    return min(unbeaten, key=lambda entry: round(wasted(entry, moves), _TIE_DECIMALS))


class Hint(DictResult):
    """A position's moves, as `yatzy hint --json` prints them."""

    kind = "hint"

    def __repr__(self) -> str:
        best = next(entry for entry in self["moves"] if entry["play"])
        wins = f", wins {best['win_chance']:.1%}" if "win_chance" in best else ""
        figures = f"expected total {best['expected_total']:.1f}{wins}"
        return f"<Hint: {Move.from_dict(best['move'])}; {figures}; of {len(self['moves'])} moves>"


def hint(
    position: Position | dict[str, Any],
    rules: RulesLike = None,
    against: Any = None,
    languages: Iterable[str | Language] = (),
) -> Hint:
    """Rank every legal move of a position, and say which to play and why.

    Each move has its `why`, and its `reason` in each of `languages`, such as "en". One has `play`
    true. The chances of winning are `against` a robot such as "easy" or "robot@190", or else
    against the best play. With "points" there are none.
    """
    position = Position.from_dict(position, rules)
    if against not in (None, POINTS) and position.opponent is None:
        raise YatzyError("a chance against an opponent needs their card: give it, even if empty")
    against = opponent_from(against, position.rules)
    (moves,), seen = ranked_moves([position], against), outlook(position)
    to_play = move_to_play(moves)
    asked = list(map(language_of, [languages] if isinstance(languages, str) else languages or ()))
    for entry in moves:
        entry |= {"play": entry is to_play, "why": _why(position, entry, seen)}
        if asked:
            entry["reason"] = {each.tag: reason(position, entry, moves, each) for each in asked}
    answer = Hint(position=position.to_dict(), moves=moves)
    if "win_chance" in moves[0]:
        answer["win_chance_is_estimate"] = not moves[0]["win_chance_is_exact"]
        answer["win_chance_against"] = assumed(moves[0], against)
    return answer


def _why(position: Position, entry: Entry, seen: Outlook) -> dict[str, Any]:
    action, boxes = position.action(entry["move"]), position.rules.boxes
    chances = zip(
        boxes, seen.boxes[action].tolist(), seen.with_points[action].tolist(), strict=True
    )
    has_bonus = position.rules.upper_bonus > 0
    return {
        "boxes": [
            {"box": box, "chance": round(chance, 9), "with_points": round(with_points, 9)}
            for box, chance, with_points in sorted(chances, key=lambda each: -each[1])
            if chance
        ],
        "points": float(seen.points[action]),
        "upper_bonus": float(seen.upper_bonus[action]) * has_bonus,
    }
