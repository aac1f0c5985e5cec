"""Estimate how coarsely a column of data was rounded. Only notes depend on it, never an answer."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.exact.numbers import FULL_DIGITS

SAMPLE = 50
FEWEST = 5  # numbers that can show a pattern


def grain(cells: NDArray[Any]) -> float:
    """About half a unit of the last digit, or 0 for whole numbers and for full precision.

    A column may be cut to so many places or to so many digits. A few longer cells do not count.

    >>> round(grain(np.array(["1.25", "0.5", "-3.75", "12.01", "7.33"])), 9)
    0.005
    """
    read = []
    for cell in cells[:SAMPLE]:
        with suppress(ValueError):
            read += [float(cell)] if isinstance(cell, str | float) else []
    values = [value for value in read if 1e-30 < abs(value) < 1e30]
    if len(values) < FEWEST:
        return 0.0
    spelled = [Decimal(repr(value)).normalize() for value in values]
    digits = _usual([len(x.as_tuple().digits) for x in spelled])
    places = _usual([len(x.as_tuple().digits) - x.adjusted() - 1 for x in spelled])
    if places <= 0:
        return 0.0
    units = np.zeros(len(values))
    if digits < FULL_DIGITS:
        units += [10.0 ** max(-places, x.adjusted() + 1 - digits) for x in spelled]
    singles = np.array(values, dtype=np.float32)
    if digits > 6 and values in (singles.tolist(), singles.astype(str).astype(float).tolist()):
        units = np.maximum(units, 4 * np.spacing(np.abs(singles)))  # it was computed so, too
    return float(np.sqrt(np.mean(units**2))) / 2


def _usual(counts: list[int]) -> int:
    return sorted(counts)[len(counts) * 9 // 10]
