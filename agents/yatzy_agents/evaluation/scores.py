"""Solo strength: the plain mean, the luck-adjusted one, and where the points go.

A decision's cost is how far it lowers the expected final total under optimal play. The optimum
less a game's summed costs has the same expectation as the game's total, without the dice's noise.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from yatzy_agents.bots.asking import actions_in, think_ahead
from yatzy_agents.bots.limits import Limits
from yatzy_agents.evaluation import deals
from yatzy_agents.evaluation.entries import Lineup, entered
from yatzy_agents.evaluation.mistakes import (
    COSTLIEST,
    Mistake,
    check_count,
    costliest_of,
    mistakes_in,
)
from yatzy_agents.evaluation.move_logs import (
    CostlyGame,
    LoggedGame,
    MoveLog,
    check_recordable,
    costlier,
    recorded,
)
from yatzy_agents.evaluation.records import Record
from yatzy_agents.evaluation.workers import Workers, using
from yatzy_agents.exact.solver import solution
from yatzy_agents.players.baselines import Optimal
from yatzy_agents.players.robots import Robot
from yatzy_agents.progress import PLAYING, counting
from yatzy_agents.results import PlottedResult
from yatzy_agents.stats.intervals import GuardedMean, Mean, count_interval
from yatzy_env import Card
from yatzy_env.envs.episodes import card_summary
from yatzy_env.rules import DEFAULT, Rules, RulesLike
from yatzy_env.rules.actions import FIRST_SCORE
from yatzy_env.rules.boxes import YATZY_POINTS
from yatzy_env.rules.rows import read_turns

_BY_RULES: Any = None  # empty, of the size that the rules need


@dataclass
class SoloBatch:
    """The results of one batch of solo games, as `on_batch` gets them."""

    numbers: range
    cards: np.ndarray  # [n], as `Games.scorecards` gives them
    adjusted: np.ndarray  # [n]
    costs: np.ndarray  # [round, box in which the turn ended, keep or score], summed over games
    costliest: list[Mistake]
    costliest_game: CostlyGame | None = None
    records: list[Record] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<SoloBatch of {len(self.numbers):,} games, from number {self.numbers.start}>"


@dataclass(frozen=True)
class SoloOptions:
    """`evaluate` explains them."""

    games: int
    first_game: int = deals.EVALUATION
    costliest: int = COSTLIEST
    recorded_games: int = 0

    def __post_init__(self) -> None:
        check_count(self.costliest)


def play_solo(lineup: Lineup, options: SoloOptions, numbers: range) -> SoloBatch:
    ((name, agent),), games = lineup.players, lineup.dealt(numbers, seats=1)
    rules, solved, log = lineup.rules, solution(lineup.rules), MoveLog(games)
    lost, keep_costs = np.zeros((2, len(games)))
    costs, mistakes = np.zeros((rules.n_boxes, rules.n_boxes, 2)), list[Mistake]()
    while len(live := np.flatnonzero(~games.done)):
        rows = games.rows(live)
        think_ahead(agent, games, live)
        values, actions = solved.action_values(rows), actions_in(agent, games, live, name)
        cost, found = mistakes_in(rows, values, actions, rules, options.costliest)
        lost[live] += cost
        mistakes += found
        scores = actions >= FIRST_SCORE
        keep_costs[live[~scores]] += cost[~scores]
        ended = live[scores]
        rounds = np.bitwise_count(read_turns(rows[scores], rules).filled)
        turns = (rounds, actions[scores] - FIRST_SCORE)
        np.add.at(costs, turns, np.column_stack([keep_costs[ended], cost[scores]]))
        keep_costs[ended] = 0
        log.note(live, actions)
        games.step(actions, which=live)

    def game(slot: int) -> LoggedGame:
        return LoggedGame([name], rules, lineup.seed, numbers[slot], log.actions[slot].copy())

    worst, count = (
        int(lost.argmax()),
        recorded(numbers, options.first_game, options.recorded_games, 1),
    )
    return SoloBatch(
        numbers,
        games.scorecards()[:, 0],
        solved.expected_total(games.start_card) - lost,
        costs,
        costliest_of(mistakes, options.costliest),
        None if lineup.start_card else CostlyGame(float(lost[worst]), 0, game(worst)),
        [game(slot).record() for slot in range(count)],
    )


@dataclass
class Evaluation(PlottedResult):
    """An agent's solo results. Its size does not grow with the games."""

    kind = "evaluation"
    agent: str
    seed: int
    plain: Mean = _BY_RULES
    adjusted: Mean = _BY_RULES
    histogram: np.ndarray = _BY_RULES
    costs: np.ndarray = _BY_RULES
    box_points: np.ndarray = _BY_RULES
    bonus_games: np.ndarray = field(default_factory=lambda: np.zeros(3))
    costliest: list[Mistake] = field(default_factory=list)
    rules: Rules = DEFAULT
    start_card: Card | None = None
    costliest_game: CostlyGame | None = None
    most_costliest: int = COSTLIEST
    records: list[Record] = field(default_factory=list)
    curve: list[dict[str, Any]] = field(default_factory=list)  # of a robot's training

    def __post_init__(self) -> None:
        rules, boxes = self.rules, self.rules.n_boxes
        least = self.start_card.total if self.start_card else 0
        for name, empty in (
            ("plain", GuardedMean(lowest=least, highest=rules.max_total, reach=YATZY_POINTS)),
            ("adjusted", GuardedMean(lowest=least, highest=self.optimum)),
            ("histogram", np.zeros(self.rules.max_total + 1, np.int64)),
            ("costs", np.zeros((boxes, boxes, 2))),
            ("box_points", np.zeros(boxes)),
        ):
            if getattr(self, name) is _BY_RULES:
                setattr(self, name, empty)

    def __repr__(self) -> str:
        games = f"{self.plain.count:,} games, seed {self.seed}"
        return f"<Evaluation of {self.agent}: luck-adjusted mean {self.adjusted:.2f}; {games}>"

    @property
    def optimum(self) -> float:
        """The solo mean of optimal play, under these rules and from this start card."""
        return solution(self.rules).expected_total(self.start_card or {})

    def add(self, batch: SoloBatch) -> None:
        cards = batch.cards
        self.plain.add(cards["total"])
        self.adjusted.add(batch.adjusted)
        self.histogram += np.bincount(cards["total"], minlength=len(self.histogram))
        self.costs += batch.costs
        self.box_points += cards["points"].sum(0)
        summary = card_summary(cards, self.rules)
        bonuses = (summary["upper_bonus"], summary["yatzy"], cards["bonuses"])
        self.bonus_games += np.count_nonzero(bonuses, axis=1)
        self.costliest = costliest_of(self.costliest + batch.costliest, self.most_costliest)
        self.costliest_game = costlier(self.costliest_game, batch.costliest_game)

    def headline(self) -> dict[str, Any]:
        return {
            "games": self.plain.count,
            "seed": self.seed,
            **deals.start_facts(self.start_card),
            "mean": self.plain.mean,
            "ci95": list(self.plain.ci95),
            "adjusted_mean": self.adjusted.mean,
            "adjusted_ci95": list(self.adjusted.ci95),
        }

    def to_dict(self) -> dict[str, Any]:
        """What `yatzy evaluate --json` prints."""
        games = self.plain.count
        costs, rates = self.costs / games, dict[str, Any]()
        names = ("upper_bonus", "yatzy", "yatzy_bonus")
        for name, hits in zip(names, map(int, self.bonus_games), strict=True):
            rates |= {
                f"{name}_rate": hits / games,
                f"{name}_ci95": list(count_interval(hits, games)),
            }
        return {
            "agent": self.agent,
            "rules": self.rules.stored(),
            **self.headline(),
            "std": self.plain.variance**0.5,
            "optimum": self.optimum,
            **rates,
            "loss_by_round": costs.sum((1, 2)).tolist(),
            "loss_by_box": dict(zip(self.rules.boxes, costs.sum((0, 2)).tolist(), strict=True)),
            "loss_by_kind": dict(zip(("keep", "score"), costs.sum((0, 1)).tolist(), strict=True)),
            "points_by_box": dict(
                zip(self.rules.boxes, (self.box_points / games).tolist(), strict=True)
            ),
            "costliest": [mistake.to_dict() for mistake in self.costliest],
        }


