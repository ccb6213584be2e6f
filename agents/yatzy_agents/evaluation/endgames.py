"""Measures the chance of winning that an agent gives away, against the exact answer."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil

from yatzy_agents.bots.asking import actions_in
from yatzy_agents.bots.limits import Limits
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.entries import Lineup, entered
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.exact.endgames import (
    BYTES_PER_PAIR,
    MOST_PAIRS,
    exact_win_chances,
    is_within,
    pairs_to_come,
)
from yatzy_agents.players.baselines import Optimal
from yatzy_agents.players.master import likeliest_winners
from yatzy_agents.stats.intervals import GuardedMean, Mean
from yatzy_env import Card, Games
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike

MOST_BOXES = 6
_DEALS = (256, 256, 256, 32, 16, 4, 1)  # at a time, by boxes: so many endgames stay solved
_SMALL_BOXES = 3  # with no more open, every endgame is small
_SIZED_AT_ONCE = 1024


def _late_games(lineup: Lineup, boxes: int, numbers: range) -> Games:
    """These deals, which `optimal` has played until each card has so many boxes open."""
    games, optimal = lineup.dealt(numbers, seats=2), Optimal(lineup.rules)
    while len(early := np.flatnonzero(~is_within(rows := games.rows(), boxes, lineup.rules))):
        games.step(optimal.act(rows[early]), which=early)
    return games


def _largest_deal(lineup: Lineup, boxes: int, count: int, first: int) -> int:
    """Its pairs of states. Leaving out a deal that is too large would bias the measure, so that is
    refused before any is solved."""
    largest, room = 0, psutil.virtual_memory().available
    for numbers in deals.batches(count, first, _SIZED_AT_ONCE):
        games = _late_games(lineup, boxes, numbers)
        largest = max(largest, int(pairs_to_come(games.rows(), games.rules).max()))
        if largest * BYTES_PER_PAIR > room:
            raise YatzyError(
                f"one of these endgames needs {largest * BYTES_PER_PAIR / 1e9:.1f} GB, and "
                f"{room / 1e9:.1f} GB are free: ask for an endgame of {boxes - 1} boxes"
            )
    return largest


def play_endgames(lineup: Lineup, boxes: int, most_pairs: int, numbers: range) -> np.ndarray:
    """[deal, the agent's seat]: the chance of winning that its moves gave away."""
    ((name, agent),), games = lineup.players, lineup.dealt(np.repeat(numbers, 2), seats=2)
    late = _late_games(lineup, boxes, numbers).saved()
    games.restore({key: np.repeat(array, 2, axis=0) for key, array in late.items()})
    given_away = np.zeros(len(games))
    while len(moving := deals.slots_to_move(games)):
        rows, is_own = games.rows(moving), games.seat[moving] == moving % 2
        chances = exact_win_chances(rows, games.rules, most_pairs)
        actions = np.zeros(len(moving), np.int64)
        actions[~is_own] = likeliest_winners(chances[~is_own], rows[~is_own], games.rules)
        if len(own := moving[is_own]):
            actions[is_own] = actions_in(agent, games, own, name)
            given_away[own] += chances[is_own].max(1) - chances[is_own, actions[is_own]]
        games.step(actions, which=moving)
    return given_away.reshape(-1, 2)


@dataclass
class EndgameEvaluation:
    agent: str
    seed: int
    boxes: int
    given_away: Mean = field(default_factory=lambda: GuardedMean(reach=0.5, trials=2))  # by deal
    rules: Rules = DEFAULT
    start_card: Card | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "agent": self.agent,
            "rules": self.rules.stored(),
            **deals.start_facts(self.start_card),
            "games": 2 * self.given_away.count,
            "seed": self.seed,
            "endgame": self.boxes,
            "win_chance_given_away": self.given_away.mean,
            "win_chance_given_away_ci95": list(self.given_away.ci95),
        }


def evaluate_endgame(
    agent: Any,
    boxes: int,
    games: int = 1000,
    seed: int | None = None,
    *,
    first_game: int = deals.EVALUATION,
    workers: Workers | None = None,
    on_batch: Callable[[np.ndarray], object] | None = None,
    rules: RulesLike = None,
    start_card: object = None,
    isolate: bool = True,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> EndgameEvaluation:
    """Measure the chance of winning that an agent gives away in the last rounds.

    `optimal` plays both cards until each has so many `boxes` open. From there the agent meets a
    perfect player, once in each seat. The other arguments are as in `evaluate`.
    """
    deals.check_games(games, 3)
    if not isinstance(boxes, int) or not 1 <= boxes <= MOST_BOXES:
        raise YatzyError(f"an endgame has 1 to {MOST_BOXES} boxes, not {shown(boxes)}")
    limits, workers = Limits(time_limit, memory_limit), workers or Workers()
    with entered([agent], seed, rules, limits, isolate, start_card) as lineup:
        ((name, agent),), rules, card = lineup.players, lineup.rules, lineup.start_card
        if boxes > (most := rules.n_boxes - len(card)):
            raise YatzyError(f"this game has only {most} boxes: ask for an endgame of up to {most}")
        count, most_pairs = (games + 1) // 2, MOST_PAIRS
        if boxes > _SMALL_BOXES:
            most_pairs = max(most_pairs, _largest_deal(lineup, boxes, count, first_game))
        result = EndgameEvaluation(name, lineup.seed, boxes, rules=rules, start_card=card)
        play = functools.partial(play_endgames, lineup, boxes, most_pairs)
        size = min(workers.batch_for(agent) // 2, _DEALS[boxes])
        for batch in workers.map(play, deals.batches(count, first_game, size)):
            result.given_away.add(batch.mean(1))
            if on_batch:
                on_batch(batch)
    return result
