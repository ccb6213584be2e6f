"""An environment's step in one call: the moves, the results, autoreset, and the observations."""

from typing import NamedTuple

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine import playing
from yatzy_env.engine.features import ScalesArray
from yatzy_env.engine.playing import CHUNK, ENDED, GOES_ON, ILLEGAL, WAS_OVER
from yatzy_env.engine.records import Bytes, CardArray, Flags, Game, GameArray
from yatzy_env.engine.rows import viewer
from yatzy_env.engine.simd import stack
from yatzy_env.engine.views import write_view
from yatzy_env.rules.tables import Floats, Index, Integers, RulesArray, RulesRecord
from yatzy_env.rules.transition import outcome

#: When a finished game gives way to the next: never, in the step that ends it, or in the next.
NEVER, AT_ONCE, A_STEP_LATER = GOES_ON, ENDED, WAS_OVER
TOTAL, OPPONENT_TOTAL, SEAT, OUTCOME = range(4)  # the rows of `numbers`; solo has the first
TERMINATED, UPPER_BONUS, YATZY, ILLEGAL_ACTION = range(4)  # the rows of `flags`


class Batch(NamedTuple):
    rule_set: RulesArray
    scaling: ScalesArray
    start: CardArray  # [1]: as every card begins
    games: GameArray
    cards: CardArray
    last_games: GameArray  # [n]: a game that gave way at once, unless its view was kept
    last_cards: CardArray


@inlined
def _shown_seat(game: Game, seats: int) -> np.uint8:
    """Who sees a game whose seats are all the caller's: its mover, or at its end the last one."""
    return np.uint8(game.seat ^ (game.done & ~game.forfeited & (seats == 2)))


@kernel
def write_shown_seats(games: GameArray, seats: Integers) -> None:
    for i in range(len(seats)):
        seats[i] = _shown_seat(games[i], 2)


@inlined
def _write_result(
    rules: RulesRecord, batch: Batch, i: Index, seat: Index, numbers: Integers, flags: Flags
) -> None:
    game, card = batch.games[i], batch.cards[i, seat]
    numbers[TOTAL, i] = card.total
    flags[TERMINATED, i], flags[YATZY, i] = True, card.armed
    flags[UPPER_BONUS, i] = card.at_goal * rules.upper_bonus
    flags[ILLEGAL_ACTION, i] = game.forfeited & (game.seat == seat)
    if batch.cards.shape[1] == 2:
        other = batch.cards[i, seat ^ 1].total
        by_forfeit = -1 if game.seat == seat else 1
        numbers[OPPONENT_TOTAL, i], numbers[SEAT, i] = other, seat
        numbers[OUTCOME, i] = (
            by_forfeit if game.forfeited else outcome(np.int64(card.total) - other)
        )


@inlined
def _keep_as_it_ended(batch: Batch, i: Index) -> None:
    batch.last_games[i] = batch.games[i]
    for seat in range(batch.cards.shape[1]):
        batch.last_cards[i, seat] = batch.cards[i, seat]


@inlined
def _conclude(
    batch: Batch,
    i: Index,
    was_over: bool,
    seat: Index,
    renew: int,
    numbers: Integers,
    flags: Flags,
) -> None:
    """Tell how a finished game ended, and begin the next if it is time. This is autoreset."""
    if not was_over:
        _write_result(batch.rule_set[0], batch, i, seat, numbers, flags)
    if renew == AT_ONCE or (renew == A_STEP_LATER and was_over):
        playing.begin_next(batch.games, batch.cards, i, batch.start)


