"""The exact optimum of a case, and how far from it double precision may honestly end up.

docs/audit.md derives the tolerances. They are estimated in floats and then rounded, and from there
on are constants: every comparison with one is exact.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import fmpq

from exactweights.audit.case import Case
from exactweights.audit.terms import Terms
from exactweights.ensemble.moments import Moments
from exactweights.ensemble.problem import Problem
from exactweights.ensemble.solution import Solution
from exactweights.exact.doubles import Reals
from exactweights.exact.matrix import ONE, Vector, dot, from_double, to_double, to_flint
from exactweights.qp.optimum import Optimum

EPSILON = 2.0**-52
ROUNDINGS = 16  # for each member, that a stable solver may add to M
PRACTICAL = 1e-6  # a relative error in the risk or the constraints that makes an answer wrong
ONE_DIGIT = 0.1  # no conditioning excuses a larger relative error in the weights
FARTHEST = 2.0**20  # times the least norm: a longer optimum earns no more tolerance


@dataclass(frozen=True)
class Tolerances:
    distance: float  # from the nearest optimum, in the Euclidean norm
    infeasibility: float
    excess: fmpq  # of the risk over the least


@dataclass(frozen=True, eq=False)
class Truth:
    case: Case
    terms: Terms
    problem: Problem
    solution: Solution

    @staticmethod
    def of(case: Case, terms: Terms) -> "Truth":
        problem = case.problem()
        return Truth(case, terms, problem, problem.solve(**terms.bounds(case.size).keywords))

    @property
    def moments(self) -> Moments:
        return self.problem.moments

    @property
    def optimum(self) -> Optimum:
        return self.solution.optimum

    @cached_property
    def length(self) -> float:
        return norm(self.optimum.point)

    @property
    def promised(self) -> float:
        """The distance that rtol allows, whatever it does to the risk."""
        return self.terms.rtol * self.length

    def tolerances(self, length: float, condition: float = 1.0) -> Tolerances:
        """For an answer near an optimum of this length. Of several, a long one rounds coarsely."""
        length = min(length, self.length * FARTHEST)
        practical = max(PRACTICAL, self.terms.rtol)
        # A risk of zero has no relative error, so the best member that has a risk sets the scale.
        risks = filter(None, self.moments.matrix.diagonal())
        scale = self.optimum.value or min(risks, default=ONE)
        unresolved = from_double(_short(4 * self._backward * self._norm)) * from_double(length) ** 2
        excused = self._backward * max(self.condition, condition) * length
        return Tolerances(
            _short(min(excused, ONE_DIGIT * self.length)),
            _short(practical + self._backward * length),
            from_double(practical) * scale + unresolved * self._unit,
        )

    def condition_along(self, error: Vector, infeasibility: fmpq) -> float:
        """Where bounds block a flat direction, a feasible error may have less curvature than any
        that the face shows. This is the condition number in that error's own direction."""
        blocked = self.solution.bounds and not self.moments.definite
        if not blocked or infeasibility > from_double(self._backward * self.length):
            return 1.0
        linear_part = dot([abs(x) for x in self.optimum.bound_multipliers], [abs(x) for x in error])
        rise = self.moments.matrix.quadratic(error) + linear_part
        return self._norm * to_double(dot(error, error) * self._unit / rise) if rise else 1.0

    @cached_property
    def condition(self) -> float:
        """The norm of M over its least positive curvature along the optimal face."""
        bounds, condition, face = self.solution.bounds, 1.0, list[int]()
        multipliers = [abs(to_double(x / self._unit)) for x in self.optimum.bound_multipliers]
        while True:
            # Rounding can lift a member off a bound whose multiplier is no larger than this.
            weak = 2 * self._backward * self._norm * self.length * (1 + math.sqrt(condition))
            wider = [i for i, z in enumerate(multipliers) if z <= weak and not bounds.is_fixed(i)]
            if len(wider) <= len(face):
                return _short(condition)
            face = wider
            condition = max(condition, self._condition_of(face))

    @property
    def judgeable(self) -> bool:
        """Whether double precision determines any digit of the weights."""
        return self._backward * self.condition < ONE_DIGIT

    @cached_property
    def flat(self) -> list[list[float]]:
        """Orthonormal rows that span the directions in which other optima may lie."""
        if self.optimum.other is None:
            return []
        loose = self.optimum.loose
        basis = self.optimum.program.flat_directions(loose)
        rows = np.zeros((len(basis), self.case.size))
        peaks = [max(map(abs, vector)) for vector in basis]
        spanning = np.array(
            [[to_double(x / peak) for x in v] for v, peak in zip(basis, peaks, strict=True)]
        )
        rows[:, loose] = np.linalg.qr(spanning.T)[0].T
        return list(rows.tolist())

    def _condition_of(self, face: list[int]) -> float:
        size = rank = len(face)
        if not self.moments.definite:
            rank = to_flint(self.optimum.program.augmented_hessian(face)).rank()
        if rank < 2:
            return 1.0
        centring = np.identity(size) - 1 / size
        values = np.linalg.eigvalsh(centring @ self._scaled[np.ix_(face, face)] @ centring)
        # The zeros come first: one for the sum, and one for each flat direction.
        return self._norm / max(float(values[size - rank + 1]), self._norm * EPSILON)

    @property
    def _backward(self) -> float:
        return ROUNDINGS * self.case.size * EPSILON

    @cached_property
    def _exponent(self) -> int:
        return math.frexp(self.case.matrix.max())[1]

    @property
    def _unit(self) -> fmpq:
        return fmpq(2) ** self._exponent

    @cached_property
    def _scaled(self) -> Reals:
        return np.asarray(np.ldexp(self.case.matrix, -self._exponent))

    @cached_property
    def _norm(self) -> float:
        """Of M, in units of `_unit`."""
        return float(np.linalg.eigvalsh(self._scaled)[-1])


def norm(vector: Vector) -> float:
    return min(math.hypot(*map(to_double, vector)), 1e308)


def _short(value: float) -> float:
    """Two digits, so that the last bits of one machine's LAPACK do not show."""
    return float(f"{value:.2g}")
