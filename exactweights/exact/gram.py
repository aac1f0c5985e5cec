"""The exact sums of products of columns, by error-free slices through BLAS."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from exactweights.exact.columns import BITS, Column, Slices, side_by_side
from exactweights.exact.doubles import Reals, Wholes
from exactweights.exact.matrix import Integers, Matrix, from_flint, to_flint

ROWS = 2 ** (53 - 2 * BITS)  # so many products of slices add up to an integer that a double holds
MOST_ROWS = ROWS * 2**9  # and so many to one that an int64 holds
SLICES_FROM = 32  # rows; FLINT is quicker on fewer
DEEPEST = 32  # slices to a column, on average; FLINT is quicker on longer numbers
STRIP = 1024  # slices multiplied by all the others at a time, which bounds the memory


def gram(columns: Sequence[Column], weights: Column | None = None) -> Matrix:
    """A'WA, for the matrix A of these columns and the diagonal W of the weights."""
    rows, depths = len(columns[0]), [column.depth for column in columns]
    assert rows <= MOST_ROWS
    divisor = 1 if weights is None else weights.denominator
    deep = sum(depths) * (1 if weights is None else weights.depth) > DEEPEST * len(columns)
    if rows < SLICES_FROM or deep:
        A = side_by_side(columns)
        left = A.ints if weights is None else A.ints * weights.ints()[:, None]
        return Matrix(from_flint(to_flint(left.T) * to_flint(A.ints)), A.denominator**2 * divisor)

    common = math.lcm(*(column.denominator for column in columns))
    cuts = [column.slices() for column in columns]
    parts = np.concatenate([cut.parts for cut in cuts])
    shifts = np.array([shift for cut in cuts for shift in cut.shifts], dtype=object)
    starts = np.cumsum([0, *(len(cut.shifts) for cut in cuts)])
    scale = None if weights is None else weights.slices()
    strips = []
    for group in np.array_split(range(len(cuts)), min(len(cuts), len(parts) // STRIP + 1)):
        first, end = starts[group[0]], starts[group[-1] + 1]
        sums = _weighted(parts[first:end], parts, scale) << shifts[first:end, None]
        strips.append(np.add.reduceat(sums, starts[group] - first, axis=0))
        strips[-1] = np.add.reduceat(strips[-1] << shifts, starts[:-1], axis=1)
    factors = np.array([common // column.denominator for column in columns], dtype=object)
    return Matrix(np.vstack(strips) * np.outer(factors, factors), common**2 * divisor)


def _weighted(left: Reals, right: Reals, weights: Slices | None) -> Integers:
    if weights is None:
        return _products(left, right).astype(object)
    total = np.zeros((len(left), len(right)), dtype=object)
    for part, shift in zip(weights.parts, weights.shifts, strict=True):
        scaled = left * part  # twice as long as a slice, so it is cut in two
        high = np.trunc(scaled * 2.0**-BITS)
        total += _products(high, right).astype(object) << (shift + BITS)
        total += _products(scaled - high * 2.0**BITS, right).astype(object) << shift
    return total


@np.errstate(all="ignore")  # no sum can overflow, but some builds of BLAS say so
def _products(left: Reals, right: Reals) -> Wholes:
    blocks = (slice(start, start + ROWS) for start in range(0, left.shape[1], ROWS))
    return reduce(np.add, ((left[:, rows] @ right[:, rows].T).astype(np.int64) for rows in blocks))
