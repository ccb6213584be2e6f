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
from yatzy_agents.evaluation.mistakes import (
    COSTLIEST,
    Mistake,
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
from yatzy_agents.evaluation.scores import SoloOptions
from yatzy_agents.evaluation.workers import Workers, using
from yatzy_agents.exact.endgames import (
    BYTES_PER_PAIR,
    MOST_PAIRS,
    exact_win_chances,
    is_within,
    pairs_to_come,
)
from yatzy_agents.players.baselines import Optimal
from yatzy_agents.players.master import likeliest_winners
from yatzy_agents.progress import PLAYING, counting
from yatzy_agents.results import PlottedResult
from yatzy_agents.stats.intervals import GuardedMean, Mean
from yatzy_env import Card, Games
from yatzy_env.errors import YatzyError, shown
from yatzy_env.rules import DEFAULT, Rules, RulesLike

MOST_BOXES = 6
_DEALS = (256, 256, 256, 32, 16, 4, 1)  # at a time, by boxes: so many endgames stay solved
_SMALL_BOXES = 3  # with no more open, every endgame is small
_SIZED_AT_ONCE = 1024
_PERFECT = "the perfect player"  # its name in a record


def _late_games(lineup: Lineup, boxes: int, numbers: range) -> tuple[Games, MoveLog]:
    """These deals, which `optimal` has played until each card has so many boxes open."""
    games, optimal = lineup.games(numbers, seats=2), Optimal(lineup.rules)
    log = MoveLog(games)
    while len(early := np.flatnonzero(~is_within(rows := games.rows(), boxes, lineup.rules))):
        log.note(early, actions := optimal.act(rows[early]))
        games.step(actions, which=early)
    return games, log


def _largest_deal(lineup: Lineup, boxes: int, count: int, first: int) -> int:
    """Its pairs of states. Leaving out a deal that is too large would bias the measure, so that is
    refused before any is solved."""
    largest, room = 0, psutil.virtual_memory().available
    for numbers in deals.batches(count, first, _SIZED_AT_ONCE):
        games, _ = _late_games(lineup, boxes, numbers)
        largest = max(largest, int(pairs_to_come(games.rows(), games.rules).max()))
        if largest * BYTES_PER_PAIR > room:
            raise YatzyError(
                f"one of these endgames needs {largest * BYTES_PER_PAIR / 1e9:.1f} GB, and "
                f"{room / 1e9:.1f} GB are free: ask for an endgame of {boxes - 1} boxes"
            )
    return largest


@dataclass
class EndgameBatch:
    numbers: range
    given_away: np.ndarray  # [deal, the agent's seat]: of its chance of winning, by its moves
    by_optimal: np.ndarray  # the same, with `optimal` in its place
    costliest: list[Mistake]
    costliest_game: CostlyGame | None
    records: list[Record]


def _played_out(
    games: Games, late: Games, act: Callable[[np.ndarray], Any], most_pairs: int, costliest: int
) -> tuple[np.ndarray, MoveLog, list[Mistake]]:
    """Plays each `late` game twice in `games`, with `act(slots)` in each seat against a perfect
    player. Returns what it gave away [deal, seat], the moves, and its costliest ones."""
    games.restore({key: np.repeat(array, 2, axis=0) for key, array in late.saved().items()})
    given_away, log, mistakes = np.zeros(len(games)), MoveLog(games), list[Mistake]()
    while len(moving := deals.slots_to_move(games)):
        rows, is_own = games.rows(moving), games.seat[moving] == moving % 2
        chances = exact_win_chances(rows, games.rules, most_pairs)
        actions = np.zeros(len(moving), np.int64)
        actions[~is_own] = likeliest_winners(chances[~is_own], rows[~is_own], games.rules)
        if len(own := moving[is_own]):
            actions[is_own] = act(own)
            costs, found = mistakes_in(
                rows[is_own], chances[is_own], actions[is_own], games.rules, costliest
            )
            given_away[own] += costs
            mistakes += found
        log.note(moving, actions)
        games.step(actions, which=moving)
    return given_away.reshape(-1, 2), log, mistakes


def play_endgames(
    lineup: Lineup, boxes: int, most_pairs: int, options: SoloOptions, numbers: range
) -> EndgameBatch:
    ((name, agent),), games = lineup.players, lineup.dealt(np.repeat(numbers, 2), seats=2)
    (late, early_log), optimal = _late_games(lineup, boxes, numbers), Optimal(lineup.rules)
    given_away, log, mistakes = _played_out(
        games, late, lambda own: actions_in(agent, games, own, name), most_pairs, options.costliest
    )
    by_optimal, *_ = _played_out(  # in endgames that are solved by now
        games, late, lambda own: optimal.act(games.rows(own)), most_pairs, 0
    )

    def game(slot: int) -> LoggedGame:
        deal, seat = divmod(slot, 2)
        actions = np.append(early_log.actions[deal], log.actions[slot])
        players = [name, _PERFECT][:: 1 - 2 * seat]
        return LoggedGame(players, games.rules, lineup.seed, numbers[deal], actions)

    worst, count = (
        int(given_away.argmax()),
        recorded(numbers, options.first_game, options.recorded_games, 2),
    )
    return EndgameBatch(
        numbers,
        given_away,
        by_optimal,
        costliest_of(mistakes, options.costliest),
        None if lineup.start_card else CostlyGame(float(given_away.max()), worst % 2, game(worst)),
        [game(slot).record() for slot in range(count)],
    )


def _mean_by_deal(lowest: float = 0.0) -> Mean:
    return GuardedMean(lowest=lowest, reach=0.5, trials=2)


@dataclass
class EndgameEvaluation(PlottedResult):
    """`given_away` is the agent's chance of winning given away, and `by_optimal` that of `optimal`
    on the same deals. `gain` is the second less the first, paired by deal."""

    kind = "endgame"
    agent: str
    seed: int
    boxes: int
    given_away: Mean = field(default_factory=_mean_by_deal)
    rules: Rules = DEFAULT
    start_card: Card | None = None
    costliest: list[Mistake] = field(default_factory=list)
    costliest_game: CostlyGame | None = None
    by_optimal: Mean = field(default_factory=_mean_by_deal)
    gain: Mean = field(default_factory=lambda: _mean_by_deal(lowest=-1))

    def __repr__(self) -> str:
        given = f"gives away {self.given_away:.2%} of a win in the last {self.boxes} rounds"
        games = f"{2 * self.given_away.count:,} games, seed {self.seed}"
        return f"<EndgameEvaluation: {self.agent} {given}; {games}>"

    def to_dict(self) -> dict[str, Any]:
        """What `yatzy evaluate --endgame --json` prints."""
        return {
            "agent": self.agent,
            "rules": self.rules.stored(),
            **deals.start_facts(self.start_card),
            "games": 2 * self.given_away.count,
            "seed": self.seed,
            "endgame": self.boxes,
            "win_chance_given_away": self.given_away.mean,
            "win_chance_given_away_ci95": list(self.given_away.ci95),
            "optimal_given_away": self.by_optimal.mean,
            "optimal_given_away_ci95": list(self.by_optimal.ci95),
            "gain_over_optimal": self.gain.mean,
            "gain_over_optimal_ci95": list(self.gain.ci95),
            "costliest": [mistake.to_dict() for mistake in self.costliest],
        }


def _check_size(games: int, boxes: int) -> None:
    deals.check_games(games, 3)
    if not isinstance(boxes, int) or not 1 <= boxes <= MOST_BOXES:
        raise YatzyError(f"an endgame has 1 to {MOST_BOXES} boxes, not {shown(boxes)}")


def evaluate_endgame(
    agent: Any,
    boxes: int,
    games: int = 1000,
    seed: int | None = None,
    *,
    first_game: int = deals.EVALUATION,
    costliest: int = COSTLIEST,
    workers: Workers | int | None = None,
    on_batch: Callable[[np.ndarray], object] | None = None,
    rules: RulesLike = None,
    start_card: object = None,
    isolate: bool = True,
    time_limit: float | None = None,
    memory_limit: float | None = None,
) -> EndgameEvaluation:
    """Measure the chance of winning that an agent gives away in the last rounds.

    `optimal` plays both cards until each has so many `boxes` open. From there the agent meets a
    perfect player, once in each seat. So does `optimal`, which ignores the score, for comparison.
    The other arguments are as in `evaluate`.
    """
    _check_size(games, boxes)  # before a bot is started
    limits, options = Limits(time_limit, memory_limit), SoloOptions(games, first_game, costliest)
    with (
        entered([agent], seed, rules, limits, isolate, start_card) as lineup,
        using(workers) as pool,
    ):
        return run_endgames(
            lineup, boxes, options, pool, lambda batch: on_batch and on_batch(batch.given_away)
        )


def run_endgames(
    lineup: Lineup,
    boxes: int,
    options: SoloOptions,
    workers: Workers,
    on_batch: Callable[[EndgameBatch], object],
) -> EndgameEvaluation:
    ((name, agent),), rules, card = lineup.players, lineup.rules, lineup.start_card
    _check_size(options.games, boxes)
    check_recordable(options.recorded_games, card)
    if boxes > (most := rules.n_boxes - len(card)):
        raise YatzyError(f"this game has only {most} boxes: ask for an endgame of up to {most}")
    count, most_pairs = (options.games + 1) // 2, MOST_PAIRS
    if boxes > _SMALL_BOXES:
        most_pairs = max(most_pairs, _largest_deal(lineup, boxes, count, options.first_game))
    result = EndgameEvaluation(name, lineup.seed, boxes, rules=rules, start_card=card)
    play = functools.partial(play_endgames, lineup, boxes, most_pairs, options)
    size = min(workers.batch_for(agent) // 2, _DEALS[boxes])
    with counting(PLAYING, 2 * count) as played:
        for batch in workers.map(play, deals.batches(count, options.first_game, size)):
            result.given_away.add(batch.given_away.mean(1))
            result.by_optimal.add(batch.by_optimal.mean(1))
            result.gain.add((batch.by_optimal - batch.given_away).mean(1))
            result.costliest = costliest_of(result.costliest + batch.costliest, options.costliest)
            result.costliest_game = costlier(result.costliest_game, batch.costliest_game)
            on_batch(batch)
            played(batch.given_away.size)
    return result
