"""Tells whether one stored state of a game grew out of another."""

from yatzy_agents.practice import offers
from yatzy_agents.practice.game import Game


def follows(later: Game, earlier: Game) -> bool:
    """Whether `later` holds all that happened in `earlier`: its seats, moves, rolls, take-backs,
    ending, offer and rematch. A state follows itself. A move that was taken back is not held."""
    seats, steps = len(earlier.token_digests), len(earlier.steps)
    return (
        later.token_digests[:seats] == earlier.token_digests
        and later.steps[:steps] == earlier.steps
        and (not earlier.is_full or _dice_before(later, steps) == earlier.dice)
        and later.take_backs >= earlier.take_backs
        and (not earlier.finished or _end(later) == _end(earlier))
        and earlier.rematch in (None, later.rematch)
        and offers.follows(later.offer, earlier.offer)
    )


def _dice_before(game: Game, step: int) -> list[int]:
    return list(game.record().steps[step].dice) if step < len(game.steps) else game.dice


def _end(game: Game) -> tuple[object, ...]:
    return game.finished, game.ending, game.ended_by, game.token_digests, game.steps
