"""`moves.MoveHead` on the CPU, for a position's legal moves alone.

A position has some 17 legal moves, of some 400 keeps and outcomes. These kernels give what the
plain torch in `moves` and `actor_critic` gives, and its gradients.
"""

import math
from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from yatzy_agents.graphs.moves import RANK, MovePolicy
from yatzy_agents.graphs.reading import MASKED
from yatzy_env.compiled import inlined, kernel
from yatzy_env.engine.simd import stack, vector_at
from yatzy_env.rules import transition
from yatzy_env.rules.actions import FIRST_SCORE, LEFTMOST
from yatzy_env.rules.boxes import YATZY_POINTS
from yatzy_env.rules.dice import ALIKE_FACE
from yatzy_env.rules.rows import read_card, read_roll
from yatzy_env.rules.rule_set import OWN, ROLLS_LEFT
from yatzy_env.rules.tables import BOX_SLOTS, Floats, Index, Integers, RulesArray, RulesRecord

ACTOR, CRITIC = range(2)
LOG_CHANCE, ENTROPY, VALUE = range(3)
#: One of a position's moves. The list of them ends with one whose `action` is -1.
MOVE = np.dtype(
    [(name, np.int16) for name in ("action", "entry")]
    + [(name, np.float32) for name in ("gain", "log_chance", "chance")]
)
#: [roll]: the actions that keep, with those in the mask first; and how many of them are.
_KEEPS = np.argsort(~np.pad(LEFTMOST, [(0, 0), (0, 1)]), kind="stable").astype(np.uint8)
_COUNT_KEEPS = LEFTMOST.sum(1)
_MOST_MOVES = FIRST_SCORE + BOX_SLOTS + 1
_CONSTANT, _GAIN, _VECTOR = range(3)  # where the parts of a query begin
_HOPELESS = np.float32(-16)  # so far below the best logit, a chance is lost in float32's rounding
_ZERO, _ONE, _PER_POINT = np.float32(0), np.float32(1), np.float32(1 / YATZY_POINTS)


def _vectors(context: Any, builder: Any, kinds: tuple, args: Any) -> list[Any]:
    """Pointers to the last RANK items of `a[i, head]` and `b[j, head]`, for (a, i, b, j, head)."""
    pointers = []
    for place in (0, 2):
        shape = context.make_array(kinds[place])(context, builder, args[place]).shape
        start = builder.sub(builder.extract_value(shape, 2), args[4].type(RANK))
        index = [args[place + 1], args[4], start]
        pointers.append(vector_at(context, builder, kinds[place], args[place], index, RANK))
    return pointers


