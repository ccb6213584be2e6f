"""Measures the chance of winning that an agent gives away, against the exact answer."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.entries import entered
from yatzy_agents.evaluation.workers import Workers
from yatzy_agents.exact.endgames import exact_win_chances, is_within
from yatzy_agents.players.baselines import Optimal
from yatzy_agents.players.master import perfect_actions
from yatzy_agents.players.processes import Limits
from yatzy_agents.players.reseeding import actions_in
from yatzy_agents.stats.intervals import GuardedMean, Mean
from yatzy_env import Card, Games
from yatzy_env.envs.agent import Agent
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike

MOST_BOXES = 6
_DEALS = (256, 256, 256, 32, 16, 4, 1)  # at a time, by boxes: so many endgames stay solved


def play_endgames(
    name: str, agent: Agent, seed: int, boxes: int, numbers: range, **game: Any
) -> np.ndarray:
    """[deal, the agent's seat]: the chance of winning that its moves gave away."""
    games = Games(2 * len(numbers), 2, seed, **game)
    games.deal(np.repeat(numbers, 2))
    rules, seats, given_away = games.rules, np.arange(len(games)) % 2, np.zeros(len(games))
    while len(early := np.flatnonzero(~is_within(games.rows(), boxes, rules))):
        games.step(Optimal(rules).act(games.rows(early)), which=early)
    while len(live := np.flatnonzero(~games.done)):
        actions, is_own = perfect_actions(games.rows(live), rules), games.seat[live] == seats[live]
        if len(own := live[is_own]):
            chances = exact_win_chances(games.rows(own), rules)
            actions[is_own] = actions_in(agent, games, own, name)
            given_away[own] += chances.max(1) - chances[np.arange(len(own)), actions[is_own]]
        games.step(actions, which=live)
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
    seed: int = 0,
    *,
    first_game: int = deals.EVALUATION,
    workers: Workers | None = None,
    on_batch: Callable[[np.ndarray], object] | None = None,
    rules: RulesLike = None,
    start_card: object = None,
    isolate: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> EndgameEvaluation:
    """`optimal` plays both cards until each has so many `boxes` open. From there the agent meets
    a perfect player, once in each seat. The other arguments are as in `evaluate`."""
    deals.check_games(games, 3)
    if not isinstance(boxes, int) or not 1 <= boxes <= MOST_BOXES:
        raise YatzyError(f"an endgame has 1 to {MOST_BOXES} boxes, not {shown(boxes)}")
    with entered([agent], seed, rules, Limits(time_limit, memory_limit), isolate) as line:
        ((name, agent),), rules = line
        card = deals.checked_start(start_card, rules)
        if boxes > (most := rules.n_boxes - len(card)):
            raise YatzyError(f"this game has only {most} boxes: ask for an endgame of up to {most}")
        result = EndgameEvaluation(name, seed, boxes, rules=rules, start_card=card)
        play = functools.partial(
            play_endgames, name, agent, seed, boxes, rules=rules, start_card=card
        )
        workers = workers or Workers()
        size = min(workers.batch_for(agent) // 2, _DEALS[boxes])
        for batch in workers.map(play, deals.batches((games + 1) // 2, first_game, size)):
            result.given_away.add(batch.mean(1))
            if on_batch:
                on_batch(batch)
    return result
