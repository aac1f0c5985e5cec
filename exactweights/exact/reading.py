"""An array of numbers of any kind in, as one exact matrix."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.errors import InputError
from exactweights.exact.doubles import read_doubles
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats, Reading, read_number

MAX_BITS = 2**34  # of a whole matrix over one denominator: 2 GiB
SPARSE_FROM = 10_000  # cells, from which it pays to pass over the zeros
AT_ONCE_FROM = 100  # cells; fewer doubles are quicker to read one by one


def read_cells(
    cells: NDArray[Any], floats: Floats, place: Callable[[int], str]
) -> tuple[Matrix, float]:
    """`place` says where the kth cell is, counted along the rows."""
    if (
        cells.dtype.kind == "f"
        and cells.size > SPARSE_FROM
        and 0 < np.count_nonzero(cells) < cells.size / 4
    ):
        filled, whole = np.flatnonzero(cells), np.zeros(cells.shape, dtype=object)
        values, level = read_cells(
            cells.ravel()[filled, None], floats, lambda k: place(int(filled[k]))
        )
        whole.flat[filled] = values.ints[:, 0]
        return Matrix(whole, values.denominator), level
    if cells.dtype == np.float64 and cells.size >= AT_ONCE_FROM and np.isfinite(cells).all():
        return read_doubles(cells, floats)
    if cells.dtype.kind in "iu":
        return Matrix(cells.astype(object)), 0.0
    tops, bottoms, noises = zip(*_read_each(cells.ravel(), floats, place), strict=True)
    common, distinct = 1, set(bottoms)
    for bottom in distinct:
        common = math.lcm(common, bottom)
        if common.bit_length() * cells.size > MAX_BITS:
            raise InputError(
                f"{place(0)} and the rest would take over 2 GiB over one denominator; round them "
                "to fewer digits or to a common denominator"
            )
    scales = {bottom: common // bottom for bottom in distinct}
    ints = [top * scales[bottom] for top, bottom in zip(tops, bottoms, strict=True)]
    return Matrix(np.array(ints, dtype=object).reshape(cells.shape), common), max(noises)


def _read_each(cells: NDArray[Any], floats: Floats, place: Callable[[int], str]) -> list[Reading]:
    readings: list[Reading] = []
    texts: dict[str, Reading] = {}  # symmetry halves the work
    try:
        # `tolist` would turn a float32 into a double, and so change its shortest decimal.
        for cell in cells if cells.dtype.kind in "fmM" else cells.tolist():
            if type(cell) is not str:
                readings.append(read_number(cell, floats))
            else:
                readings.append(texts.get(cell) or texts.setdefault(cell, read_number(cell)))
    except InputError as error:
        raise InputError(f"{place(len(readings))} {error}") from None
    return readings
