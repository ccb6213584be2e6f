"""Vector instructions that combine rows of a workspace, for several turns at once."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from yatzy_env.engine.buffers import aligned_bytes
from yatzy_env.engine.simd import vector_at

LANES = 4  # with more, a turn's rows no longer fit the processor's first cache
#: The row to write, and the rows to combine for it.
Line = tuple[int, Sequence[int]]


def workspace(rows: int) -> np.ndarray:
    """float64 [rows, LANES], filled with minus infinity."""
    work = aligned_bytes(rows * LANES * 8).view(np.float64).reshape(rows, LANES)
    work[:] = -np.inf
    return work


def _pairwise(rows: list, join: Callable[[Any, Any], Any]) -> Any:
    half = len(rows) // 2
    return join(_pairwise(rows[:half], join), _pairwise(rows[half:], join)) if half else rows[0]


def maximum(builder: Any, rows: list) -> Any:
    best = rows[0]
    for row in rows[1:]:
        best = builder.select(builder.fcmp_ordered(">", best, row), best, row)
    return best


def mean(builder: Any, rows: list) -> Any:
    return builder.fmul(_pairwise(rows, builder.fadd), rows[0].type([1 / len(rows)] * LANES))


def weighted_sum(weights: np.ndarray) -> Callable[[Any, list], Any]:
    def combine(builder: Any, rows: list) -> Any:
        def term(weight: float) -> Any:
            alike = [row for row, own in zip(rows, weights, strict=True) if own == weight]
            return builder.fmul(_pairwise(alike, builder.fadd), rows[0].type([weight] * LANES))

        return _pairwise([term(weight) for weight in np.unique(weights).tolist()], builder.fadd)

    return combine


def program(combine: Callable[[Any, list], Any], lines: Sequence[Line]) -> Any:
    """Builds `f(work)`, which carries out fixed lines, in straight code with no index to load."""

    def typed(_: Any, work: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
            number = ir.IntType(64)
            first = vector_at(context, builder, work, args[0], [number(0), number(0)], LANES)

            def row(place: int) -> Any:
                return builder.gep(first, [number(int(place))])

            for target, sources in lines:
                rows = [builder.load(row(source), align=8) for source in sources]
                builder.store(combine(builder, rows), row(target), align=8)
                # Otherwise the compiler tries to hold every row in a register, and takes minutes.
                builder.asm(ir.FunctionType(ir.VoidType(), []), "", "~{memory}", [], True)

        return types.void(work), generate

    return intrinsic(typed)


def _maximum_into(_: Any, work: Any, targets: Any, sources: Any) -> Any:
    """Write the maximum of a tuple of rows to each of a tuple of rows. Each is given as the place
    of its first item, `row * LANES`, which the processor turns into an address for nothing."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        items = context.make_array(work)(context, builder, args[0]).data
        row = ir.VectorType(ir.DoubleType(), LANES).as_pointer()

        def places(numbers: Any) -> list:
            each = [builder.zext(x, ir.IntType(64)) for x in cgutils.unpack_tuple(builder, numbers)]
            return [builder.bitcast(builder.gep(items, [place]), row) for place in each]

        best = maximum(builder, [builder.load(place, align=8) for place in places(args[2])])
        for place in places(args[1]):
            builder.store(best, place, align=8)

    return types.void(work, targets, sources), generate


maximum_into: Any = intrinsic(_maximum_into)
