"""A network's layer, whose result for a row never depends on the other rows or on threads.

BLAS does not promise that, and a measure must come out the same on any number of workers.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from yatzy_env.compiled import kernel
from yatzy_env.engine.simd import vector_at
from yatzy_env.rules.tables import Floats

ROWS, COLUMNS = 4, 16  # of a tile, which then fits the processor's registers


def _add_tile(_: Any, inputs: Any, matrix: Any, out: Any, row: Any, column: Any) -> Any:
    """Add `inputs @ matrix` to one tile of `out`."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        inputs_, matrix_, out_, row_, column_ = args
        vector = ir.VectorType(ir.FloatType(), COLUMNS)
        name, kind = f"llvm.fmuladd.v{COLUMNS}f32", ir.FunctionType(vector, [vector] * 3)
        multiply_add = cgutils.get_or_insert_function(builder.module, kind, name)
        rows = [builder.add(row_, row_.type(step)) for step in range(ROWS)]
        places = [vector_at(context, builder, out, out_, [i, column_], COLUMNS) for i in rows]
        sums = [cgutils.alloca_once_value(builder, builder.load(at, align=4)) for at in places]
        depth = builder.extract_value(
            context.make_array(matrix)(context, builder, matrix_).shape, 0
        )
        first_lane = ir.VectorType(ir.IntType(32), COLUMNS)(None)
        with cgutils.for_range(builder, depth) as loop:
            at = vector_at(context, builder, matrix, matrix_, [loop.index, column_], COLUMNS)
            weights = builder.load(at, align=4)
            for i, total in zip(rows, sums, strict=True):
                one = builder.load(
                    vector_at(context, builder, inputs, inputs_, [i, loop.index], 1), align=4
                )
                factors = [builder.shuffle_vector(one, one, first_lane), weights]
                builder.store(builder.call(multiply_add, [*factors, builder.load(total)]), total)
        for at, total in zip(places, sums, strict=True):
            builder.store(builder.load(total), at, align=4)

    return types.void(inputs, matrix, out, types.intp, types.intp), generate


add_tile: Any = intrinsic(_add_tile)


@kernel
def _add_product(inputs: Floats, matrix: Floats, out: Floats) -> None:
    for row in range(0, len(out), ROWS):
        for column in range(0, out.shape[1], COLUMNS):
            add_tile(inputs, matrix, out, row, column)


class Layer:
    """`inputs @ matrix + bias`, in float32."""

    def __init__(self, matrix: np.ndarray, bias: Any = 0) -> None:
        self.inputs, self.outputs = matrix.shape
        self._matrix = np.pad(matrix, [(0, 0), (0, -self.outputs % COLUMNS)]).astype(
            np.float32, "C"
        )
        self._bias = np.zeros(self._matrix.shape[1], np.float32)
        self._bias[: self.outputs] = bias

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        count = len(inputs)
        padded = np.empty((count + -count % ROWS, self.inputs), np.float32)
        padded[:count], padded[count:] = inputs, 0
        out = np.empty((len(padded), len(self._bias)), np.float32)
        out[:] = self._bias
        _add_product(padded, self._matrix, out)
        return out[:count, : self.outputs]


def silu(x: np.ndarray) -> np.ndarray:
    """In place, as x/2 (1 + tanh(x/2))."""
    x *= 0.5
    gate = np.tanh(x)
    gate += 1
    x *= gate
    return x


def names_of(layers: Sequence[str]) -> list[str]:
    """Those of their weights, as torch gives them."""
    return [f"{name}.{part}" for name in layers for part in ("weight", "bias")]


class Perceptron:
    """The named layers, with `silu` between each and the next."""

    def __init__(self, weights: Mapping[str, np.ndarray], layers: Sequence[str]) -> None:
        self._layers = [Layer(weights[f"{x}.weight"].T, weights[f"{x}.bias"]) for x in layers]

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        for layer in self._layers[:-1]:
            inputs = silu(layer(inputs))
        return self._layers[-1](inputs)
