"""From arrays, sparse matrices and lists to the parts of a program."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Rational
from typing import Any, get_args

import numpy as np
from flint import fmpq

from exactweights.errors import InputError, listing, quote
from exactweights.exact.display import brief
from exactweights.exact.matrix import ZERO, Matrix, Vector
from exactweights.exact.numbers import Floats, is_endless, to_rational
from exactweights.qp.bounds import Bounds, Limits
from exactweights.qp.statement import Row, Statement
from exactweights.tables.arrays import as_column, as_square, as_table, is_collection
from exactweights.tables.cells import is_blank
from exactweights.tables.symmetry import symmetric
from exactweights.tables.table import MAX_CELLS, Table, counting, locate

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


@dataclass(frozen=True)
class Axis:
    """The variables, or the rows of a matrix: what labelled values are matched with."""

    noun: str
    names: Sequence[str]
    labels: Sequence[str] | None  # of the table that they came from, or as they were named

    @staticmethod
    def of_variables(labels: Sequence[str] | None, size: int, names: Any) -> "Axis":
        require_size(size, 0)
        own = None if labels == counting(size) else labels
        if names is None:
            found = own or [f"x{j + 1}" for j in range(size)]
        else:
            found = list(map(str, names)) if is_collection(names) else []
        if len(found) != size or len(set(found)) != size:
            raise InputError(f"the names are {quote(names or found)}; give {size} different ones")
        return Axis("variable", found, own or (None if names is None else tuple(found)))

    @staticmethod
    def of_rows(given: Table) -> "Axis":
        return Axis(f"row of {given.name}", (), given.rows)

    def order(
        self, labels: Sequence[str] | None, name: str, is_mapping: bool = False
    ) -> Sequence[int] | None:
        """Where each of its own is among these labels. None if they can only be taken in turn."""
        for own in (self.labels, self.names):
            if labels and own and labels != own and sorted(labels) == sorted(own):
                return locate(own, labels, f"the labels of {name}")
        is_plain = labels in (None, self.labels, tuple(self.names)) or labels == counting(
            len(labels or ())
        )
        if is_plain or not (self.labels or is_mapping):
            return None
        raise InputError(
            f"the labels of {name}, {listing(list(labels or ()), 4)}, name no {self.noun} "
            "each; give a plain list"
        )

    def column(self, data: Any, name: str, size: int) -> Table:
        dense = data.toarray() if _is_sparse(data) else data
        found = as_column(dense if is_collection(dense) else [dense], name)
        if len(found.cells) != size:
            raise InputError(
                f"{name} has {len(found.cells)} entries; give one for each {self.noun}"
            )
        return found.take(self.order(found.rows, name, isinstance(data, Mapping)))

    def vector(self, data: Any, name: str, size: int, floats: Floats) -> Vector:
        return self.column(data, name, size).read(floats)[0].entries()

    def limits(self, data: Any, name: str, sign: str, size: int, floats: Floats) -> Limits:
        if not is_collection(data):
            return (to_limit(data, name, sign, floats),) * size
        found = self.column(data, name, size)
        return tuple(
            to_limit(x, found.place(i, 0), sign, floats) for i, x in enumerate(found.cells.flat)
        )


def objective(P: Any, q: Any, names: Any, floats: Floats) -> tuple[Axis, Matrix, Vector, list[str]]:
    """The variables, the Hessian, the linear term, and any note on them."""
    if P is None and q is None:
        raise InputError("there is no objective; give P or q, which may be zeros")
    if P is None:
        slopes = as_column(q.toarray() if _is_sparse(q) else q if is_collection(q) else [q], "q")
        variables = Axis.of_variables(
            slopes.rows if names is None else None, size := len(slopes.cells), names
        )
        hessian, notes = Matrix(np.zeros((size, size), dtype=object)), list[str]()
    else:
        square = table(P, "P")
        size, width = square.cells.shape
        if size != width:
            raise InputError(f"P is {size} x {width}; it must be square")
        require_size(size, 0)
        square = as_square(square, "P")
        if _is_sparse(P) and np.triu(square.cells, 1).any() and not np.tril(square.cells, -1).any():
            raise InputError(
                "P has only its upper triangle, as OSQP takes it; give P + triu(P, 1).T"
            )
        variables = Axis.of_variables(square.columns, size, names)
        hessian, _, notes = symmetric(square, floats)
    return variables, hessian, () if q is None else variables.vector(q, "q", size, floats), notes


def statement(
    variables: Axis, hessian: Matrix, linear: Vector, limits: Sequence[Any], floats: Floats
) -> Statement:
    """`limits` are G, h, A, b, lb and ub."""
    G, h, A, b, lb, ub = limits
    size = len(hessian)
    rows = [
        *_rows(G, h, ("G", "h"), variables, floats),
        *_rows(A, b, ("A", "b"), variables, floats),
    ]
    require_size(size, len(rows))
    bounds = Bounds(
        variables.limits(lb, "lb", "-", size, floats), variables.limits(ub, "ub", "+", size, floats)
    )
    return Statement(variables.names, hessian, rows, bounds, linear)


def _rows(
    matrix: Any, side: Any, letters: tuple[str, str], variables: Axis, floats: Floats
) -> list[Row]:
    (name, other), size = letters, len(variables.names)
    if _is_empty(matrix) != _is_empty(side):
        raise InputError(f"{name} and {other} go together; give both or neither")
    if _is_empty(matrix):
        return []
    is_list = isinstance(matrix, list | tuple)
    is_flat = not is_collection(matrix[0]) if is_list else getattr(matrix, "ndim", 2) == 1
    given = table([matrix] if is_flat and not _is_sparse(matrix) else matrix, name)
    count, width = given.cells.shape
    if width != size:
        raise InputError(
            f"{name} has {width} columns, but there are {size} variables; give one for each"
        )
    require_size(size, count)
    exact, own = (
        given.take(columns=variables.order(given.columns, name)).read(floats)[0],
        Axis.of_rows(given),
    )
    lower: Sequence[fmpq | None] = [None] * count
    upper: Sequence[fmpq | None]
    if name == "A":
        upper = lower = own.vector(side, other, count, floats)
    else:
        upper = own.limits(side if is_collection(side) else [side], other, "+", count, floats)
    terms = (
        {j: fmpq(ints[j], exact.denominator) for j in np.flatnonzero(ints).tolist()}
        for ints in exact.ints
    )
    return [
        Row(f"{name}[{k}]", *row) for k, row in enumerate(zip(terms, lower, upper, strict=True))
    ]


def table(data: Any, name: str) -> Table:
    if _is_sparse(data):
        if math.prod(data.shape) > MAX_CELLS:
            require_size(data.shape[-1], 0)
            raise InputError(f"{name} is past the limit of {MAX_CELLS:,} cells, zeros included")
        data = np.atleast_2d(data.toarray())
    return as_table(data, name)


def to_limit(value: Any, name: str, sign: str, floats: Floats) -> fmpq | None:
    """None if it is blank, or is the infinity of that sign."""
    is_open = is_blank(value) or (
        not isinstance(value, int | Rational | fmpq) and is_endless(value, sign)
    )
    return None if is_open else to_rational(value, name, floats)


def _is_sparse(data: Any) -> bool:
    return hasattr(data, "toarray")


def _is_empty(data: Any) -> bool:
    return (
        data is None
        or 0 in getattr(data, "shape", ())
        or (isinstance(data, list | tuple) and not data)
    )
