"""Plays whole turns by a table of logits, many times over with new dice.

A move's logit depends on the card, the rolls left, and the move's *entry*, which is the same for
all rolls after which the move leaves the same. So one table [rolls left, entry] serves a turn.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine.games import Games
from yatzy_env.engine.playing import KEEP_NOTHING, own_draw, play
from yatzy_env.engine.records import CardArray, Game, GameArray
from yatzy_env.engine.sampling import fraction
from yatzy_env.engine.simd import stack
from yatzy_env.engine.threads import in_parts
from yatzy_env.rules.actions import COUNT_KEEPS, FIRST_SCORE, NTH_KEEP
from yatzy_env.rules.dice import ALIKE_FACE, REROLLS, as_draw, mix, roll_after
from yatzy_env.rules.tables import BOX_SLOTS, Floats, Index, Integers, RulesArray, RulesRecord
from yatzy_env.rules.transition import placing

MOVES = REROLLS + 1  # the most in a turn
_CHOICE = np.dtype([("place", np.int32), ("chance", np.float32), ("log_chance", np.float32)])
_MOST_CHOICES = FIRST_SCORE + BOX_SLOTS + 1
_FIRST_COUNTER = 2000  # past those of the game's own dice and seat
_HOPELESS = np.float32(-16)  # so far below the best logit, a chance is lost in float32's rounding
_ZERO, _ONE = np.float32(0), np.float32(1)
_LEAST_PER_THREAD = 64


class Played(NamedTuple):
    """The first five are [n, repeats, MOVES], and are 0 past a turn's last move."""

    counts: Integers  # of the moves among which it chose
    places: Integers  # of the move that it made, in its game's flattened table
    log_chances: Floats  # of that move
    entropies: Floats
    values: Floats  # the policy's mean of the table of values
    last_entries: Integers  # [n, repeats]: of the move that ends the turn
    actions: Integers  # [n]: the move that ends the game's own turn, and is yet to be made
    choices: Any  # [n, ...]: the moves that `counts` counts, one position's after the other's


@inlined
def _list_actions(rules: RulesRecord, game: Game, filled: Index, actions: Integers) -> int:
    """Write the actions in the mask, and count them."""
    for k in range(FIRST_SCORE):
        actions[k] = NTH_KEEP[game.roll, k]
    count = COUNT_KEEPS[game.rolls_left, game.roll]
    boxes, _ = placing(rules, ALIKE_FACE[game.roll], filled)
    for box in range(rules.n_boxes):
        actions[np.uint64(count)] = FIRST_SCORE + box
        count += boxes >> box & 1
    return count


@inlined
def _softmax(logits: Floats, first: int, entries: Integers, actions: Integers, out: Any) -> Index:
    """Write the choices that have a chance in `out`, keep their `actions`, and count them."""
    best, count, total = -np.float32(np.inf), np.uint64(0), _ZERO
    for k in range(len(actions)):
        out[k].place = place = np.uint64(first + entries[actions[k]])
        out[k].log_chance = logit = logits[place]
        best = logit if logit > best else best
    for k in range(len(actions)):
        logit = out[k].log_chance - best
        actions[count], out[count].place, out[count].log_chance = actions[k], out[k].place, logit
        count += np.uint64(not logit < _HOPELESS)
    for choice in out[:count]:
        choice.chance = math.exp(choice.log_chance)
        total += choice.chance
    log_total, share = math.log(total), _ONE / total
    for choice in out[:count]:
        choice.chance *= share
        choice.log_chance -= log_total
    return np.int64(count)


@inlined
def _choose(
    choices: Any, draw: Any, values: Floats, out: Played, at: tuple[int, int, int]
) -> Index:
    """The choice that a draw from 0 to 1 falls on. It writes the figures `at` this move."""
    entropy, value, chosen = _ZERO, _ZERO, np.uint64(0)
    for k in range(len(choices)):
        choice, chosen = choices[k], np.uint64(k) if draw >= _ZERO else chosen
        draw -= choice.chance
        entropy -= choice.chance * choice.log_chance
        value += choice.chance * values[np.uint64(choice.place)]
    out.counts[at], out.entropies[at], out.values[at] = len(choices), entropy, value
    out.places[at], out.log_chances[at] = choices[chosen].place, choices[chosen].log_chance
    return chosen


