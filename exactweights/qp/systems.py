"""The optimality conditions of a program, as one symmetric matrix of integers: K = [H uE'; uE 0].

Its first indices are the variables, and the others the rows of E. It is held densely or sparsely.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from flint import fmpq, fmpz

from exactweights.exact import linear, sparse
from exactweights.exact.matrix import (
    Integers,
    Matrix,
    Vector,
    block,
    over_one_denominator,
    unreduced_times,
)

SPARSE_FROM = 24  # variables and rows
MOST_FILLED = 0.25  # the share of the entries that are not zero, in a sparse matrix


class Factor(Protocol):
    """Of a principal submatrix. Without the `dependent` indices it is regular."""

    @property
    def dependent(self) -> Sequence[int]: ...

    def solve(self, right: Mapping[int, fmpq]) -> Mapping[int, fmpq]: ...


class System(Protocol):
    @property
    def unit(self) -> int: ...

    def factors(self, free: Sequence[int]) -> Iterator[Factor]:
        """On these variables and all rows. The first may take an index for dependent in error."""

    def times(self, vector: Vector) -> tuple[Sequence[Any], fmpz]:
        """The product's numerators, and their one denominator."""


def system_of(hessian: Matrix, equalities: Integers) -> System:
    size = len(hessian) + len(equalities)
    if size >= SPARSE_FROM:
        sample = slice(None, None, len(hessian) // 8 + 1)
        filled = np.count_nonzero(hessian.ints[sample]) + 2 * np.count_nonzero(
            equalities[:, sample]
        )
        if filled * sample.step < MOST_FILLED * size**2:
            return Sparse(hessian.ints, equalities)
    return Dense(hessian, equalities)


@dataclass(frozen=True, eq=False)
class Dense:
    hessian: Matrix
    equalities: Integers

    @cached_property
    def unit(self) -> int:
        """Where denominators are unrelated, rows shrink again only if E is scaled as H is."""
        hessian = self.hessian
        is_long = min(hessian.denominator, hessian.ints[0, 0]).bit_length() > linear.LONG_BITS
        return hessian.denominator if is_long else 1

    @cached_property
    def _border(self) -> Integers:
        return self.equalities if self.unit == 1 else self.equalities * self.unit

    def factors(self, free: Sequence[int]) -> Iterator[Factor]:
        count, size = len(free), len(self.hessian)
        part = np.zeros((count + len(self._border),) * 2, dtype=object)
        part[:count, :count] = block(self.hessian.ints, free)
        part[count:, :count] = self._border.take(free, axis=1)
        part[:count, count:] = part[count:, :count].T
        return linear.factors(part, [*free, *range(size, size + len(self._border))])

    def times(self, vector: Vector) -> tuple[Sequence[Any], fmpz]:
        size, border = len(self.hessian), self._border
        used = [i for i, x in enumerate(vector[:size]) if x]
        rows = np.zeros((len(used) + len(border), size + len(border)), dtype=object)
        rows[: len(used), :size] = self.hessian.ints[used]
        rows[: len(used), size:] = border.take(used, axis=1).T
        rows[len(used) :, :size] = border
        return unreduced_times(rows.T, [*(vector[i] for i in used), *vector[size:]])


class Sparse:
    unit = 1

    def __init__(self, hessian: Integers, equalities: Integers) -> None:
        size = len(hessian)
        self.rows: list[sparse.Row] = [{} for _ in range(size + len(equalities))]
        for part, first in ((hessian, 0), (equalities, size)):
            places = part.astype(bool).nonzero()
            for i, j, x in zip(*(k.tolist() for k in places), part[places], strict=True):
                self.rows[first + i][j] = self.rows[j][first + i] = fmpq(x)
        self.size = size

    def factors(self, free: Sequence[int]) -> Iterator[Factor]:
        return sparse.Elimination(self.rows, [*free, *range(self.size, len(self.rows))]).factors()

    def times(self, vector: Vector) -> tuple[Sequence[Any], fmpz]:
        top, bottom = over_one_denominator(vector)
        totals = [fmpz(0)] * len(vector)
        for row, x in zip(self.rows, top.entries(), strict=True):
            for i, entry in row.items() if x else ():
                totals[i] += entry.p * x
        return totals, bottom
