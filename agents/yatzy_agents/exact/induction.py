"""Backward induction over all states: the kernel of `solve`.

Of the states with the same future only one is worked out. States that differ only in their upper
total share a block, and with it their legal outcomes and the steps of all that are no upper points.
"""

import numpy as np

from yatzy_agents.exact.simd import LANES, workspace
from yatzy_agents.exact.states import (
    MOST_OUTCOMES,
    NOWHERE,
    OutcomeArray,
    Space,
    follow,
    pack,
    unpack,
)
from yatzy_agents.exact.turn import N_ROWS, WORTH, box_rows, roll_back_turn
from yatzy_env.compiled import kernel, spliced
from yatzy_env.engine.simd import stack
from yatzy_env.engine.threads import in_parts
from yatzy_env.rules.tables import Floats, Integers, RulesArray, RulesRecord

_LEAST_BLOCKS = 16  # for a thread
_MOST_UPPERS = 128


@spliced
def _solve_block(
    rules: RulesRecord,
    outcomes: OutcomeArray,
    rows: Integers,
    block: int,
    uppers: Integers,
    work: Floats,
    values: Floats,
) -> None:
    """`block` is its first state, and `uppers` fill whole lanes."""
    lists = stack(np.uint64, 3, MOST_OUTCOMES)
    shared, nexts, varying = lists[0], lists[1], lists[2]
    gains = stack(np.float64, 1, MOST_OUTCOMES)[0]
    filled, _, armed = unpack(rules, block)
    n_shared = n_varying = 0
    for k in range(len(outcomes)):
        gain, then = follow(rules, (filled, 0, armed), outcomes[k])
        if then == NOWHERE:
            for lane in range(LANES):
                work[k, lane] = -np.inf
        elif outcomes[k].upper == 0:
            shared[n_shared], gains[n_shared], nexts[n_shared] = k, gain, then
            n_shared += 1
        else:
            varying[n_varying] = k
            n_varying += 1
    for first in range(0, len(uppers), LANES):
        u0, u1, u2, u3 = uppers[first], uppers[first + 1], uppers[first + 2], uppers[first + 3]
        for j in range(n_shared):
            row, gain, then = work[shared[j]], gains[j], nexts[j]
            row[0], row[1] = gain + values[then + u0], gain + values[then + u1]
            row[2], row[3] = gain + values[then + u2], gain + values[then + u3]
        for k in varying[:n_varying]:
            for lane in range(LANES):
                gain, then = follow(
                    rules, (filled, np.int64(uppers[first + lane]), armed), outcomes[k]
                )
                work[k, lane] = gain + values[np.uint64(then)]
        roll_back_turn(work, rows, rules.all_boxes & ~filled)
        for lane in range(LANES):
            values[block + np.int64(uppers[first + lane])] = work[WORTH, lane]


@kernel
def _solve_blocks(
    rule_set: RulesArray,
    outcomes: OutcomeArray,
    rows: Integers,
    twins: Integers,
    blocks: Integers,
    work: Floats,
    values: Floats,
) -> None:
    rules, uppers = rule_set[0], stack(np.uint64, 1, _MOST_UPPERS)[0]
    for block in blocks:
        twin, count = twins[unpack(rules, block)[0] & rules.upper_boxes], 0
        for upper in range(len(twin)):
            uppers[count] = upper
            count += twin[upper] == upper
        for _ in range(-count % LANES):
            uppers[count] = uppers[0]
            count += 1
        _solve_block(rules, outcomes, rows, block, uppers[:count], work, values)
        for upper in range(len(twin)):
            if twin[upper] != NOWHERE:
                values[block + upper] = values[block + twin[upper]]


def optimal_values(space: Space, threads: int) -> np.ndarray:
    """float64 [state]: the points to come. It is 0 for states that no game reaches."""
    rules, values = space.rules, np.zeros(space.n_states)
    filled, _, armed = unpack(rules, np.arange(space.n_blocks) * space.n_uppers)
    rounds = np.where((armed == 0) | (filled & rules.yatzy_bit > 0), np.bitwise_count(filled), 99)
    tables = (*space.tables, box_rows(space), space.twin_uppers)
    for round_ in reversed(range(rules.n_boxes)):
        blocks = pack(rules, filled, 0, armed)[rounds == round_]

        def work(part: slice, blocks: np.ndarray = blocks) -> None:
            _solve_blocks(*tables, blocks[part], workspace(N_ROWS), values)

        in_parts(work, len(blocks), threads, _LEAST_BLOCKS)
    return values
