"""The 252 rolls, the 462 keeps, and the dice as a pure function of their coordinates."""

import itertools

import numpy as np

from yatzy_env.compiled import kernel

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

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_DRAW_BITS = 48


@kernel
def mix(key: np.uint64, counter: int) -> np.uint64:
    """Output number `counter` of the SplitMix64 generator (Steele, Lea and Flood) at `key`."""
    bits = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def game_key(seed: np.uint64, game: int) -> np.uint64:
    return mix(mix(seed, 0), game)


@kernel
def draw(key: np.uint64, seat: int, round_: int, rolls_left: int) -> np.uint64:
    """A 48-bit fraction. Its j-th digit in base six is the j-th die of this roll."""
    return mix(key, (round_ * 2 + seat) * 4 + rolls_left) >> np.uint64(64 - _DRAW_BITS)


@kernel
def roll_after(keep: int, fraction: np.uint64) -> int:
    """The roll made of a keep and as many of a draw's dice as it lacks."""
    return _RESULT[_START[keep] + ((fraction * _WAYS[keep]) >> np.uint64(_DRAW_BITS))]


def draws_of(throws: np.ndarray) -> np.ndarray:
    """The draws whose digits are these throws."""
    return ((2 * throws.astype(np.uint64) + 1) << np.uint64(_DRAW_BITS - 1)) // np.uint64(N_THROWS)
