"""Plays the random agent's turns within the engine, with the very moves that it would make.

Most of the time goes to the hash of each row, which `sampling.py` defines. Here it is taken from
the records, for many games side by side.
"""

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine.playing import play_chunk
from yatzy_env.engine.records import CardArray, Draws, GameArray
from yatzy_env.engine.sampling import ROW_COUNTER, fraction
from yatzy_env.engine.simd import MIX_LANES, as_words, mix_lanes, stack
from yatzy_env.rules.actions import COUNT_KEEPS, FIRST_SCORE, NTH_KEEP
from yatzy_env.rules.dice import ALIKE_FACE, N_DICE, N_ROLLS, ROLL_DICE, mix
from yatzy_env.rules.tables import Integers, RulesArray, RulesRecord
from yatzy_env.rules.transition import placing

_LANES = 128
_CARD_WORDS = 4  # two for each card's sixteen columns
#: [byte, k]: the place of its k-th set bit. [byte]: how many are set.
_NTH_BIT = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").astype("u1")
_COUNT_BITS = np.bitwise_count(np.arange(256))


@inlined
def _uniform_action(
    rules: RulesRecord, roll: int, rolls_left: int, filled: int, key: np.uint64, picks: Integers
) -> int:
    """What `draw_actions` picks when the weights are the mask. `picks` [3] is scratch."""
    boxes, _ = placing(rules, ALIKE_FACE[roll], filled)
    low, high = np.uint8(boxes), np.uint8(boxes >> 8)
    keeps, lows = np.int64(COUNT_KEEPS[rolls_left, roll]), np.int64(_COUNT_BITS[low])
    pick = int(fraction(key) * (keeps + lows + _COUNT_BITS[high]))
    picks[0] = NTH_KEEP[roll, pick & 31]
    picks[1] = FIRST_SCORE + _NTH_BIT[low, pick - keeps & 7]
    picks[2] = FIRST_SCORE + 8 + _NTH_BIT[high, pick - keeps - lows & 7]
    return picks[np.uint8(pick >= keeps) + np.uint8(pick >= keeps + lows)]  # with no branch


@inlined
def _hash_dice(seed: np.uint64, roll: int) -> np.uint64:
    key = mix(seed, ROW_COUNTER)
    for slot in range(N_DICE):
        key = mix(key, ROLL_DICE[roll, slot])
    return key


@kernel
def play(
    rule_set: RulesArray,
    seeds: Draws,
    games: GameArray,
    cards: CardArray,
    which: Integers,
    seats: Integers,
) -> None:
    """Make uniform moves in each game until it ends or `seats[j]` is to move.

    The draws are from `seeds[0]`, or from each game's own seed if `seeds` is empty.
    """
    rules, lists, picks = rule_set[0], stack(np.int64, 4, _LANES), stack(np.int64, 1, 3)[0]
    waiting, slots, actions, gains = lists[0], lists[1], lists[2], lists[3]
    keys, words = stack(np.uint64, 1, _LANES)[0], stack(np.uint64, _CARD_WORDS, _LANES)
    unread, known = stack(np.uint16, 2, _LANES), stack(np.uint64, 2, N_ROLLS)
    known_seed, known_hash = known[0], known[1]
    for roll in range(N_ROLLS):
        known_hash[roll] = 0
    lanes = unseen = 0
    while True:
        while lanes < _LANES and unseen < len(which):
            j = np.uint64(unseen)
            game = games[np.uint64(which[j])]
            waiting[np.uint64(lanes)] = j
            lanes += (game.seat != seats[j]) & ~game.done
            unseen += 1
        if lanes == 0:
            return
        for lane in range(lanes):
            slots[lane] = i = np.uint64(which[np.uint64(waiting[lane])])
            game = games[i]
            seed = seeds[0] if len(seeds) else game.seed
            if known_hash[game.roll] == 0 or known_seed[game.roll] != seed:
                known_seed[game.roll], known_hash[game.roll] = seed, _hash_dice(seed, game.roll)
            keys[lane] = mix(known_hash[game.roll], game.rolls_left)
            own, other = (
                as_words(cards[i, game.seat].columns),
                as_words(cards[i, game.seat ^ 1].columns),
            )
            words[0, lane], words[1, lane] = own[0], own[1]
            words[2, lane], words[3, lane] = other[0], other[1]
        for word in range(_CARD_WORDS):
            columns = min(rules.n_boxes + 1 - word % 2 * 8, 8)
            for first in range(0, lanes * (columns > 0), MIX_LANES):
                mix_lanes(keys, words[word], first, columns)
        for lane in range(lanes):
            game = games[np.uint64(slots[lane])]
            filled = cards[np.uint64(slots[lane]), game.seat].filled
            actions[lane] = _uniform_action(
                rules, game.roll, game.rolls_left, filled, keys[lane], picks
            )
        play_chunk(rules, games, cards, slots, actions[:lanes], gains, unread[0], unread[1])
        played, lanes = lanes, 0
        for lane in range(played):  # a turn goes on only after a keep
            waiting[np.uint64(lanes)] = waiting[lane]
            lanes += actions[lane] < FIRST_SCORE
