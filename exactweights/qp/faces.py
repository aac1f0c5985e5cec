"""Minimise over a face: some variables are free and ignore their bounds, and the rest are held."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flint import fmpq, fmpz

from exactweights.exact.matrix import ONE, ZERO, Vector
from exactweights.progress import announce
from exactweights.qp.program import Minimum, Program
from exactweights.qp.systems import Factor


@dataclass(frozen=True, eq=False)
class Face:
    """The solution of the optimality conditions, as far as they are independent.

    What they leave open keeps the value that it has in `start` and `duals`. So a guess at the
    multipliers of redundant rows, which may be what gives z the right signs, is not lost.
    """

    program: Program
    free: Sequence[int]
    start: Vector
    duals: Vector
    factor: Factor

    @property
    def flat(self) -> list[int]:
        """Free variables that have to be held, if no flat direction is to be left."""
        return [i for i in self.factor.dependent if i < len(self.program)]

    @property
    def minimum(self) -> Minimum:
        return self._solved[0]

    @property
    def is_consistent(self) -> bool:
        """Whether it meets the equalities."""
        return self._solved[1]

    @cached_property
    def _solved(self) -> tuple[Minimum, bool]:
        program, size, dependent = self.program, len(self.program), self.factor.dependent
        scale = fmpq(-program.hessian.denominator, program.system.unit)
        values = [*self.start, *(y * scale for y in self.duals)]
        unknowns = {*self.free, *range(size, len(values))}.difference(dependent)
        for i in unknowns:
            values[i] = ZERO
        tops, bottom = _residual(program, values)
        for i, x in self.factor.solve(
            {i: -fmpq(tops[i], bottom) if tops[i] else ZERO for i in unknowns}
        ).items():
            values[i] = x
        # The equations that were solved leave nothing over.
        tops, bottom = (
            _residual(program, values)
            if len(unknowns) < len(values)
            else ([0] * len(values), bottom)
        )
        multipliers = [y / scale for y in values[size:]]
        found = Minimum(
            values[:size], multipliers, tops[:size], bottom * program.hessian.denominator
        )
        return found, not any(tops[size:])

    def descent(self) -> Vector | None:
        """A flat direction along which the objective falls, if a `flat` variable has one."""
        size, system = len(self.program), self.program.system
        for j in (j for j in self.flat if self.minimum.bound_numerators[j]):
            ray = [ZERO] * (size + len(self.duals))
            ray[j] = ONE if self.minimum.bound_numerators[j] < 0 else -ONE
            pull, _ = system.times(ray)
            for i, x in self.factor.solve({i: -fmpq(x) for i, x in enumerate(pull)}).items():
                ray[i] = x if i < size else ZERO
            if not any(system.times(ray)[0]):
                return ray[:size]
        return None


def faces(program: Program, point: Vector, free: Sequence[int], duals: Vector) -> Iterator[Face]:
    """One that is quick to find, and then one that is certain, as `System.factors` are."""
    announce("solving exactly for %d free variables", len(free))
    return (Face(program, free, point, duals, x) for x in program.system.factors(free))


def _residual(program: Program, values: Vector) -> tuple[Sequence[Any], fmpz]:
    """Hx + c - E'y and then Ex - targets, in the units of K: numerators, and their denominator."""
    system, size = program.system, len(program)
    tops, bottom = system.times(values) if any(values) else ([0] * len(values), fmpz(1))
    above, below = program.constants
    totals: list[Any] = [x * below for x in tops] if below != 1 else list(tops)
    for i, x in enumerate(above, 0 if program.linear else size):
        totals[i] += x * bottom
    return totals, bottom * below
