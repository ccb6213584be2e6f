"""The 252 rolls, the 462 keeps, and the dice as a pure function of their coordinates."""

import itertools
from typing import Any

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.errors import YatzyError, shown

N_DICE = 5
N_FACES = 6
REROLLS = 2

#: Every set of 0 to 5 dice, ascending, the smaller sets first.
KEEPS: tuple[tuple[int, ...], ...] = tuple(
    keep
    for size in range(N_DICE + 1)
    for keep in itertools.combinations_with_replacement(range(1, N_FACES + 1), size)
)
#: Every set of five dice. They are the last of the keeps.
ROLLS = tuple(keep for keep in KEEPS if len(keep) == N_DICE)
N_KEEPS = len(KEEPS)
N_ROLLS = len(ROLLS)
FIRST_ROLL = N_KEEPS - N_ROLLS  # where the rolls start among the keeps
KEEP_INDEX = {keep: index for index, keep in enumerate(KEEPS)}
ROLL_INDEX = {roll: index for index, roll in enumerate(ROLLS)}

ROLL_DICE = np.array(ROLLS, np.int64)  # [roll, slot]
KEEP_COUNTS = np.array([[keep.count(face + 1) for face in range(N_FACES)] for keep in KEEPS])
#: [roll]: the face of five alike, or 0.
ALIKE_FACE = np.array([roll[0] * (len(set(roll)) == 1) for roll in ROLLS], np.uint8)
#: [face]: the roll of five such dice. Face 0 has a roll that is no five alike.
ALIKE_ROLL = np.array([np.flatnonzero(face == ALIKE_FACE)[0] for face in range(N_FACES + 1)])

#: Five dice in order, less one each, are the digits of a number below 7776: a throw.
THROW_DIGITS = N_FACES ** np.arange(N_DICE - 1, -1, -1)
N_THROWS = N_FACES**N_DICE
THROW_ROLL = np.array(
    [ROLL_INDEX[tuple(sorted(dice))] for dice in itertools.product(range(1, 7), repeat=N_DICE)],
    np.uint8,
)

# The rolls that each keep leads to, one for each order in which the other dice can fall.
_WAYS = np.array([N_FACES ** (N_DICE - len(keep)) for keep in KEEPS], np.uint64)
_START = np.cumsum(_WAYS) - _WAYS
_RESULTS = [
    THROW_ROLL[int((np.array(keep, int) - 1) @ THROW_DIGITS[: len(keep)]) :][:ways]
    for keep, ways in zip(KEEPS, _WAYS, strict=True)
]
_RESULT = np.concatenate(_RESULTS)

#: [keep, roll]: the chance of each roll after each keep.
ROLL_CHANCES = np.array([np.bincount(rolls, minlength=N_ROLLS) / len(rolls) for rolls in _RESULTS])
ROLL_CHANCES.flags.writeable = False

#: SplitMix64's constants: its step, and its pairs of a shift and a factor.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)
SCRAMBLE = tuple(
    (np.uint64(shift), np.uint64(factor))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1))
)
_DRAW_BITS = 48


@kernel
def mix(key: np.uint64, counter: int) -> np.uint64:
    """Output number `counter` of the SplitMix64 generator (Steele, Lea and Flood) at `key`."""
    bits = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * GOLDEN
    for shift, factor in SCRAMBLE:
        bits = (bits ^ (bits >> shift)) * factor
    return bits


@kernel
def game_key(seed: np.uint64, game: int) -> np.uint64:
    return mix(mix(seed, np.int64(0)), game)


@inlined
def draw_counter(turn: int, rolls_left: int) -> int:
    """Which of a game's outputs makes a roll. A `turn` is twice its round, plus its seat."""
    return 4 * turn + rolls_left


@inlined
def as_draw(output: np.uint64) -> np.uint64:
    """A 48-bit fraction. Its j-th digit in base six is the j-th die of the roll."""
    return output >> np.uint64(64 - _DRAW_BITS)


@kernel
def draw(key: np.uint64, seat: int, round_: int, rolls_left: int) -> np.uint64:
    return as_draw(mix(key, draw_counter(2 * round_ + seat, rolls_left)))


@kernel
def roll_after(keep: int, fraction: np.uint64) -> int:
    """The roll made of a keep and as many of a draw's dice as it lacks."""
    return _RESULT[_START[keep] + ((fraction * _WAYS[keep]) >> np.uint64(_DRAW_BITS))]


def draws_of(throws: np.ndarray) -> np.ndarray:
    """The draws whose digits are these throws."""
    return ((2 * throws.astype(np.uint64) + 1) << np.uint64(_DRAW_BITS - 1)) // np.uint64(N_THROWS)


def as_seed(seed: Any) -> np.uint64:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise YatzyError(f"a seed is a whole number from 0 up, not {shown(seed)}")
    return np.uint64(int(seed) % 2**64)