@kernel
def conclude(
    batch: Batch, were_over: Flags, seats: Integers, renew: int, numbers: Integers, flags: Flags
) -> int:
    """For games whose moves are made. `numbers` and `flags` are zero. Counts those that ended."""
    ended, finished = 0, stack(np.uint64, 1, CHUNK)[0]
    for first in range(0, len(were_over), CHUNK):
        count = 0
        for i in range(first, min(first + CHUNK, len(were_over))):  # listed with no branch
            finished[np.uint64(count)] = i
            count += batch.games[np.uint64(i)].done
        for i in finished[:count]:
            ended += not were_over[i]
            if renew == AT_ONCE:
                _keep_as_it_ended(batch, i)
            _conclude(
                batch, i, were_over[i], viewer(batch.games[i], seats, i), renew, numbers, flags
            )
    return ended


@kernel
def advance(
    batch: Batch,
    first: int,
    stop: int,
    actions: Integers,
    renew: int,
    rewards: Floats,
    numbers: Integers,
    flags: Flags,
    out: Floats,
    masks: Bytes,
    shown: Integers | None,
    last_rows: Floats,
    last_slots: Integers,
) -> tuple[int, int]:
    """Play, `conclude` and view games `first` to `stop`, while they are in the processor's cache.
    Counts the games that ended, and the illegal actions. Unless `last_rows` is empty, the k-th
    game that ends leaves its observation and its slot in the k-th of those.

    In solo games `shown` is None, and the rewards are the gains. With two seats it gets the seat
    that sees each game, and the rewards are the outcomes of those who moved."""
    rules, scale, games, cards = batch.rule_set[0], batch.scaling[0], batch.games, batch.cards
    seats = 1 if shown is None else 2
    if cards.shape[1] != seats or len(masks) == 0:  # this lets the compiler drop all else
        raise ValueError("`shown` is for games of two seats, and for all of those")
    buffers, unread = stack(np.uint16, 2, CHUNK), stack(np.float64, 1, CHUNK)[0]
    ended = illegal = 0
    for a in range(first, stop, CHUNK):
        b = min(a + CHUNK, stop)
        gains = rewards[a:b] if shown is None else unread
        events = playing.play_chunk(
            rules, games[a:b], cards[a:b], None, actions[a:b], gains, buffers[0], buffers[1]
        )
        for event in range(events):
            i, fate = np.uint64(a + buffers[0, event]), buffers[1, event]
            seat = _shown_seat(games[i], seats)
            if len(last_rows) and fate != WAS_OVER:
                write_view(rules, scale, games[i], cards[i], seat, last_rows, masks[:0], ended)
                last_slots[ended] = i
            if renew == AT_ONCE and (fate == ILLEGAL or len(last_rows) == 0):
                _keep_as_it_ended(batch, i)
            ended, illegal = ended + (fate != WAS_OVER), illegal + (fate == ILLEGAL)
            _conclude(batch, i, fate == WAS_OVER, seat, renew, numbers, flags)
            if shown is not None:
                rewards[i] = numbers[OUTCOME, i]
        for k in range(np.uint64(a), np.uint64(b)):
            seat = _shown_seat(games[k], seats)
            write_view(rules, scale, games[k], cards[k], seat, out, masks, k)
            if shown is not None:
                shown[k] = seat
    return ended, illegal


@kernel
def play_one(
    rule_set: RulesArray, games: GameArray, cards: CardArray, action: int
) -> tuple[int, int]:
    """`play` in a single game, with its own dice."""
    dice = playing.own_draw(games[0], cards.shape[1], action)
    return playing.play(rule_set[0], games[0], cards[0], action, dice)


@kernel
def advance_one(
    rule_set: RulesArray,
    scaling: ScalesArray,
    games: GameArray,
    cards: CardArray,
    action: int,
    out: Floats,
    masks: Bytes,
) -> tuple[int, int]:
    """Play and view a single solo game, where the call is all that costs. Returns as `play`."""
    dice = playing.own_draw(games[0], 1, action)
    result = playing.play(rule_set[0], games[0], cards[0], action, dice)
    write_view(rule_set[0], scaling[0], games[0], cards[0], np.uint8(0), out, masks, 0)
    return result