def evaluate(
    agent: Any,
    games: int = 10_000,
    seed: int | None = None,
    *,
    first_game: int = deals.EVALUATION,
    costliest: int = COSTLIEST,
    recorded_games: int = 0,
    workers: Workers | int | None = None,
    on_batch: Callable[[SoloBatch], object] | None = None,
    rules: RulesLike = None,
    start_card: object = None,
    isolate: bool = True,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> Evaluation:
    """Play solo games with an agent, or with anything that `load` takes.

    With no `seed`, one is drawn for a user's bot, and built-in agents and robots get 0. With a
    `start_card`, every game begins from that part-filled card. A bot from a file plays in a process
    of its own, unless `isolate` is false, within a `time_limit` in seconds a move and a
    `memory_limit` in megabytes. `workers` is how many processes play.

    The result lists so many `costliest` decisions. The first `recorded_games` are its `records`,
    or with an `on_batch` they come in the batches that it gets.
    """
    deals.check_games(games, 2)
    limits = Limits(time_limit, memory_limit)
    options = SoloOptions(games, first_game, costliest, recorded_games)
    with (
        entered([agent], seed, rules, limits, isolate, start_card) as lineup,
        using(workers) as pool,
    ):
        return run_evaluation(lineup, options, pool, on_batch)


def run_evaluation(
    lineup: Lineup,
    options: SoloOptions,
    workers: Workers,
    on_batch: Callable[[SoloBatch], object] | None,
) -> Evaluation:
    check_recordable(options.recorded_games, lineup.start_card)
    ((name, agent),) = lineup.players
    result = Evaluation(name, lineup.seed, rules=lineup.rules, start_card=lineup.start_card)
    result.most_costliest = options.costliest
    result.curve = agent.curve if isinstance(agent, Robot) else []
    if type(agent) is Optimal:
        result.adjusted = GuardedMean(highest=result.optimum, is_exact=True)
    batches = deals.batches(options.games, options.first_game, workers.batch_for(agent))
    on_batch = on_batch or (lambda batch: result.records.extend(batch.records))
    with counting(PLAYING, options.games) as count:
        for batch in workers.map(functools.partial(play_solo, lineup, options), batches):
            result.add(batch)
            on_batch(batch)
            count(len(batch.numbers))
    return result
