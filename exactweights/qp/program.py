"""The form in which the solver takes a program, and the three ways in which it can end."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpz

from exactweights.exact import linear
from exactweights.exact.matrix import (
    ZERO,
    Integers,
    Matrix,
    Vector,
    block,
    dot,
    over_one_denominator,
)
from exactweights.qp.bounds import Bounds
from exactweights.qp.systems import System, system_of


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise x'Hx/2 + c'x subject to Ex = targets and the bounds. Rows of E may be redundant."""

    hessian: Matrix
    equalities: Integers
    targets: Vector
    bounds: Bounds
    definite: bool = False  # it is known that no direction has Hd = 0 and Ed = 0
    linear: Vector = ()  # c; empty if it is zero

    def __len__(self) -> int:
        return len(self.hessian)

    @cached_property
    def system(self) -> System:
        return system_of(self.hessian, self.equalities)

    @cached_property
    def constants(self) -> tuple[Sequence[fmpz], fmpz]:
        """Any c and then -targets, in the units of the `system`, over one denominator."""
        slopes = (c * self.hessian.denominator for c in self.linear)
        top, bottom = over_one_denominator(
            [*slopes, *(-b * self.system.unit for b in self.targets)]
        )
        return top.entries(), bottom

    @property
    def penalty(self) -> int:
        """k, in the units of the Hessian's integers: a size that swamps none of its rows."""
        return min((x for x in self.hessian.ints.diagonal().tolist() if x), default=1)

    def augmented_hessian(
        self, variables: Sequence[int], held: Sequence[int] | None = None
    ) -> Integers:
        """A principal submatrix of S = H + kE'E, over the Hessian's denominator.

        E has all the rows, or just those that are `held`.
        """
        rows = Matrix(
            block(self.equalities, range(len(self.equalities)) if held is None else held, variables)
        )
        squares = rows.gram().ints if len(rows) > 2 or not len(rows) else rows.ints.T @ rows.ints
        return np.asarray(block(self.hessian.ints, variables) + squares * self.penalty)

    def twice_the_value(self, minimum: "Minimum") -> fmpq:
        """x'Hx + 2c'x, as y'Ex + z'x + c'x."""
        point = minimum.point
        pairs = zip(minimum.bound_numerators, point, strict=True)
        held = [(fmpq(z), x) for z, x in pairs if z and x]
        total = dot(*zip(*held, strict=True)) / minimum.bound_denominator if held else ZERO
        return (
            total
            + dot(minimum.multipliers, self.targets)
            + (dot(self.linear, point) if self.linear else 0)
        )

    def flat_directions(self, variables: Sequence[int], most: int | None = None) -> list[Vector]:
        """A basis of those among these variables, with no regard to bounds; or its first `most`."""
        basis = linear.null_space(self.augmented_hessian(variables), most)
        return [list(map(fmpq, v)) for v in basis.values()]


@dataclass(frozen=True)
class Minimum:
    """A minimiser x, with multipliers y and z such that Hx + c = E'y + z.

    z pushes inward: an entry is positive only at a lower bound, and negative only at an upper one.
    """

    point: Vector
    multipliers: Vector  # y
    bound_numerators: Sequence[Any]  # of z; their signs usually suffice
    bound_denominator: fmpz

    @cached_property
    def bound_multipliers(self) -> Vector:
        return [fmpq(top, self.bound_denominator) for top in self.bound_numerators]


@dataclass(frozen=True)
class Infeasible:
    """Farkas's vector: E'y + z = 0, though the targets and the bounds make y'Ex + z'x positive."""

    multipliers: Vector  # y
    bound_multipliers: Vector  # z


@dataclass(frozen=True)
class Unbounded:
    """A feasible point, and a ray d from it that meets no bound: Hd = 0, Ed = 0 and c'd < 0."""

    point: Vector
    ray: Vector
