"""From arrays, sparse matrices and lists to the parts of a program."""

import math
from collections.abc import Mapping, Sequence
from numbers import Rational
from typing import Any, get_args

import numpy as np
from flint import fmpq

from exactweights.errors import InputError, quote
from exactweights.exact.display import brief
from exactweights.exact.matrix import ZERO, Matrix, Vector
from exactweights.exact.numbers import Floats, is_endless, to_rational
from exactweights.qp.bounds import Bounds, Limits
from exactweights.qp.statement import Row, Statement
from exactweights.tables.arrays import as_column, as_square, as_table, is_collection
from exactweights.tables.cells import is_blank
from exactweights.tables.symmetry import symmetric
from exactweights.tables.table import Table

MAX_SIZE = 5_000  # variables and rows together


def require_size(variables: int, rows: int) -> None:
    if not variables:
        raise InputError("the program has no variables; give at least one")
    if variables + rows > MAX_SIZE:
        raise InputError(
            f"the program has {variables + rows:,} or more variables and rows, past the limit of "
            f"{MAX_SIZE:,} for both together; use a floating-point solver"
        )


def from_entries(
    size: int, entries: Mapping[tuple[int, int], fmpq], names: Sequence[str]
) -> Matrix:
    """A symmetric matrix, from its entries that are not zero."""
    ints, values = np.zeros((size, size), dtype=object), Matrix.column(list(entries.values()))
    for ((i, j), x), whole in zip(entries.items(), values.ints.flat, strict=True):
        if (mirror := entries.get((j, i), ZERO)) != x:
            raise InputError(
                f"the quadratic term must be symmetric, but it is {brief(x)} for {quote(names[i])} "
                f"and {quote(names[j])}, and {brief(mirror)} the other way; give both triangles"
            )
        ints[i, j] = whole
    return Matrix(ints, values.denominator)


def checked(floats: Any) -> Floats:
    if floats not in get_args(Floats):
        raise InputError(f'floats is {quote(floats)}; use "decimal" or "binary"')
    return floats  # type: ignore[no-any-return]


def objective(P: Any, q: Any, floats: Floats) -> tuple[Matrix, Vector, list[str]]:
    """The Hessian, the linear term, and any note on them."""
    if P is None and q is None:
        raise InputError("there is no objective; give P or q, which may be zeros")
    if P is None:
        linear = vector(q, "q", None, "", checked(floats))
        require_size(len(linear), 0)
        return Matrix(np.zeros((len(linear),) * 2, dtype=object)), linear, []
    square = table(P, "P")
    size, width = square.cells.shape
    if size != width:
        raise InputError(f"P is {size} x {width}; it must be square")
    require_size(size, 0)
    hessian, _, notes = symmetric(as_square(square, "P"), checked(floats))
    return hessian, () if q is None else vector(q, "q", size, "variable", floats), notes


def statement(
    hessian: Matrix, linear: Vector, limits: Sequence[Any], names: Any, floats: Floats
) -> Statement:
    """`limits` are G, h, A, b, lb and ub."""
    G, h, A, b, lb, ub = limits
    size = len(hessian)
    rows = [*_rows(G, h, ("G", "h"), size, floats), *_rows(A, b, ("A", "b"), size, floats)]
    require_size(size, len(rows))
    sides = (
        _limits(lb, "lb", "-", size, "variable", floats),
        _limits(ub, "ub", "+", size, "variable", floats),
    )
    return Statement(_names(names, size), hessian, rows, Bounds(*sides), linear)


def _rows(matrix: Any, side: Any, letters: tuple[str, str], size: int, floats: Floats) -> list[Row]:
    name, other = letters
    if _is_empty(matrix) != _is_empty(side):
        raise InputError(f"{name} and {other} go together; give both or neither")
    if _is_empty(matrix):
        return []
    is_list = isinstance(matrix, list | tuple)
    is_flat = not is_collection(matrix[0]) if is_list else getattr(matrix, "ndim", 2) == 1
    is_flat = is_flat and not _is_sparse(matrix)
    given = table([matrix] if is_flat else matrix, name)
    count, width = given.cells.shape
    if width != size:
        raise InputError(
            f"{name} has {width} columns, but there are {size} variables; give one for each"
        )
    require_size(size, count)
    exact, rows = given.read(floats)[0], []
    is_equality = name == "A"
    limits = (
        vector(side, other, count, f"row of {name}", floats)
        if is_equality
        else _limits(
            side if is_collection(side) else [side], other, "+", count, f"row of {name}", floats
        )
    )
    for k, (ints, limit) in enumerate(zip(exact.ints, limits, strict=True)):
        terms = {j: fmpq(ints[j], exact.denominator) for j in np.flatnonzero(ints).tolist()}
        rows.append(Row(f"{name}[{k}]", terms, limit if is_equality else None, limit))
    return rows


def table(data: Any, name: str) -> Table:
    if _is_sparse(data):
        if math.prod(data.shape) > MAX_SIZE**2:
            require_size(data.shape[-1], data.shape[0])
        data = data.toarray()
    return as_table(data, name)


def vector(data: Any, name: str, size: int | None, noun: str, floats: Floats) -> Vector:
    return _column(data, name, size, noun).read(floats)[0].entries()


def _column(data: Any, name: str, size: int | None, noun: str) -> Table:
    data = table(data, name).cells if _is_sparse(data) else data
    column = as_column(data if is_collection(data) else [data], name)
    if len(column.cells) != (size or len(column.cells) or 1):
        raise InputError(
            f"{name} has {len(column.cells)} entries; give one for each {noun or 'variable'}"
        )
    return column


def _limits(data: Any, name: str, sign: str, size: int, noun: str, floats: Floats) -> Limits:
    if not is_collection(data):
        return (to_limit(data, name, sign, floats),) * size
    column = _column(data, name, size, noun)
    return tuple(
        to_limit(x, column.place(i, 0), sign, floats) for i, x in enumerate(column.cells.flat)
    )


def to_limit(value: Any, name: str, sign: str, floats: Floats) -> fmpq | None:
    """None if it is blank, or is the infinity of that sign."""
    is_open = is_blank(value) or (
        not isinstance(value, int | Rational | fmpq) and is_endless(value, sign)
    )
    return None if is_open else to_rational(value, name, floats)


def _names(names: Any, size: int) -> Sequence[str]:
    if names is None:
        return [f"x{j + 1}" for j in range(size)]
    found = list(map(str, names)) if is_collection(names) else []
    if len(found) != size or len(set(found)) != size:
        raise InputError(f"names is {quote(names)}; give a list of {size} different names")
    return found


def _is_sparse(data: Any) -> bool:
    return hasattr(data, "toarray")


def _is_empty(data: Any) -> bool:
    return (
        data is None
        or 0 in getattr(data, "shape", ())
        or (isinstance(data, list | tuple) and not data)
    )