@kernel
def _play(
    rule_set: RulesArray,
    entries: Integers,
    games: GameArray,
    cards: CardArray,
    logits: Floats,
    values: Floats,
    out: Played,
) -> None:
    rules, actions, repeats = rule_set[0], stack(np.uint8, 1, _MOST_CHOICES)[0], out.counts.shape[1]
    for i in range(len(games)):
        game, filled = games[i], np.int64(cards[i, games[i].seat].filled)
        own_start, listed = (game.roll, game.rolls_left), 0
        for repeat in range(repeats):
            key, is_own = (
                mix(mix(game.key, _FIRST_COUNTER + game.turn), repeat),
                repeat + 1 == repeats,
            )
            game.roll, game.rolls_left = roll_after(KEEP_NOTHING, as_draw(mix(key, 0))), REROLLS
            if is_own:
                game.roll, game.rolls_left = own_start
            for move in range(MOVES):
                legal = actions[: _list_actions(rules, game, filled, actions)]
                choices, first = out.choices[i, listed:], game.rolls_left * logits.shape[1] // MOVES
                count = _softmax(logits[i], first, entries[game.roll], legal, choices)
                draw, listed = np.float32(fraction(mix(key, 1 + move))), listed + count
                chosen = _choose(choices[:count], draw, values[i], out, (i, repeat, move))
                action: Index = np.int64(legal[chosen])
                if action >= FIRST_SCORE:
                    out.last_entries[i, repeat], out.actions[i] = entries[game.roll, action], action
                    break
                dice = as_draw(mix(key, 1 + MOVES + move))
                dice = own_draw(game, cards.shape[1], action) if is_own else dice
                play(rules, game, cards[i], action, dice)


def play_turns(
    games: Games, part: slice, repeats: int, entries: Integers, logits: Floats, values: Floats
) -> Played:
    """Play the movers' turns in `part` of the games, by the softmax of their `logits`.

    `entries` is [roll, action], and the two tables are float32 [n, rolls left * entry]. The last
    repeat is the game's own turn, which is played up to its last move. The others have new dice.
    """
    n, shape = len(logits), (len(logits), repeats, MOVES)
    counts, places = np.zeros((2, *shape), np.int64)
    log_chances, entropies, means = np.zeros((3, *shape), np.float32)
    ends = np.empty((n, repeats), np.int64), np.empty(n, np.int64)
    choices = games._outputs.empty((n, repeats * MOVES * _MOST_CHOICES), _CHOICE)
    out = Played(counts, places, log_chances, entropies, means, *ends, choices)
    arrays = (games.state[part], games.cards[part], logits, values)

    def play_part(own: slice) -> None:
        played = Played(*(each[own] for each in out))
        _play(games._record, entries, *(each[own] for each in arrays), played)

    in_parts(play_part, n, games.threads, _LEAST_PER_THREAD)
    return out


@kernel
def add_gradient(played: Played, by_log_chances: Floats, by_entropies: Floats, out: Floats) -> None:
    """From a loss's gradients by the log-chances and the entropies, add that by the logits."""
    for i in range(len(out)):
        listed = 0
        for repeat in range(played.counts.shape[1]):
            for move in range(MOVES):
                at = (i, repeat, move)
                by_log_chance, by_entropy = by_log_chances[at], by_entropies[at]
                common = by_log_chance + by_entropy * played.entropies[at]
                for choice in played.choices[i, listed : listed + played.counts[at]]:
                    by_logit = choice.chance * (common + by_entropy * choice.log_chance)
                    out[i, np.uint64(choice.place)] -= by_logit
                out[i, played.places[at]] += by_log_chance * (played.counts[at] > 0)
                listed += played.counts[at]
