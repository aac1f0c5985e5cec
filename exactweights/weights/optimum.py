"""From one minimiser to the whole story: whether it is unique, and which has the least norm.

Two minimisers differ by a flat direction d, one with Hd = 0 and Ed = 0. For any penalty c > 0
these are the null vectors of the stiffness S = H + cE'E.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import fmpq

from exactweights.exact.linear import null_space
from exactweights.exact.matrix import (
    ONE,
    ZERO,
    Integers,
    Matrix,
    Vector,
    block,
    dot,
    identity,
    times,
)
from exactweights.progress import announce
from exactweights.weights.active_set import Minimum, Program, minimise
from exactweights.weights.bounds import Bounds


@dataclass(frozen=True, eq=False)
class Optimum:
    """The minimiser of least norm, with Hx = E' prices + pressures as in `Minimum`.

    `loose` are the variables that neither a pressure nor equal bounds pin down. On those, the
    `separator` y says why there is no other minimiser, or why this one has the least norm:
    - unique: Sy is zero between the bounds and points strictly inward at them;
    - not unique: x - Sy is zero between the bounds and never points outward.
    """

    program: Program
    point: Vector
    first: Minimum  # any minimiser has the same multipliers
    loose: Sequence[int]
    separator: Vector
    other: Vector | None  # another minimiser, if there is one

    @property
    def prices(self) -> Vector:
        return self.first.prices

    @property
    def pressures(self) -> Vector:
        return self.first.pressures

    @cached_property
    def value(self) -> fmpq:
        held = [(fmpq(f), x) for f, x in zip(self.first.forces, self.point, strict=True) if f and x]
        work = dot(*zip(*held, strict=True)) / self.first.unit if held else ZERO
        return dot(self.prices, self.program.targets) + work


def penalty(program: Program) -> int:
    """c, in the units of the Hessian's integers: a size that swamps none of its rows."""
    return min((x for x in program.hessian.ints.diagonal().tolist() if x), default=1)


def stiffness(program: Program, members: Sequence[int]) -> Integers:
    """A principal submatrix of S, over the Hessian's denominator."""
    rows = program.equalities.take(members, axis=1)
    return np.asarray(block(program.hessian.ints, members) + (rows.T * penalty(program)) @ rows)


def flat_directions(
    program: Program, members: Sequence[int], most: int | None = None
) -> list[Vector]:
    """A basis of those among these members, with no regard to bounds; or its first `most`."""
    return [list(map(fmpq, v)) for v in null_space(stiffness(program, members), most).values()]


def sum_to_one(matrix: Matrix, bounds: Bounds, definite: bool) -> Optimum:
    """Minimise w'Mw over weights that sum to one, within bounds that allow it."""
    ones = np.ones((1, len(matrix)), dtype=object)
    return optimise(Program(matrix, ones, [ONE], bounds, definite), summing_to_one(matrix, bounds))


def summing_to_one(matrix: Matrix, bounds: Bounds) -> Vector:
    """Feasible weights to start from."""
    size = len(matrix)
    sides, diagonal = zip(bounds.lower, bounds.upper, strict=True), matrix.ints.diagonal().tolist()
    start = [bounds.clip(i, ZERO) if low or high else ZERO for i, (low, high) in enumerate(sides)]
    missing = ONE - sum(filter(None, start), ZERO)
    for i in sorted(range(size), key=diagonal.__getitem__):  # the best members first
        if not missing:
            break
        filled = bounds.clip(i, start[i] + missing)
        start[i], missing = filled, missing - (filled - start[i])
    return start


def optimise(program: Program, start: Vector) -> Optimum:
    """The optimum of a program, given any feasible point."""
    first, size = minimise(program, start), len(start)
    loose = program.bounds.loose(first.forces)
    point, separator, other = list(first.point), [ZERO] * size, None
    if not program.definite and loose:
        announce("deciding uniqueness among %d weights", len(loose))
        stiff, bounds = stiffness(program, loose), program.bounds.take(loose)
        x = [point[i] for i in loose]
        direction, prices = _flat_direction(stiff, bounds, x)
        if direction:
            nearest = _least_norm(stiff, bounds, x)
            # The first minimiser depends on the guess. Start again, so that no result does.
            if nearest.point != x:
                x, direction = list(nearest.point), _flat_direction(stiff, bounds, nearest.point)[0]
            assert direction is not None
            prices, hit, other = nearest.prices, bounds.first_hit(x, direction), list(point)
            for i, value, change in zip(loose, x, direction, strict=True):
                point[i], other[i] = value, value + change * (hit[0] if hit else 1)
        for i, price in zip(loose, prices, strict=True):
            separator[i] = price * program.hessian.denominator
    return Optimum(program, point, first, loose, separator, other)


def nearest_minimiser(optimum: Optimum, target: Vector) -> Vector:
    """The minimiser that is closest to `target`."""
    point, loose = list(optimum.point), optimum.loose
    if optimum.other is not None:
        origin = [target[i] for i in loose]
        offsets = _least_norm(
            stiffness(optimum.program, loose),
            optimum.program.bounds.take(loose).seen_from(origin),
            [point[i] - target[i] for i in loose],
        )
        for i, offset in zip(loose, offsets.point, strict=True):
            point[i] = target[i] + offset
    return point


def _flat_direction(stiff: Integers, bounds: Bounds, x: Vector) -> tuple[Vector | None, Vector]:
    """A flat direction that the bounds leave open at x, or else a separator that rules one out."""
    size = len(x)
    inward = [fmpq(bounds.inward(i, x[i])) for i in range(size)]
    between = [i for i in range(size) if not inward[i]]
    for flat in null_space(block(stiff, between), most=1).values():
        moves = dict(zip(between, flat, strict=True))
        return [fmpq(moves.get(i, 0)) for i in range(size)], []
    if len(between) == size or not null_space(stiff, most=1):
        return None, [ZERO] * size
    # Any open flat direction now leaves some bound, so it makes an acute angle with `inward`.
    # Project `inward` on the cone of them: if the result is zero, its multipliers say why.
    apex = [-sign for sign in inward]
    nearest = _least_norm(stiff, bounds.cone(x, apex), apex)
    direction = [a + b for a, b in zip(nearest.point, inward, strict=True)]
    return direction if any(direction) else None, [-price for price in nearest.prices]


def _least_norm(stiff: Integers, bounds: Bounds, x: Vector) -> Minimum:
    """The point nearest the origin that is within bounds and differs from x by a flat direction."""
    return minimise(Program(Matrix(identity(len(x))), stiff, times(stiff, x), bounds, True), x)
