"""What Numba lacks: a few vector instructions that it does not find, and arrays on the stack."""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from yatzy_env.rules.dice import GOLDEN, SCRAMBLE

MIX_LANES = 16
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


def _everywhere(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, value.type(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


def _bits_as_flags(builder: Any, bits: Any, start: int, count: int) -> Any:
    if count > 8 or start + count > 32:
        own_bits = builder.trunc(builder.ashr(bits, bits.type(start)), ir.IntType(count))
        return builder.bitcast(own_bits, ir.VectorType(ir.IntType(1), count))
    # In this form, all of a row's registers share one move of the bits out of the integer unit.
    lanes = ir.VectorType(ir.IntType(32), count)
    each_bit = lanes([1 << start + lane for lane in range(count)])
    everywhere = _everywhere(builder, builder.trunc(bits, lanes.element), count)
    return builder.icmp_unsigned("==", builder.and_(everywhere, each_bit), each_bit)


def _put(_: Any, out: Any, i: Any, column: Any, table: Any, row: Any, width: Any, bits: Any) -> Any:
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
            chosen = _bits_as_flags(builder, bits_, start.constant, step)
            builder.store(builder.select(chosen, values, values.type(None)), target, align=1)

    index = types.intp
    return types.void(out, index, index, table, index, width, types.int64), generate


def _put_scaled(_: Any, out: Any, i: Any, column: Any, record: Any, scales: Any) -> Any:
    """Set `out[i, column + j]` to the j-th int16 of a record times `scales[j]`, for j < 8."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        out_, i_, column_, record_, scales_ = args
        numbers = builder.bitcast(record_, ir.VectorType(ir.IntType(16), 8).as_pointer())
        factors = builder.load(
            vector_at(context, builder, scales, scales_, [i_.type(0)], 8), align=1
        )
        values = builder.fmul(builder.sitofp(builder.load(numbers, align=1), factors.type), factors)
        builder.store(values, vector_at(context, builder, out, out_, [i_, column_], 8), align=1)

    return types.void(out, types.intp, types.intp, record, scales), generate


def _as_words(_: Any, columns: Any) -> Any:
    """Sixteen int8 as two uint64."""
    pair = types.UniTuple(types.uint64, 2)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        start = vector_at(context, builder, columns, args[0], [ir.IntType(64)(0)], 1)
        return builder.load(
            builder.bitcast(start, context.get_value_type(pair).as_pointer()), align=1
        )

    return pair(columns), generate


def _mix_lanes(_: Any, keys: Any, words: Any, first: Any, count: Any) -> Any:
    """`dice.mix` in place, for `MIX_LANES` keys from `first` on. Each is mixed with the first
    `count` bytes of its word in turn, which are counters from -1 to 126."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        place = vector_at(context, builder, keys, args[0], [args[2]], MIX_LANES)
        source = vector_at(context, builder, words, args[1], [args[2]], MIX_LANES)
        held = builder.load(source, align=8)
        octets = ir.VectorType(ir.IntType(8), 8 * MIX_LANES)
        plus_one = builder.add(builder.bitcast(held, octets), octets([1] * 8 * MIX_LANES))
        steps = builder.bitcast(plus_one, held.type)
        state = cgutils.alloca_once_value(builder, builder.load(place, align=8))

        def each(number: Any) -> Any:
            return held.type([int(number)] * MIX_LANES)

        with cgutils.for_range(builder, args[3]) as loop:
            place_of_byte = _everywhere(
                builder, builder.shl(loop.index, args[3].type(3)), MIX_LANES
            )
            step = builder.and_(builder.lshr(steps, place_of_byte), each(255))
            bits = builder.add(builder.load(state), builder.mul(step, each(GOLDEN)))
            for shift, factor in SCRAMBLE:
                bits = builder.mul(builder.xor(bits, builder.lshr(bits, each(shift))), each(factor))
            builder.store(bits, state)
        builder.store(builder.load(state), place, align=8)

    return types.void(keys, words, types.int64, types.int64), generate


def _prefetch(_: Any, array: Any, item: Any) -> Any:
    """Ask for the cache line of a C-ordered array's item. One past its end does no harm."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address, flag = (
            builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t),
            ir.IntType(32),
        )
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, flag(0), flag(2), flag(1)])  # to read, into L2, as data

    return types.void(array, types.intp), generate


def _stack(_: Any, dtype: Any, rows: Any, columns: Any) -> Any:
    """An array of constant shape that lasts until the kernel returns. It is not cleared."""
    if not all(isinstance(size, types.IntegerLiteral) for size in (rows, columns)):
        return None
    kind, shape = types.Array(dtype.instance_type, 2, "C"), (rows, columns)

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        height, width = (size.literal_value for size in shape)
        item, size = context.get_data_type(kind.dtype), kind.dtype.bitwidth // 8
        constant = functools.partial(context.get_constant, types.intp)
        array = context.make_array(kind)(context, builder)
        context.populate_array(
            array,
            data=cgutils.alloca_once(builder, item, size=height * width),
            shape=[constant(height), constant(width)],
            strides=[constant(width * size), constant(size)],
            itemsize=constant(size),
            meminfo=None,
        )
        return array._getvalue()

    return kind(dtype, rows, columns), generate


put: Any = intrinsic(prefer_literal=True)(_put)
put_scaled: Any = intrinsic(_put_scaled)
as_words: Any = intrinsic(_as_words)
mix_lanes: Any = intrinsic(_mix_lanes)
prefetch: Any = intrinsic(_prefetch)
stack: Any = intrinsic(prefer_literal=True)(_stack)
