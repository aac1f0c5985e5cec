"""Follow the optimum as its mean rises from the least risk.

Along the way Mw = E'a + b * means + z, for the multipliers a of the rows, b of the mean and z of
the bounds. The next direction is itself a minimum, which the core solver finds: the least curvature
per unit of mean, among the variables whose z is zero. So ties, singular matrices and several
members that enter at once need no cases of their own. A stretch ends where a variable meets a
bound, or an entry of z falls to zero. Where no such direction raises the mean, the weights rest
while b rises.

Why it ends. Each pass raises b or the mean. As functions of them, Mw and the mean of the
optimum are linear on each of finitely many pieces. Within a piece a bound is left only when no
direction inside the present face will do, so the path is then at the far end of that face, and
never comes back to it. Each other pass adds a bound, or frees a variable whose z was not zero.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exactweights.exact.matrix import ZERO, Integers, Matrix, Vector, moved, times
from exactweights.progress import announce
from exactweights.qp.active_set import solve, solve_from_inside
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum
from exactweights.qp.program import Minimum, Program


@dataclass(frozen=True)
class Stretch:
    """In the variables of the program: the weights, and then any slacks."""

    start: Vector
    direction: Vector  # per unit of mean
    gradient_rate: Vector  # M times the direction
    length: fmpq | None  # in mean; None if it never ends


def stretches(least: Optimum, means: Vector) -> Iterator[Stretch]:
    """From an optimum that has no target, up to the highest mean."""
    program, bounds = least.program, least.program.bounds
    whole = Matrix.column([*means, *[ZERO] * (len(program) - len(means))])
    # A direction keeps the rows as they are, and raises the mean by one.
    rows = np.vstack([program.equalities, whole.ints.T])
    rates = _Rates(program, rows, [*[ZERO] * len(program.targets), fmpq(whole.denominator)])
    point, z = least.point, least.bound_multipliers
    while True:
        loose = bounds.loose(z)
        announce("following the frontier with %d members", len(loose))
        if not (onward := rates.flattest(point, loose)):
            if not (rested := rates.cheapest(point, z)):
                return
            z = rested.bound_multipliers
            continue
        direction, multipliers = onward
        gradient_rate = program.hessian @ direction
        changes = [a - b for a, b in zip(gradient_rate, times(rows.T, multipliers), strict=True)]
        pairs = enumerate(zip(z, changes, strict=True))
        ends = [
            -x / change for i, (x, change) in pairs if x * change < 0 and not bounds.is_fixed(i)
        ]
        if hit := bounds.first_hit(point, direction):
            ends.append(hit[0])
        yield Stretch(point, direction, gradient_rate, length := min(ends, default=None))
        if length is None:
            return
        point, z = moved(point, direction, length), moved(z, changes, length)


@dataclass(frozen=True, eq=False)
class _Rates:
    program: Program
    rows: Integers
    targets: Vector

    def flattest(self, point: Vector, loose: Sequence[int]) -> tuple[Vector, Vector] | None:
        """The rates at which the variables change, and those of a and b."""
        zeros, definite = [ZERO] * len(loose), self.program.definite
        cone = self.program.bounds.take(loose).cone([point[i] for i in loose], zeros)
        part, rows = self.program.hessian.principal(loose), self.rows.take(loose, axis=1)
        found = (
            solve_from_inside(Program(part, rows, self.targets, cone, definite)) if loose else None
        )
        if not isinstance(found, Minimum):
            return None
        moves = found.point
        if cone and not definite:
            # Of equal directions, take one that leaves no bound.
            held = tuple(b if a is None else a for a, b in zip(cone.lower, cone.upper, strict=True))
            inside = solve(Program(part, rows, self.targets, Bounds(held, held)))
            if isinstance(inside, Minimum) and part.quadratic(inside.point) == part.quadratic(
                moves
            ):
                moves = inside.point
        spread = dict(zip(loose, moves, strict=True))
        return [spread.get(i, ZERO) for i in range(len(point))], found.multipliers

    def cheapest(self, point: Vector, z: Vector) -> Minimum | None:
        """The direction of least slope. Its multipliers are those of the point at its highest b."""
        zeros = [ZERO] * len(point)
        cone, flat = (
            self.program.bounds.cone(point, zeros),
            np.zeros((len(point),) * 2, dtype=object),
        )
        found = solve(Program(Matrix(flat), self.rows, self.targets, cone, linear=z), zeros)
        return found if isinstance(found, Minimum) else None
