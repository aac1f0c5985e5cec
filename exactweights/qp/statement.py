"""A program as it is stated, with rows that have limits, and its reduction to the solver's form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, over_one_denominator
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.qp.program import Minimum, Program


class Row(NamedTuple):
    """lower <= terms'x <= upper, where None is no limit."""

    name: str
    terms: Mapping[int, fmpq]  # the coefficients that are not zero, by variable
    lower: fmpq | None
    upper: fmpq | None

    @staticmethod
    def of(name: str, coefficients: Vector, lower: fmpq | None, upper: fmpq | None) -> "Row":
        return Row(name, {j: x for j, x in enumerate(coefficients) if x}, lower, upper)

    @property
    def is_equality(self) -> bool:
        return self.lower is not None and self.lower == self.upper

    def admits(self, value: fmpq) -> bool:
        return (self.lower is None or self.lower <= value) and (
            self.upper is None or value <= self.upper
        )

    def at(self, point: Vector) -> fmpq:
        return sum((x * point[j] for j, x in self.terms.items()), ZERO)


@dataclass(frozen=True, eq=False)
class Statement:
    """Minimise scale * (x'Hx/2 + c'x) + constant, within the rows' limits and the bounds.

    A risk has the scale 2. Of several optima, the least norm is that of the `counted` variables.
    """

    names: Sequence[str]
    hessian: Matrix
    rows: Sequence[Row]
    bounds: Bounds
    linear: Vector = ()
    constant: fmpq = ZERO
    scale: int = 1
    definite: bool = False  # known of H
    uncounted: int = 0  # the last variables, such as an intercept
    is_negated: bool = False  # its author maximises the negative of this objective

    def __len__(self) -> int:
        return len(self.hessian)

    @property
    def counted(self) -> int:
        return len(self) - self.uncounted

    @cached_property
    def _whole(self) -> list[tuple[list[int], fmpq]]:
        """Each row's coefficients as integers, and the factor that makes them so."""
        cleared = (over_one_denominator(list(row.terms.values())) for row in self.rows)
        return [(list(map(int, top.entries())), fmpq(bottom)) for top, bottom in cleared]

    @cached_property
    def units(self) -> Vector:
        """By which each row is multiplied in the solver's form."""
        return [unit for _, unit in self._whole]

    @cached_property
    def slacks(self) -> dict[int, int]:
        """For each row that is no equality, the variable that stands for its value."""
        unequal = (k for k, row in enumerate(self.rows) if not row.is_equality)
        return {k: j for j, k in enumerate(unequal, len(self))}

    @cached_property
    def program(self) -> Program:
        size, slacks = len(self), self.slacks
        equalities = np.zeros((len(self.rows), size + len(slacks)), dtype=object)
        for k, (row, (ints, unit)) in enumerate(zip(self.rows, self._whole, strict=True)):
            equalities[k, list(row.terms)] = np.array(ints, dtype=object)
            if k in slacks:
                equalities[k, slacks[k]] = -int(unit.p)
        targets = [
            row.lower * unit if row.is_equality and row.lower else ZERO
            for row, unit in zip(self.rows, self.units, strict=True)
        ]
        linear = [*self.linear, *[ZERO] * len(slacks)] if any(self.linear) else ()
        hessian, bounds = self.hessian, self.bounds
        if slacks:
            hessian = hessian.padded(len(slacks))
            lower, upper = zip(*(self.rows[k][2:] for k in slacks), strict=True)
            bounds = Bounds(bounds.lower + lower, bounds.upper + upper)
        return Program(hessian, equalities, targets, bounds, self.definite, linear)

    def with_slacks(self, point: Vector) -> Vector:
        """Each is as near to its row's value as its limits allow."""
        clip = self.program.bounds.clip
        return [*point, *(clip(j, self.rows[k].at(point)) for k, j in self.slacks.items())]

    def without(self, variable: int) -> "Statement":
        """As if it were zero, whatever its bounds are."""
        kept = [j for j in range(len(self)) if j != variable]
        rows = [
            row._replace(
                terms={j - (j > variable): x for j, x in row.terms.items() if j != variable}
            )
            for row in self.rows
        ]
        return replace(
            self,
            names=[self.names[j] for j in kept],
            hessian=self.hessian.principal(kept),
            rows=rows,
            bounds=self.bounds.take(kept),
            linear=self.linear and [self.linear[j] for j in kept],
        )

    def uncrossed(self) -> "Statement":
        """An upper bound below its lower one becomes a row, so that each has a multiplier."""
        lower, upper, rows = self.bounds.lower, list(self.bounds.upper), list(self.rows)
        for j, (low, high) in enumerate(zip(lower, upper, strict=True)):
            if low is not None and high is not None and low > high:
                rows.append(Row(f"upper bound on {self.names[j]}", {j: ONE}, None, high))
                upper[j] = None
        return replace(self, rows=rows, bounds=Bounds(lower, tuple(upper)))

    def value(self, found: Minimum | Optimum) -> fmpq:
        twice = found.value if isinstance(found, Optimum) else self.program.twice_the_value(found)
        return twice * self.scale / 2 + self.constant

    def row_multipliers(self, multipliers: Vector) -> Vector:
        """From those of the solver's form. Each is the rise in the value per unit of a limit."""
        return [y * unit * self.scale for y, unit in zip(multipliers, self.units, strict=True)]
