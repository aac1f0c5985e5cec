"""Matrices that are written out, over any entries that add and multiply: numbers, or blocks."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add, mul
from typing import Any

from exactweights.notation.scalars import require

Value = Any  # an entry, or an Array of more than one


@dataclass(frozen=True)
class Array:
    rows: list[list[Any]]
    is_tuple: bool = False

    @staticmethod
    def of(value: Value) -> "Array":
        return value if isinstance(value, Array) else Array([[value]])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0])

    @property
    def value(self) -> Value:
        """One entry is that entry."""
        return self.rows[0][0] if self.shape == (1, 1) else self

    def entries(self) -> list[Any]:
        return [x for row in self.rows for x in row]

    def map(self, change: Callable[[Any], Any]) -> "Array":
        return Array([list(map(change, row)) for row in self.rows], self.is_tuple)


def transposed(value: Value) -> Value:
    if not isinstance(value, Array):
        return getattr(value, "T", value)
    return Array([list(map(transposed, column)) for column in zip(*value.rows, strict=True)])


def plus(a: Value, b: Value) -> Value:
    if not isinstance(a, Array) and not isinstance(b, Array):
        return a + b
    a, b = Array.of(a), Array.of(b)
    require(a.shape == b.shape, "it adds things of different shapes")
    return Array([list(map(add, *rows)) for rows in zip(a.rows, b.rows, strict=True)], a.is_tuple)


def negated(value: Value) -> Value:
    return value.map(negated) if isinstance(value, Array) else -value


def times(a: Value, b: Value, sign: str = "") -> Value:
    if not isinstance(a, Array):
        return b.map(lambda x: a * x) if isinstance(b, Array) else a * b
    if not isinstance(b, Array):
        return a.map(lambda x: x * b)
    if sign == "." and a.shape == b.shape and 1 in a.shape:
        return dot(a.entries(), b.entries())
    if sign == "x" and a.shape == b.shape and len(a.entries()) == 3:
        u, v = a.entries() * 2, b.entries() * 2
        cross = Array([[u[i] * v[i + 1] - u[i + 1] * v[i] for i in (1, 2, 3)]], a.is_tuple)
        return cross if a.shape[0] == 1 else transposed(cross)
    fits = a.shape[1] == b.shape[0] and sign != "*" and not (a.is_tuple and b.is_tuple)
    require(fits, "it multiplies matrices or tuples in a way that is not understood")
    columns = list(zip(*b.rows, strict=True))
    return Array([[dot(row, column) for column in columns] for row in a.rows]).value


def dot(a: Any, b: Any) -> Any:
    return reduce(add, map(mul, a, b))


def diagonal(value: Value) -> list[Any]:
    square = Array.of(value)
    require(len(set(square.shape)) == 1, "a matrix is not square")
    return [row[i] for i, row in enumerate(square.rows)]


def determinant_and_adjugate(A: Array) -> tuple[Any, Array]:
    """For entries that commute, by Faddeev and LeVerrier: no pivot has to be chosen."""
    n, zero = len(diagonal(A)), A.rows[0][0] * 0
    B = product = A.map(lambda _: zero)
    c = zero + 1
    for k in range(1, n + 1):
        B = Array(
            [[x + c * int(i == j) for j, x in enumerate(r)] for i, r in enumerate(product.rows)]
        )
        product = Array.of(times(A, B))
        c = -reduce(add, diagonal(product)) / k
    return (c, negated(B)) if n % 2 == 0 else (-c, B)
