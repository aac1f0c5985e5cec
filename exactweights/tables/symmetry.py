"""Read a table that has to be symmetric, up to rounding noise."""

import numpy as np

from exactweights.errors import InputError
from exactweights.exact.display import brief
from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats
from exactweights.progress import announce
from exactweights.tables.table import Table


def symmetric(table: Table, floats: Floats) -> tuple[Matrix, float, list[str]]:
    """The symmetric matrix of a square table, its noise level, and any note on it."""
    announce("reading a %d x %d matrix", *table.cells.shape)
    matrix, level = table.read(floats)
    ints = matrix.ints
    uneven = ints != ints.T
    if not uneven.any():
        return matrix, level, []
    top, bottom = level.as_integer_ratio()
    for i, j in np.argwhere(np.triu(uneven)).tolist():
        if ((ints[i, j] - ints[j, i]) * bottom) ** 2 > abs(ints[i, i] * ints[j, j]) * top**2:
            raise asymmetric(table, i, j, brief(matrix[i, j]), brief(matrix[j, i]))
    note = f"The halves of {table.name} differ by rounding noise, so their average was used."
    return Matrix(ints + ints.T, 2 * matrix.denominator), level, [note]


def asymmetric(table: Table, i: int, j: int, above: str, below: str) -> InputError:
    return InputError(
        f"{table.name} must be symmetric, but {table.place(i, j)} is {above} and "
        f"{table.place(j, i)} is {below}; correct one of them, or give one triangle and leave the "
        "rest empty"
    )
