"""Grades each decision of a recorded game, and splits each total into skill and luck.

A player's expected total starts at the optimum. Each roll moves it by that roll's luck, and each
decision lowers it by its cost. So optimum + luck + skill is the final total, exactly.
"""

import os
from pathlib import Path
from typing import Any

from yatzy_agents.coaching import hints, skill
from yatzy_agents.coaching.against import opponents_in
from yatzy_agents.coaching.grades import graded
from yatzy_agents.evaluation.move_logs import CostlyGame
from yatzy_agents.evaluation.records import (
    MAX_RECORD_BYTES,
    POINTS,
    Record,
    read_record,
    with_names,
)
from yatzy_agents.exact.solver import solution
from yatzy_agents.results import DictResult
from yatzy_env.files import read_json
from yatzy_env.rules import RulesLike


def record_in(path: Path, rules: RulesLike = None) -> Record:
    """As a review reads it, which passes over a site's own keys."""
    data = read_json(path, "game record", MAX_RECORD_BYTES)
    return read_record(with_names(data), path, rules, set())[0]


class Review(DictResult):
    """One game's graded decisions, as `yatzy review --json` prints them."""

    kind = "review"

    def __repr__(self) -> str:
        line = "{name} {result:.0f} (skill {skill:+.1f}, luck {luck:+.1f})"
        return f"<Review: {', '.join(line.format(**player) for player in self['players'])}>"


def review(
    game: Record | CostlyGame | dict[str, Any] | Path | str,
    rules: RulesLike = None,
    against: Any = None,
) -> Review:
    """Grade each decision of a recorded game, and split each total into skill and luck.

    An unfinished game is reviewed so far: its `result` is then the expected total.

    A record says its own rules. If `rules` are given, one of others is refused. Keys that a record
    does not have, such as a site's ids and times, are listed under `ignored_keys`. `against`
    overrides the record's own: the robot, such as "easy" or 190, whom the other player's chances of
    winning assume, or "points" for no chances.

    `skill` is of the moves as played. `points_lost` has, for each seat, what the player's own
    choices cost, with advice taken out, or None if the game does not show that.
    """
    data: Any = game.record() if isinstance(game, CostlyGame) else game
    source, ignored = "the record", set[str]()
    if isinstance(game, str | os.PathLike):
        data, source = read_json(Path(game), "game record", MAX_RECORD_BYTES), str(game)
    record, replay = read_record(with_names(data), source, rules, ignored)
    optimum = solution(record.rules).expected_score
    players: list[dict[str, Any]] = [
        {"name": name, "total": card.total, "result": optimum, "skill": 0.0, "luck": 0.0}
        for name, card in zip(record.players, replay.cards, strict=True)
    ]
    decisions = []
    opponents = opponents_in(record, against)
    rankings = [
        iter(hints.ranked_moves([each for each in replay.positions if each.seat == seat], opponent))
        for seat, opponent in enumerate(opponents)
    ]
    for number, (step, position) in enumerate(zip(record.steps, replay.positions, strict=True), 1):
        moves = next(rankings[step.seat])
        player, best = players[step.seat], moves[0]
        played = next(entry for entry in moves if entry["move"] == step.move.to_dict())
        luck = best["expected_total"] - player["result"]
        player["luck"] += luck
        player["skill"] -= played["cost"]
        player["result"] = played["expected_total"]
        decision = {
            "step": number,
            "seat": step.seat,
            "round": len(position.card) + 1,
            "dice": list(position.dice),
            "rolls_left": position.rolls_left,
            **played,
            "best": best["move"],
            "play": (to_play := hints.move_to_play(moves))["move"],
            **graded(moves)[moves.index(played)],
            "luck": luck,
        }
        if "win_chance" in played:
            decision["best_win_chance"] = max(entry["win_chance"] for entry in moves)
            decision["play_win_chance"] = to_play["win_chance"]
            decision["win_chance_against"] = hints.assumed(played, opponents[step.seat])
        decisions.append(decision)
    answer = {"finished": replay.finished, "optimum": optimum, "players": players}
    answer["rules"] = record.rules.stored()
    answer["points_lost"] = [skill.points_lost(record, replay, s) for s in range(len(players))]
    answer |= record.marks()
    if ignored:
        answer["ignored_keys"] = sorted(ignored)
    if len(players) == 2:
        margin = {key: players[0][key] - players[1][key] for key in ("result", "skill", "luck")}
        answer["margin"] = margin
        if POINTS not in opponents:
            answer["win_chance_is_estimate"] = True  # but where a decision says
    return Review(answer, decisions=decisions)
