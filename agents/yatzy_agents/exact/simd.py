"""Vector instructions that combine rows of a workspace, for several turns at once."""

import functools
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


def last_plus_share(share: float) -> Callable[[Any, list], Any]:
    """The last row, and that share of the others."""

    def combine(builder: Any, rows: list) -> Any:
        others = builder.fmul(_pairwise(rows[:-1], builder.fadd), rows[0].type([share] * LANES))
        return builder.fadd(rows[-1], others)

    return combine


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

            @functools.cache
            def row(place: int) -> Any:
                return builder.gep(first, [number(int(place))])

            for target, sources in lines:
                rows = [builder.load(row(source), align=8) for source in sources]
                builder.store(combine(builder, rows), row(target), align=8)
                # Otherwise the compiler tries to hold every row in a register, and takes minutes.
                builder.asm(ir.FunctionType(ir.VoidType(), []), "", "~{memory}", [], True)

        return types.void(work), generate

    return intrinsic(typed)


def _rows_at(context: Any, builder: Any, work: Any, array: Any, places: Any) -> list:
    """Each is given as the place of its first item, `row * LANES`, which the processor turns into
    an address for nothing."""
    items = context.make_array(work)(context, builder, array).data
    row = ir.VectorType(ir.DoubleType(), LANES).as_pointer()
    each = [builder.zext(x, ir.IntType(64)) for x in cgutils.unpack_tuple(builder, places)]
    return [builder.bitcast(builder.gep(items, [place]), row) for place in each]


def into(combine: Callable[[Any, list], Any]) -> Any:
    """Builds `f(work, targets, sources)`, which combines a tuple of rows into each of another."""

    def typed(_: Any, work: Any, targets: Any, sources: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
            places, rows = (_rows_at(context, builder, work, args[0], each) for each in args[1:])
            result = combine(builder, [builder.load(row, align=8) for row in rows])
            for place in places:
                builder.store(result, place, align=8)

        return types.void(work, targets, sources), generate

    return intrinsic(typed)


def _first_best(_: Any, work: Any, labels: Any, targets: Any, sources: Any) -> Any:
    """As `maximum_into`. In `labels`, the targets get that of the first row with the maximum."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        places, rows = (
            zip(*(_rows_at(context, builder, work, array, each) for array in args[:2]), strict=True)
            for each in args[2:]
        )
        best, *others = ([builder.load(row, align=8) for row in both] for both in rows)
        for other in others:
            is_better = builder.fcmp_ordered(">", other[0], best[0])
            best = [builder.select(is_better, *two) for two in zip(other, best, strict=True)]
        for both in places:
            for row, place in zip(best, both, strict=True):
                builder.store(row, place, align=8)

    return types.void(work, labels, targets, sources), generate


maximum_into = into(maximum)
first_best: Any = intrinsic(_first_best)
