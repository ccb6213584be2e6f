"""What a game shows of a player's own skill, with advice taken out.

Matching, progress and the players' figures all follow these rules.

- After a tutor's warning, the move that the player first chose counts. To drop the warned
  decisions would drop just the mistakes.
- After a hint, the player's own choice is unknown. Players ask when they are unsure, so that
  decision is charged more than their others cost on average.
- A game with many hints shows nothing, and nor does one with a take-back or an early end.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from yatzy_agents.evaluation.records import Record, Replay
from yatzy_agents.exact.solver import solution
from yatzy_env import Move

MOST_HINTED = 0.25  # the share of a player's decisions
HINT_CHARGE = 2  # times the mean cost of the player's own choices in that game
#: What a game must be in order to count, for messages.
GAME_THAT_COUNTS = "without take-backs, and with hints on at most a quarter of the decisions"


def is_whole(record: Record, replay: Replay) -> bool:
    """Whether it was played to its last box, with no move taken back."""
    return replay.finished and not record.take_backs


def choices(record: Record, seat: int) -> dict[int, Move | None]:
    """The player's own choice at each index of the steps, or None where a hint came first.

    A first choice of a box would have ended the turn, so the rest of that turn is left out.
    """
    chosen: dict[int, Move | None] = {}
    has_chosen_box = False
    for index, step in enumerate(record.steps):
        if step.seat == seat and not has_chosen_box:
            move = chosen[index] = record.advised.get(index + 1, step.move)
            has_chosen_box = bool(move and move.score)
        if step.move.score:
            has_chosen_box = False
    return chosen


def own_choices(record: Record, seat: int) -> dict[int, Move]:
    return {index: move for index, move in choices(record, seat).items() if move}


def shows_skill(record: Record, replay: Replay, seat: int) -> bool:
    chosen = list(choices(record, seat).values())
    return is_whole(record, replay) and chosen.count(None) <= MOST_HINTED * len(chosen)


def charged(record: Record, seat: int, costs: Mapping[int, float]) -> float:
    """The points lost in a game that shows skill, from the costs of its `own_choices`."""
    hinted = len(choices(record, seat)) - len(costs)
    return sum(costs.values()) + hinted * HINT_CHARGE * fmean(costs.values())


def points_lost(record: Record, replay: Replay, seat: int) -> float | None:
    """What a player's own decisions cost, or None if the game does not show it. Unlike their
    total, this hardly depends on the dice."""
    return (
        points_lost_in([(record, replay, seat)])[0] if shows_skill(record, replay, seat) else None
    )


def points_lost_in(cards: Sequence[tuple[Record, Replay, int]]) -> list[float]:
    """As `points_lost`, for seats that show their skill, in games of one rule set."""
    if not cards:
        return []
    rules, chosen = cards[0][0].rules, [own_choices(record, seat) for record, _, seat in cards]
    decisions = [
        (replay.positions[index], move)
        for (_, replay, _), own in zip(cards, chosen, strict=True)
        for index, move in own.items()
    ]
    values = solution(rules).action_values(np.array([at.to_row() for at, _ in decisions]))
    actions = [move.to_action(at.dice, rules) for at, move in decisions]
    costs = iter((values.max(1) - values[np.arange(len(values)), actions]).tolist())
    return [
        charged(record, seat, {index: next(costs) for index in own})
        for (record, _, seat), own in zip(cards, chosen, strict=True)
    ]
