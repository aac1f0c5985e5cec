"""Estimate how coarsely numbers were rounded. Only notes depend on it, never an answer."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.exact.numbers import FULL_DIGITS
from exactweights.tables.dataset import rough

SAMPLE = 50
FEWEST = 5  # numbers that can show a pattern


def of_column(cells: NDArray[Any]) -> float:
    """About half a unit of the last digit, or 0 for whole numbers and for full precision.

    A column may be cut to so many places or to so many digits. A few longer cells do not count.

    >>> round(of_column(np.array(["1.25", "0.5", "-3.75", "12.01", "7.33"])), 9)
    0.005
    """
    values = _decimals(cells[:SAMPLE])
    if len(values) < FEWEST:
        return 0.0
    exponents, lengths = _spelling(values)
    digits, places = (np.sort(x)[len(x) * 9 // 10] for x in (lengths, lengths - exponents - 1))
    if places <= 0:
        return 0.0
    units = 10.0 ** np.maximum(-places, exponents + 1 - digits) * (digits < FULL_DIGITS)
    singles = np.array(values, dtype=np.float32)
    if digits > 6 and values in (singles.tolist(), singles.astype(str).astype(float).tolist()):
        units = np.maximum(units, 4 * np.spacing(np.abs(singles)))  # it was computed so, too
    return float(np.sqrt(np.mean(units**2))) / 2


def of_matrix(cells: NDArray[Any]) -> list[float]:
    """Half a unit of the last digit printed in each row. Empty if the entries look exact.

    They do, as in a textbook, if they are few and short, or halves, quarters and so on, or if the
    variances are squares of short decimals.

    >>> of_matrix(np.array([[0.2602, 0.1517], [0.1517, 1.1241]])), of_matrix(np.eye(2) * 0.99)
    ([5e-05, 5e-05], [])
    """
    above = (x for i, row in enumerate(cells[:8, :8]) for x in row[i + 1 :])
    sample = [*cells.diagonal()[:SAMPLE], *above]
    values = [x for x in set(_decimals(sample)) if x * 2**16 % 1]
    if len(values) < 3:
        return []
    exponents, lengths = _spelling(values)
    ends = exponents + 1 - lengths
    filled = (ends == ends.min()) | (lengths == lengths.max())  # to so many places, or digits
    long = (lengths.sum() >= 12 and lengths.max() >= 3) or (
        len(values) >= 5 and ends.min() <= -4 and lengths.max() > 1
    )
    variances = np.abs([rough(x) for x in cells.diagonal()])
    roots = np.sqrt(variances[:SAMPLE])
    from_roots = (roots != 1).any() and all(f"{x:.3g}" == f"{x:.12g}" for x in roots)
    if not long or from_roots or filled.mean() <= 0.5 or lengths.max() >= FULL_DIGITS:
        return []
    scales = variances.clip(1e-30, max(map(abs, values)))
    last = np.fmax(ends.min(), np.floor(np.log10(scales)) + 1 - lengths.max())
    return list((0.5 / 10.0**-last).tolist())


def _decimals(cells: Iterable[Any]) -> list[float]:
    """Those written with a point, or held as doubles. Fractions and integers are exact."""
    values = (rough(cell) for cell in cells if isinstance(cell, str | float))
    return [x for x in values if 1e-30 < abs(x) < 1e30]


def _spelling(values: list[float]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The exponent of each one's first digit, and its count of digits."""
    spelled = [Decimal(repr(x)).normalize() for x in values]
    return np.array([x.adjusted() for x in spelled]), np.array(
        [len(x.as_tuple()[1]) for x in spelled]
    )
