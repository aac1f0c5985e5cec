"""Rational matrices as integers over one denominator, and vectors as lists of FLINT rationals."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat
from numpy.typing import NDArray

# Python integers in an object array: NumPy slices and broadcasts them, FLINT multiplies them.
Integers = NDArray[Any]
Vector = Sequence[fmpq]

ZERO, ONE = fmpq(0), fmpq(1)
SHORT_BITS = 1500  # Python multiplies such numbers in less time than FLINT takes to receive them
GRID = 50  # floats see a matrix as whole multiples of 2**-GRID, with a diagonal of at most 1


def from_double(value: float) -> fmpq:
    """The double's own binary value."""
    return fmpq(*value.as_integer_ratio())


def to_double(value: fmpq) -> float:
    """The nearest finite double."""
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        return sys.float_info.max * (1 if value > 0 else -1)


def to_flint(ints: Integers) -> fmpz_mat:
    def convert(part: Integers) -> fmpz_mat:
        return fmpz_mat(part.shape[0], part.shape[1], part.ravel().tolist())

    # FLINT takes two one-word integers faster than one of two words, as doubles give.
    if ints.size > 400 and 64 < ints[0, 0].bit_length() <= 120:
        return convert(ints >> 62) * (1 << 62) + convert(ints & ((1 << 62) - 1))
    return convert(ints)


def from_flint(matrix: fmpz_mat) -> Integers:
    entries = np.array(list(map(int, matrix.entries())), dtype=object)
    return entries.reshape(matrix.nrows(), matrix.ncols())


def identity(size: int) -> Integers:
    return np.identity(size, dtype=object)


def block(ints: Integers, rows: Sequence[int], columns: Sequence[int] | None = None) -> Integers:
    """The given rows and columns. Without `columns`, a principal submatrix."""
    return ints.take(rows, axis=0).take(rows if columns is None else columns, axis=1)


def over_one_denominator(vector: Vector) -> tuple[fmpz_mat, fmpz]:
    return fmpq_mat(len(vector), 1, vector).numer_denom()


def times(ints: Integers, vector: Vector, divisor: int = 1) -> list[fmpq]:
    """The product of an integer matrix and a vector, over the divisor."""
    tops, bottom = unreduced_times(ints, vector)
    bottom *= divisor
    return [fmpq(x, bottom) for x in tops]


def unreduced_times(ints: Integers, vector: Vector) -> tuple[Sequence[int | fmpz], fmpz]:
    """The product's numerators and their one denominator, at no cost for the vector's zeros."""
    used = [j for j, x in enumerate(vector) if x]
    if not used or not len(ints):
        return [0] * len(ints), fmpz(1)
    top, bottom = over_one_denominator([vector[j] for j in used])
    if bottom.bit_length() < SHORT_BITS:
        return (ints.take(used, axis=1) @ from_flint(top)[:, 0]).tolist(), bottom
    return (to_flint(ints.take(used, axis=1)) * top).entries(), bottom


def dot(left: Vector, right: Vector) -> fmpq:
    return (fmpq_mat(1, len(left), left) * fmpq_mat(len(right), 1, right))[0, 0]


def moved(point: Vector, direction: Vector, length: fmpq) -> Vector:
    return [x + length * d if d else x for x, d in zip(point, direction, strict=True)]


def normalised(shares: Vector) -> Vector:
    """The vector scaled to sum to one."""
    total = sum(shares, ZERO)
    return [x / total for x in shares]


