"""One vector instruction that Numba does not find by itself: a masked copy of a table's row."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

ALL = -1  # the bits that select every column
_REGISTER_BITS = 256


def vector_at(context: Any, builder: Any, kind: Any, array: Any, index: list, width: int) -> Any:
    """An LLVM pointer to the `width` items of a C-ordered array that start at `index`."""
    if kind.layout != "C":
        raise TypeError("vector instructions need a C-ordered array")
    view = context.make_array(kind)(context, builder, array)
    item = cgutils.get_item_pointer(context, builder, kind, view, index)
    vector = ir.VectorType(context.get_data_type(kind.dtype), width)
    return builder.bitcast(item, vector.as_pointer())


@intrinsic(prefer_literal=True)
def put(_: Any, out: Any, i: Any, column: Any, table: Any, row: Any, width: Any, bits: Any) -> Any:
    """Set `out[i, column + j]` to `table[row, j]` where bit j is set, else 0, for j < `width`."""
    if not isinstance(width, types.IntegerLiteral) or out.dtype != table.dtype:
        return None
    count = width.literal_value

    # LLVM handles odd widths badly, so cover the row with whole registers. The last may overlap.
    step = min(1 << count.bit_length() - 1, _REGISTER_BITS // out.dtype.bitwidth)
    starts = [*range(0, count - step, step), count - step]

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        out_, i_, column_, table_, row_, _, bits_ = args
        for start in map(i_.type, starts):
            place = [i_, builder.add(column_, start)]
            target = vector_at(context, builder, out, out_, place, step)
            source = vector_at(context, builder, table, table_, [row_, start], step)
            values = builder.load(source, align=1)
            own_bits = builder.trunc(builder.ashr(bits_, start), ir.IntType(step))
            chosen = builder.bitcast(own_bits, ir.VectorType(ir.IntType(1), step))
            builder.store(builder.select(chosen, values, values.type(None)), target, align=1)

    index = types.intp
    return types.void(out, index, index, table, index, width, types.int64), generate
