"""The kernels that deal and advance games. `Games` is their safe face."""

import numpy as np

from yatzy_env.compiled import inlined, kernel, spliced
from yatzy_env.engine.records import Bytes, Card, CardArray, Draws, Game, GameArray, set_state
from yatzy_env.engine.simd import MIX_LANES, mix_lanes, stack
from yatzy_env.rules import transition
from yatzy_env.rules.actions import ACTION_KEEP, FIRST_SCORE, is_accepted, may_keep, may_score
from yatzy_env.rules.dice import (
    ALIKE_FACE,
    REROLLS,
    as_draw,
    draw,
    draw_counter,
    game_key,
    mix,
    roll_after,
)
from yatzy_env.rules.tables import Floats, Index, Integers, RulesArray, RulesRecord

#: What became of a game in a step. `play` changes nothing for an illegal action.
GOES_ON, ENDED, ILLEGAL, WAS_OVER = range(4)
CHUNK = 256  # games at a time, so that they stay in the processor's cache
KEEP_NOTHING = np.uint16(0)  # typed as any other keep: a helper is compiled for each type
_SEAT_COUNTER = 1000  # past the counters of the dice


#: [seats - 1, rolls left, 1 for a keep]: the counter of the roll that follows a move in turn 0.
_NEXT_COUNTER = np.array(
    [
        [[draw_counter(3 - seats, REROLLS), draw_counter(0, left - 1)] for left in range(4)]
        for seats in (1, 2)
    ]
)


@inlined
def _next_counter(game: Game, seats: int, action: int) -> int:
    step = _NEXT_COUNTER[np.uint8(seats - 1), game.rolls_left, np.uint8(action < FIRST_SCORE)]
    return draw_counter(game.turn, 0) + step


@inlined
def own_draw(game: Game, seats: int, action: int) -> np.uint64:
    """The game's own dice for the roll that follows an action."""
    return as_draw(mix(game.key, _next_counter(game, seats, action)))


@inlined
def _keep(game: Game, action: int, dice: np.uint64) -> int:
    if game.done:
        return WAS_OVER
    if not may_keep(action, game.rolls_left):
        return ILLEGAL
    game.roll = roll_after(ACTION_KEEP[game.roll, np.uint8(action)], dice)
    game.rolls_left -= 1
    return GOES_ON


@inlined
def _fill(rules: RulesRecord, card: Card, roll: int, face: Index, box: int) -> tuple[bool, int]:
    """Score a roll, if the box may take it. Returns whether it may, and the gain."""
    filled, upper, armed = np.int64(card.filled), np.int64(card.upper), np.int64(card.armed)
    legal_boxes, joker = transition.placing(rules, face, filled)
    if not may_score(box, legal_boxes):
        return False, 0
    points, bit = rules.points[np.uint8(joker), roll, np.uint8(box)], 1 << box
    upper_points = points * rules.is_upper[np.uint8(box)]
    gain = transition.gain(rules, upper, armed, face, points, upper_points)
    extra = transition.extra_yatzys(rules, armed, face)
    set_state(rules, card, *transition.after(rules, filled, upper, armed, face, bit, upper_points))
    card.total += gain
    card.columns[np.uint8(rules.n_boxes)] += extra
    card.round += 1
    card.columns[np.uint8(box)] = points
    return True, gain


@inlined
def _score(
    rules: RulesRecord, game: Game, cards: CardArray, box: int, dice: np.uint64
) -> tuple[int, int]:
    if game.done:
        return WAS_OVER, 0
    face, seats = ALIKE_FACE[game.roll], len(cards)
    card = cards[game.seat if seats == 2 else np.uint8(0)]
    if face == 0:  # told so, the compiler leaves out all that serves five alike
        is_legal, gain = _fill(rules, card, game.roll, np.uint8(0), box)
    else:
        is_legal, gain = _fill(rules, card, game.roll, face, box)
    if not is_legal:
        return ILLEGAL, 0
    game.seat ^= seats - 1
    game.turn += 3 - seats
    if game.turn == 2 * rules.n_boxes:
        game.done, game.rolls_left = True, 0
        return ENDED, gain
    game.roll, game.rolls_left = roll_after(KEEP_NOTHING, dice), REROLLS
    return GOES_ON, gain


@inlined
def play(
    rules: RulesRecord, game: Game, cards: CardArray, action: int, dice: np.uint64
) -> tuple[int, int]:
    """Play one action in a game with its `cards` [seats]. Returns what became of the game, and
    the mover's gain."""
    if action < FIRST_SCORE:
        return _keep(game, action, dice), 0
    return _score(rules, game, cards, action - FIRST_SCORE, dice)


@inlined
def forfeit(game: Game) -> None:
    game.done, game.forfeited, game.unused_rolls, game.rolls_left = True, True, game.rolls_left, 0