def primitive(ints: Sequence[int]) -> list[int]:
    """The smallest integer vector of the same direction."""
    common = math.gcd(*ints) or 1
    return [x // common for x in ints]


def halved_exponents(diagonal: Sequence[int]) -> NDArray[np.int64]:
    """Exponents e that put each positive diagonal entry over 4**e between 1/4 and 1."""
    return np.array([(x.bit_length() + 1) // 2 for x in diagonal], dtype=np.int64)


def fixed_point(ints: Integers, exponents: NDArray[np.int64]) -> NDArray[np.float64]:
    """floor(2**GRID * A[i, j] / 2**(e[i] + e[j])), which floats hold at any scale of A."""
    shifts = np.add.outer(exponents, exponents) - GRID
    scaled = ints >> shifts if shifts.min() >= 0 else (ints << GRID) >> (shifts + GRID)
    try:
        return np.asarray(scaled, dtype=float)
    except OverflowError:  # only far from semidefinite, where any huge entry serves
        return np.asarray(scaled.clip(-(4**GRID), 4**GRID), dtype=float)


@dataclass(frozen=True, eq=False)
class Matrix:
    """The matrix `ints / denominator`, not always in lowest terms."""

    ints: Integers
    denominator: int = 1

    @staticmethod
    def column(vector: Vector) -> "Matrix":
        top, bottom = over_one_denominator(vector)
        return Matrix(from_flint(top), int(bottom))

    @staticmethod
    def of(rows: Sequence[Vector]) -> "Matrix":
        flat = Matrix.column([x for row in rows for x in row])
        return Matrix(flat.ints.reshape(len(rows), -1), flat.denominator)

    @staticmethod
    def diagonal_of(vector: Vector) -> "Matrix":
        column = Matrix.column(vector)
        return Matrix(np.diag(column.ints[:, 0]), column.denominator)

    def __len__(self) -> int:
        return len(self.ints)

    def __getitem__(self, index: tuple[int, int]) -> fmpq:
        return fmpq(self.ints[index], self.denominator)

    def __add__(self, other: "Matrix") -> "Matrix":
        """The sum, broadcast as in NumPy."""
        common = math.lcm(self.denominator, other.denominator)
        left, right = common // self.denominator, common // other.denominator
        return Matrix(self.ints * left + other.ints * right, common)

    def __sub__(self, other: "Matrix") -> "Matrix":
        return self + Matrix(-other.ints, other.denominator)

    def __mul__(self, other: "Matrix") -> "Matrix":
        """The entrywise product, broadcast as in NumPy."""
        return Matrix(self.ints * other.ints, self.denominator * other.denominator)

    def __matmul__(self, vector: Vector) -> list[fmpq]:
        return times(self.ints, vector, self.denominator)

    @cached_property
    def in_floats(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Exponents that balance a symmetric matrix, and its `fixed_point` with them.

        The proof, the guess and the test for noise all start from this.
        """
        diagonal = self.ints.diagonal().tolist()
        least = min(filter(None, diagonal), default=1)
        exponents = halved_exponents([x or least for x in diagonal])
        return exponents, fixed_point(self.ints, exponents)

    @property
    def T(self) -> "Matrix":
        return Matrix(self.ints.T, self.denominator)

    def reduced(self) -> "Matrix":
        common = math.gcd(self.denominator, *self.ints.flat)
        return Matrix(self.ints // common, self.denominator // common) if common > 1 else self

    def entries(self) -> list[fmpq]:
        return [fmpq(x, self.denominator) for x in self.ints.ravel().tolist()]

    def doubles(self) -> NDArray[np.float64]:
        """The nearest finite double to each entry."""
        return np.array(list(map(to_double, self.entries()))).reshape(self.ints.shape)

    def rows(self) -> list[list[fmpq]]:
        return [[fmpq(x, self.denominator) for x in row] for row in self.ints.tolist()]

    def diagonal(self) -> list[fmpq]:
        return [fmpq(x, self.denominator) for x in self.ints.diagonal().tolist()]

    def principal(self, members: Sequence[int]) -> "Matrix":
        return Matrix(block(self.ints, members), self.denominator)

    def padded(self, count: int) -> "Matrix":
        """With so many more rows and columns of zeros."""
        ints = np.zeros((len(self) + count,) * 2, dtype=object)
        ints[: len(self), : len(self)] = self.ints
        return Matrix(ints, self.denominator)

    def shifted(self, amount: fmpq) -> "Matrix":
        """This matrix plus `amount` times the identity."""
        return self + Matrix.diagonal_of([amount] * len(self)) if amount else self

    def gram(self) -> "Matrix":
        """A'A."""
        a = to_flint(self.ints)
        return Matrix(from_flint(a.transpose() * a), self.denominator**2)

    def quadratic(self, vector: Vector) -> fmpq:
        """v'Av."""
        used = [j for j, x in enumerate(vector) if x]
        top, bottom = over_one_denominator([vector[j] for j in used])
        value = top.transpose() * (to_flint(block(self.ints, used)) * top)
        return fmpq(value[0, 0], bottom * bottom * self.denominator)
