"""Vector instructions that combine rows of a workspace, for eight turns at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from yatzy_env.blocks import vector_at
from yatzy_env.recycling import aligned_bytes

LANES = 8


def workspace(rows: int) -> np.ndarray:
    """float64 [rows, LANES], filled with minus infinity."""
    work = aligned_bytes(rows * LANES * 8).view(np.float64).reshape(rows, LANES)
    work[:] = -np.inf
    return work


def _row_operation(combine: Callable[[Any, list], Any]) -> Any:
    """Builds `f(work, lines, i, count)`, which combines rows `lines[i, 1:count + 1]` of `work`
    into row `lines[i, 0]`. `lines` is uint16, and `count` a constant."""

    @intrinsic(prefer_literal=True)
    def operation(_: Any, work: Any, lines: Any, i: Any, count: Any) -> Any:
        if not isinstance(count, types.IntegerLiteral):
            return None

        def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
            index = args[2].type

            def row(column: int) -> Any:
                cell = vector_at(context, builder, lines, args[1], [args[2], index(column)], 1)
                number = builder.extract_element(builder.load(cell, align=1), index(0))
                start = [builder.zext(number, index), index(0)]
                return vector_at(context, builder, work, args[0], start, LANES)

            rows = [builder.load(row(1 + k), align=8) for k in range(count.literal_value)]
            builder.store(combine(builder, rows), row(0), align=8)

        return types.void(work, lines, types.intp, count), generate

    return operation


def _pairwise(rows: list, join: Callable[[Any, Any], Any]) -> Any:
    half = len(rows) // 2
    return join(_pairwise(rows[:half], join), _pairwise(rows[half:], join)) if half else rows[0]


def _maximum(builder: Any, rows: list) -> Any:
    return _pairwise(rows, lambda a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _mean(builder: Any, rows: list) -> Any:
    return builder.fmul(_pairwise(rows, builder.fadd), rows[0].type([1 / len(rows)] * LANES))


maximum_of = _row_operation(_maximum)
mean_of = _row_operation(_mean)