@inlined
def play_chunk(
    rules: RulesRecord,
    games: GameArray,
    cards: CardArray,
    which: Integers | None,
    actions: Integers,
    gains: Floats,
    places: Integers,
    fates: Integers,
) -> int:
    """`play` in at most CHUNK games, into `gains` that are zero. An illegal action forfeits.

    Lists the place and the fate of each game that does not go on, and counts them. The dice
    are drawn together, in vector instructions. Keeps and scores then have a loop each, since the
    processor's guess at a branch between them often fails.
    """
    lists, words = stack(np.uint16, 2, CHUNK), stack(np.uint64, 2, CHUNK)
    keeps, scores, outputs, counters = lists[0], lists[1], words[0], words[1]
    n_keeps = n_scores = events = 0
    for j in range(len(actions)):
        game, action = games[_slot(which, j)], actions[j]
        outputs[j], counters[j] = game.key, _next_counter(game, cards.shape[1], action)
        keeps[np.uint64(n_keeps)] = scores[np.uint64(n_scores)] = j
        n_keeps, n_scores = n_keeps + (action < FIRST_SCORE), n_scores + (action >= FIRST_SCORE)
    for j in range(0, len(actions), MIX_LANES):
        mix_lanes(outputs, counters, j, 1)
    for j in keeps[:n_keeps]:
        fate = _keep(games[_slot(which, j)], actions[j], as_draw(outputs[j]))
        if fate != GOES_ON:
            places[np.uint64(events)], fates[np.uint64(events)], events = j, fate, events + 1
    for j in scores[:n_scores]:
        i, box = _slot(which, j), actions[j] - FIRST_SCORE
        fate, gains[j] = _score(rules, games[i], cards[i], box, as_draw(outputs[j]))
        if fate != GOES_ON:
            places[np.uint64(events)], fates[np.uint64(events)], events = j, fate, events + 1
    for event in range(events):
        if fates[event] == ILLEGAL:
            forfeit(games[_slot(which, places[event])])
    return events


@inlined
def _slot(which: Integers | None, j: Index) -> np.uint64:
    if which is None:
        return np.uint64(j)
    return np.uint64(which[j])


@kernel
def step(
    rule_set: RulesArray,
    games: GameArray,
    cards: CardArray,
    which: Integers,
    actions: Integers,
    gains: Floats,
    fates: Bytes,
) -> bool:
    """`gains` and `fates` are zero. Returns whether an action was illegal."""
    buffers, illegal = stack(np.uint16, 2, CHUNK), False
    places, found = buffers[0], buffers[1]
    for a in range(0, len(which), CHUNK):
        b = a + CHUNK
        chunk = which[a:b], actions[a:b], gains[a:b], places, found
        for event in range(play_chunk(rule_set[0], games, cards, *chunk)):
            fates[np.uint64(a + places[event])] = found[event]
            illegal |= found[event] == ILLEGAL
    return illegal


@kernel
def step_with_dice(
    rule_set: RulesArray,
    games: GameArray,
    cards: CardArray,
    which: Integers,
    actions: Integers,
    gains: Floats,
    fates: Bytes,
    draws: Draws,
) -> bool:
    illegal = False
    for j, i in enumerate(which):
        fates[j], gains[j] = play(rule_set[0], games[i], cards[i], actions[j], draws[j])
        if fates[j] == ILLEGAL:
            illegal = True
            forfeit(games[i])
    return illegal


@kernel
def first_illegal(
    rule_set: RulesArray, games: GameArray, cards: CardArray, which: Integers, actions: Integers
) -> int:
    rules = rule_set[0]
    for j in range(len(which)):
        game = games[which[j]]
        filled = np.int64(cards[which[j], game.seat].filled)
        if not game.done and not is_accepted(rules, actions[j], game.roll, game.rolls_left, filled):
            return j
    return -1


@spliced
def _deal(game: Game, cards: CardArray, number: int, start: Card) -> None:
    for seat in range(len(cards)):
        cards[seat] = start
    game.number, game.key = number, game_key(game.seed, number)
    game.seat, game.done, game.forfeited = 0, False, False
    game.turn = 2 * start.round
    dice = draw(game.key, 0, start.round, REROLLS)
    game.roll, game.rolls_left = roll_after(KEEP_NOTHING, dice), REROLLS


@kernel
def deal(
    games: GameArray, cards: CardArray, which: Integers, numbers: Integers, start: CardArray
) -> None:
    """Begin these games of each slot's seed, with `start[0]` as every card."""
    for j, i in enumerate(which):
        _deal(games[i], cards[i], numbers[j], start[0])


@inlined
def begin_next(games: GameArray, cards: CardArray, i: Index, start: CardArray) -> None:
    stride = 1 if games[i].own_seed else len(games)
    _deal(games[i], cards[i], games[i].number + stride, start[0])


@kernel
def deal_next(games: GameArray, cards: CardArray, which: Integers, start: CardArray) -> None:
    for i in which:
        begin_next(games, cards, np.uint64(i), start)


@kernel
def derive(games: GameArray, cards: CardArray) -> None:
    """Set the fields of each game that follow from its others."""
    for i in range(len(games)):
        game = games[i]
        game.key = game_key(game.seed, game.number)
        game.turn = 2 * cards[i, game.seat].round + game.seat


@kernel
def draw_seats(games: GameArray, which: Integers, seats: Integers) -> None:
    """A fair coin for each game, independent of its dice."""
    for j in range(len(which)):
        seats[j] = mix(games[which[j]].key, _SEAT_COUNTER) >> np.uint64(63)
