"""Minimise x'Hx exactly, for positive semidefinite H, under bounds and any number of equalities.

This is the primal active-set method. Some variables are free and the others are held. Each step
minimises over the free ones, holds one that meets a bound on the way, and otherwise frees one
whose multiplier has the wrong sign. A good float guess leaves just one step to take.

Why the step is well defined. The free variables start with no flat direction: no d with Hd = 0
and Ed = 0. Freeing j cannot add one, for then 0 = d'Hx = d[j] * multiplier[j], and d[j] = 0.

Why it ends. A step of positive length lowers x'Hx, which takes finitely many values at the minima
of faces. While steps have length zero, the least index is freed and the least index is held, and
Bland's argument rules out a cycle.
"""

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
    times,
    to_flint,
    unreduced_times,
)
from exactweights.progress import announce
from exactweights.qp.bounds import Bounds
from exactweights.qp.guess import guess

GUESS_FROM = 8  # with fewer variables, exact steps cost less than the guess


@dataclass(frozen=True, eq=False)
class Program:
    """Minimise x'Hx subject to Ex = targets and the bounds. Rows of E may be redundant."""

    hessian: Matrix
    equalities: Integers
    targets: Vector
    bounds: Bounds
    definite: bool = False  # known of H, on the variables that the bounds let move

    @property
    def penalty(self) -> int:
        """c, in the units of the Hessian's integers: a size that swamps none of its rows."""
        return min((x for x in self.hessian.ints.diagonal().tolist() if x), default=1)

    def augmented_hessian(self, variables: Sequence[int]) -> Integers:
        """A principal submatrix of S = H + cE'E, over the Hessian's denominator."""
        rows = self.equalities.take(variables, axis=1)
        return np.asarray(block(self.hessian.ints, variables) + (rows.T * self.penalty) @ rows)

    def flat_directions(self, variables: Sequence[int], most: int | None = None) -> list[Vector]:
        """A basis of those among these variables, with no regard to bounds; or its first `most`."""
        basis = linear.null_space(self.augmented_hessian(variables), most)
        return [list(map(fmpq, v)) for v in basis.values()]


@dataclass(frozen=True)
class Minimum:
    """A minimiser x, with multipliers y and z such that Hx = E'y + z.

    They are those of x'Hx/2. An entry of z is positive only at a lower bound, and negative only at
    an upper bound.
    """

    point: Vector
    multipliers: Vector  # y
    bound_numerators: Sequence[Any]  # of z; their signs usually suffice
    bound_denominator: fmpz

    @cached_property
    def bound_multipliers(self) -> Vector:
        return [fmpq(top, self.bound_denominator) for top in self.bound_numerators]


def minimise(program: Program, start: Vector) -> Minimum:
    """One minimiser, given any feasible point to start from."""
    bounds, size = program.bounds, len(start)
    if not bounds:
        opening = _open(program, [ZERO] * size, list(range(size)))
    elif size >= GUESS_FROM:
        proposal = guess(program.hessian, program.equalities, bounds, start)
        opening = proposal and _open(program, *proposal)
    else:
        opening = None
    if opening:
        free, face = opening
        point = face.point
    else:
        point = start
        free = _without_flats(program, [i for i in range(size) if not bounds.inward(i, start[i])])
        face = _reachable_face(program, point, free)

    stalled = False
    while True:
        if _outside(bounds, face.point, free):
            direction = [b - a for a, b in zip(point, face.point, strict=True)]
            hit = bounds.first_hit(point, direction)
            assert hit is not None
            length, held = hit
            point = [a + length * d for a, d in zip(point, direction, strict=True)]
            free.remove(held)
            stalled = length == 0
        else:
            stalled = stalled and point == face.point
            point, z = face.point, face.bound_numerators
            sides = zip(z, point, bounds.lower, bounds.upper, strict=True)
            wrong_signs = [
                i
                for i, (multiplier, x, low, high) in enumerate(sides)
                if multiplier and x != (low if multiplier > 0 else high)
            ]
            if not wrong_signs:
                return face
            free.append(wrong_signs[0] if stalled else max(wrong_signs, key=lambda i: abs(z[i])))
            stalled = True
        face = _reachable_face(program, point, free)


def _open(program: Program, point: list[fmpq], free: list[int]) -> tuple[list[int], Minimum] | None:
    """A face near the proposed one whose minimum is feasible. None if the proposal is hopeless."""
    free = _without_flats(program, free)
    while face := _face(program, point, free):
        outside = _outside(program.bounds, face.point, free)
        if not outside:
            return free, face
        for i in outside:
            point[i] = program.bounds.clip(i, face.point[i])
            free.remove(i)
    return None


def _outside(bounds: Bounds, point: Vector, free: list[int]) -> list[int]:
    return [i for i in free if bounds.clip(i, point[i]) != point[i]]


def _without_flats(program: Program, free: list[int]) -> list[int]:
    if program.definite or not free:
        return free
    stacked = np.vstack([block(program.hessian.ints, free), program.equalities[:, free]])
    return [free[k] for k in linear.independent_columns(to_flint(stacked))]


def _reachable_face(program: Program, point: Vector, free: list[int]) -> Minimum:
    face = _face(program, point, free)
    assert face is not None, "a face through a feasible point has a minimum"
    return face


def _face(program: Program, point: Vector, free: list[int]) -> Minimum | None:
    """The minimum over the free variables, ignoring their bounds; the rest stay as in `point`."""
    hessian, count = program.hessian, len(free)
    announce("solving exactly for %d free weights", count)
    # Where denominators are unrelated, rows shrink again only if E is scaled as H is.
    long = min(hessian.denominator, hessian.ints[0, 0]).bit_length() > linear.LONG_BITS
    unit = hessian.denominator if long else 1
    equalities = program.equalities * unit if long else program.equalities
    system = np.zeros((count + len(equalities),) * 2, dtype=object)
    system[:count, :count] = block(hessian.ints, free)
    system[count:, :count] = equalities[:, free]
    system[:count, count:] = system[count:, :count].T

    x = list(point)
    for i in free:
        x[i] = ZERO
    taken = (
        times(np.vstack([hessian.ints[free], equalities]), x) if any(x) else [ZERO] * len(system)
    )
    wanted = [*[ZERO] * count, *(target * unit for target in program.targets)]
    right = [a - b for a, b in zip(wanted, taken, strict=True)]
    solution = linear.solve(system, right)
    if solution is None:
        return None
    for i, value in zip(free, solution, strict=False):
        x[i] = value
    duals = solution[count:]

    tops: Sequence[Any] = [0] * len(x)
    bottom = fmpz(1)
    if count < len(x):  # those of the free variables come out as zero
        used = [i for i, value in enumerate(x) if value]
        rows = np.vstack([hessian.ints[used], equalities]).T
        tops, bottom = unreduced_times(rows, [*(x[i] for i in used), *duals])
    multipliers = [-y * unit / hessian.denominator for y in duals]
    return Minimum(x, multipliers, tops, bottom * hessian.denominator)
