"""Packs arrays, and tables over all cards, for `web_robot/tables.js` to unpack."""

import base64
import zlib
from typing import Any

import numpy as np

from yatzy_agents.exact.states import Space

_NEIGHBOURS = 24  # the rows from which a row is predicted
_WEIGHT_UNIT = 2**14
_GZIP = 16 + zlib.MAX_WBITS


def packed(array: Any) -> str:
    """Whole numbers, as base64 of gzip. Each has its sign in its lowest bit, and all their first
    bytes come first, so that small numbers leave long runs of zeros."""
    numbers = np.asarray(array, np.int64).ravel()
    planes = (numbers << 1 ^ numbers >> 63).astype("<u4").view("u1").reshape(-1, 4).T.tobytes()

    def compressed(strategy: int) -> bytes:
        compressor = zlib.compressobj(wbits=_GZIP, strategy=strategy)
        return compressor.compress(planes) + compressor.flush()

    smallest = min(map(compressed, (zlib.Z_DEFAULT_STRATEGY, zlib.Z_RLE)), key=len)
    return base64.b64encode(smallest).decode()


def packed_table(
    values: np.ndarray, space: Space, per_unit: int, same_uppers: np.ndarray
) -> dict[str, Any]:
    """A value for each reachable state, rounded to 1 / `per_unit`.

    It is a matrix, with a row for each lower section and a column for each upper section.
    `same_uppers` [filled upper boxes, upper total] is the total whose value a total shares, or -1
    if no game has it. Like cards have like values, so the differences along a row are predicted
    from those of the most similar earlier rows, and only the errors are stored.
    """
    by_lower = space.reachable.reshape(-1, same_uppers.size)
    lowers = np.flatnonzero(by_lower.any(1))
    firsts = (np.arange(len(same_uppers))[:, None] * space.n_uppers + same_uppers).ravel()
    uppers = np.unique(firsts[same_uppers.ravel() >= 0])
    matrix = values.reshape(by_lower.shape)[np.ix_(lowers, uppers)]
    steps = np.diff(np.rint(matrix * per_unit), axis=1, prepend=0)
    errors, (neighbours, weights) = steps.copy(), np.zeros((2, len(lowers), _NEIGHBOURS), int)
    for row in range(1, len(lowers)):
        distances = np.bitwise_count(lowers[:row] ^ lowers[row])
        near = steps[nearest := np.argsort(distances, kind="stable")[:_NEIGHBOURS]]
        # With `@`, BLAS would wake its threads for each of these small products, and wait for them.
        products = np.einsum("ij,kj->ik", near, np.vstack([near, steps[row]]))
        fit = np.linalg.solve(products[:, :-1] + np.eye(len(near)), products[:, -1])
        fit = np.rint(fit * _WEIGHT_UNIT).clip(-(2**24), 2**24)  # so the sums below are exact
        neighbours[row, : len(near)], weights[row, : len(near)] = row - nearest, fit
        errors[row] -= np.floor(np.einsum("i,ij->j", fit, near) / _WEIGHT_UNIT + 0.5)
    columns = np.searchsorted(uppers, firsts)
    return {
        "perUnit": per_unit,
        "weightUnit": _WEIGHT_UNIT,
        "rowSteps": packed(np.diff(by_lower.any(1).cumsum() - 1, prepend=0)),
        "columnSteps": packed(np.diff(columns, prepend=0)),
        "width": len(uppers),
        "neighbours": packed(neighbours),
        "weights": packed(weights),
        "errors": packed(errors),
    }