def _dot(_: Any, a: Any, i: Any, b: Any, j: Any, head: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = _vectors(context, builder, signature.args, args)
        terms = builder.fmul(*(builder.load(each, align=4) for each in pointers))
        while (half := terms.type.count // 2) > 0:
            lanes = ir.VectorType(ir.IntType(32), half)
            halves = [lanes(list(range(start, start + half))) for start in (0, half)]
            terms = builder.fadd(*(builder.shuffle_vector(terms, terms, x) for x in halves))
        return builder.extract_element(terms, args[4].type(0))

    return types.float32(a, types.intp, b, types.intp, types.intp), generate


def _add_scaled(_: Any, a: Any, i: Any, b: Any, j: Any, head: Any, factor: Any) -> Any:
    """Add the vector of `b`, times a factor, to that of `a`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target, source = _vectors(context, builder, signature.args, args)
        one = builder.insert_element(target.type.pointee(None), args[5], args[4].type(0))
        factors = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), RANK)(None))
        added = builder.fmul(factors, builder.load(source, align=4))
        builder.store(builder.fadd(builder.load(target, align=4), added), target, align=4)

    return types.void(a, types.intp, b, types.intp, types.intp, types.float32), generate


dot: Any = intrinsic(_dot)
add_scaled: Any = intrinsic(_add_scaled)


@inlined
def _list_moves(
    rules: RulesRecord, entries: Integers, row: Integers, actions: Integers, gains: Floats
) -> tuple[Integers, int]:
    """Write the legal actions and their gains. Returns all actions' entries, and the count."""
    roll = np.uint64(read_roll(row))
    filled, upper, armed, _ = read_card(rules, row[OWN:])
    for k in range(_KEEPS.shape[1]):
        actions[k], gains[k] = _KEEPS[roll, k], _ZERO
    count, face = _COUNT_KEEPS[roll] * (row[ROLLS_LEFT] > 0), ALIKE_FACE[roll]
    boxes, joker = transition.placing(rules, face, filled)
    for box in range(np.uint64(rules.n_boxes)):
        points = rules.points[np.uint64(joker), roll, box]
        gain = transition.gain(rules, upper, armed, face, points, points * rules.is_upper[box])
        actions[np.uint64(count)] = FIRST_SCORE + np.int64(box)
        gains[np.uint64(count)] = np.float32(gain) * _PER_POINT
        count += boxes >> np.int64(box) & 1
    return entries[roll], count


@inlined
def _score(
    queries: Floats, place: Index, vectors: Floats, head: int, entry: Index, gain: Any
) -> Any:
    compared = dot(queries, place, vectors, entry, head)
    return compared + (queries[place, head, _CONSTANT] + gain * queries[place, head, _GAIN])


@kernel
def score(
    rule_set: RulesArray,
    entries: Integers,
    rows: Integers,
    queries: Floats,
    vectors: Floats,
    out: Floats,
) -> None:
    """Write the legal moves' scores in `out` [n, actions], as the first head gives them."""
    legal, gains = stack(np.uint8, 1, _MOST_MOVES)[0], stack(np.float32, 1, _MOST_MOVES)[0]
    for i in range(len(rows)):
        entry, count = _list_moves(rule_set[0], entries, rows[i], legal, gains)
        for k in range(np.uint64(count)):
            out[i, legal[k]] = _score(queries, i, vectors, ACTOR, entry[legal[k]], gains[k])


@torch.no_grad()
def preferences(policy: MovePolicy, rows: np.ndarray) -> np.ndarray:
    """What a policy on the CPU gives for these rows, several times as fast."""
    head, rules = policy.head, policy.rules
    queries = head.query(policy.body(policy.inputs.of_rows(torch.tensor(rows), policy.reader)))
    queries[:, _GAIN] += head.gain_weight
    out = np.full((len(rows), rules.n_actions), MASKED, np.float32)
    weights = (queries[:, None].numpy(), head.vectors()[:, None].numpy())
    score(rules.record, policy.inputs.entry.numpy(), rows, *weights, out)
    return out


@kernel
def forward(
    rule_set: RulesArray,
    entries: Integers,
    rows: Integers,
    places: Integers,
    queries: Floats,
    vectors: Floats,
    draws: Floats,
    actions: Integers,
    listed: Any,
    out: Floats,
) -> None:
    """Write `out` [3, n]: each action's log-chance, its position's entropy, and its value.

    Row i has the queries `queries[places[i]]`, which are [head, RANK + 2], and `vectors` are
    [entry, head, RANK]. `listed` is MOVE [n, actions + 1], and keeps what `backward` needs; with a
    single line, it is scratch. With `draws` from 0 to 1, this first writes `actions`, and the value
    is then the position's.
    """
    legal, figures = stack(np.uint8, 1, _MOST_MOVES)[0], stack(np.float32, 3, _MOST_MOVES)
    gains, logits, weights = figures[0], figures[1], figures[2]
    for i in range(len(rows)):
        moves, place = listed[min(i, len(listed) - 1)], np.uint64(places[i])
        entry, count = _list_moves(rule_set[0], entries, rows[i], legal, gains)
        for k in range(np.uint64(count)):
            logits[k] = _score(queries, place, vectors, ACTOR, entry[legal[k]], gains[k])
        best = logits[0]
        for k in range(np.uint64(count)):
            best = logits[k] if logits[k] > best else best
        played, kept = -1 if len(draws) else actions[i], np.uint64(0)
        for k in range(np.uint64(count)):
            action, logit = legal[k], logits[k] - best
            legal[kept], gains[kept], logits[kept] = action, gains[k], logit
            kept += np.uint64((not logit < _HOPELESS) | (action == played))
        total = _ZERO
        for k in range(kept):
            weights[k] = math.exp(logits[k])
            total += weights[k]
        entropy, value, passed, chosen = _ZERO, _ZERO, _ZERO, np.int64(0)
        log_total, share, draw = math.log(total), _ONE / total, draws[i] if len(draws) else -_ONE
        for k in range(kept):
            move, chance, log_chance = moves[k], weights[k] * share, logits[k] - log_total
            move.action, move.entry, move.gain = legal[k], entry[legal[k]], gains[k]
            move.chance, move.log_chance = chance, log_chance
            entropy -= chance * log_chance
            chosen = np.int64(k) if (passed <= draw) | (legal[k] == played) else chosen
            passed += chance
        for move in moves[:kept] if len(draws) else moves[chosen : chosen + 1]:
            weight = move.chance if len(draws) else _ONE
            value += weight * _score(queries, place, vectors, CRITIC, move.entry, move.gain)
        moves[kept].action, actions[i] = -1, legal[chosen]
        out[LOG_CHANCE, i], out[ENTROPY, i] = moves[chosen].log_chance, entropy
        out[VALUE, i] = value


@inlined
def _pass_back(weights: Any, gradients: Any, place: Index, head: int, move: Any, by: Any) -> None:
    """Add to the gradients of the queries and vectors, from the gradient by one score."""
    (queries, vectors), (by_queries, by_vectors) = weights, gradients
    by_queries[place, head, _CONSTANT] += by
    by_queries[place, head, _GAIN] += by * move.gain
    add_scaled(by_queries, place, vectors, move.entry, head, by)
    add_scaled(by_vectors, move.entry, queries, place, head, by)


@kernel
def backward(
    places: Integers,
    queries: Floats,
    vectors: Floats,
    actions: Integers,
    listed: Any,
    out: Floats,
    by_out: Floats,
    by_queries: Floats,
    by_vectors: Floats,
) -> None:
    """From a loss's gradient `by_out`, add those by the queries and by the vectors."""
    weights, gradients = (queries, vectors), (by_queries, by_vectors)
    for i in range(len(listed)):
        place = np.uint64(places[i])
        for k in range(listed.shape[1]):
            move = listed[i, k]
            if move.action < 0:
                break
            surprise = move.log_chance + out[ENTROPY, i]
            by_logit = -move.chance * (by_out[LOG_CHANCE, i] + by_out[ENTROPY, i] * surprise)
            if move.action == actions[i]:
                by_logit += by_out[LOG_CHANCE, i]
                _pass_back(weights, gradients, place, CRITIC, move, by_out[VALUE, i])
            _pass_back(weights, gradients, place, ACTOR, move, by_logit)
