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
from yatzy_agents.evaluation.entries import entered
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
from yatzy_env.envs.agent import Agent
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike

MOST_BOXES = 6
_DEALS = (256, 256, 256, 32, 16, 4, 1)  # at a time, by boxes: so many endgames stay solved
_SMALL_BOXES = 3  # with no more open, every endgame is small
_SIZED_AT_ONCE = 1024


def _late_games(numbers: np.ndarray, seed: int, boxes: int, game: dict[str, Any]) -> Games:
    """These deals, which `optimal` has played until each card has so many boxes open."""
    games = Games(len(numbers), 2, seed, **game)
    games.deal(numbers)
    while len(early := np.flatnonzero(~is_within(games.rows(), boxes, games.rules))):
        games.step(Optimal(games.rules).act(games.rows(early)), which=early)
    return games


def _largest_deal(count: int, first: int, seed: int, boxes: int, game: dict[str, Any]) -> int:
    """Its pairs of states. Leaving out a deal that is too large would bias the measure, so that is
    refused before any is solved."""
    largest, room = 0, psutil.virtual_memory().available
    for numbers in deals.batches(count, first, _SIZED_AT_ONCE):
        games = _late_games(np.array(numbers), seed, boxes, game)
        largest = max(largest, int(pairs_to_come(games.rows(), games.rules).max()))
        if largest * BYTES_PER_PAIR > room:
            raise YatzyError(
                f"one of these endgames needs {largest * BYTES_PER_PAIR / 1e9:.1f} GB, and "
                f"{room / 1e9:.1f} GB are free: ask for an endgame of {boxes - 1} boxes"
            )
    return largest


def play_endgames(
    name: str, agent: Agent, seed: int, boxes: int, most_pairs: int, numbers: range, **game: Any
) -> np.ndarray:
    """[deal, the agent's seat]: the chance of winning that its moves gave away."""
    games = _late_games(np.repeat(numbers, 2), seed, boxes, game)
    given_away = np.zeros(len(games))
    while len(moving := deals.slots_to_move(games)):
        rows, is_own = games.rows(moving), games.seat[moving] == moving % 2
        chances = exact_win_chances(rows, games.rules, most_pairs)
        actions = likeliest_winners(chances, rows, games.rules)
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
    """`optimal` plays both cards until each has so many `boxes` open. From there the agent meets
    a perfect player, once in each seat. The other arguments are as in `evaluate`."""
    deals.check_games(games, 3)
    if not isinstance(boxes, int) or not 1 <= boxes <= MOST_BOXES:
        raise YatzyError(f"an endgame has 1 to {MOST_BOXES} boxes, not {shown(boxes)}")
    with entered([agent], seed, rules, Limits(time_limit, memory_limit), isolate) as line:
        ((name, agent),), rules, seed = line
        card = deals.checked_start(start_card, rules)
        if boxes > (most := rules.n_boxes - len(card)):
            raise YatzyError(f"this game has only {most} boxes: ask for an endgame of up to {most}")
        game: dict[str, Any] = {"rules": rules, "start_card": card}
        count, most_pairs = (games + 1) // 2, MOST_PAIRS
        if boxes > _SMALL_BOXES:
            most_pairs = max(most_pairs, _largest_deal(count, first_game, seed, boxes, game))
        result = EndgameEvaluation(name, seed, boxes, **game)
        play = functools.partial(play_endgames, name, agent, seed, boxes, most_pairs, **game)
        workers = workers or Workers()
        size = min(workers.batch_for(agent) // 2, _DEALS[boxes])
        for batch in workers.map(play, deals.batches(count, first_game, size)):
            result.given_away.add(batch.mean(1))
            if on_batch:
                on_batch(batch)
    return result
