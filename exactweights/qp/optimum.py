"""From one minimiser to the whole story: whether it is unique, and which has the least norm.

Two minimisers differ by a flat direction d, one with Hd = 0 and Ed = 0. For any penalty k > 0
these are the null vectors of the augmented Hessian S = H + kE'E.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from exactweights.exact.linear import null_space
from exactweights.exact.matrix import (
    ZERO,
    Integers,
    Matrix,
    Vector,
    block,
    identity,
    times,
)
from exactweights.progress import announce
from exactweights.qp.active_set import minimise
from exactweights.qp.bounds import Bounds
from exactweights.qp.program import Minimum, Program


@dataclass(frozen=True, eq=False)
class Optimum:
    """The minimiser of least norm, with multipliers as in `Minimum`.

    `loose` are the variables that neither a multiplier nor equal bounds pin down. On those,
    the `separator` y says why there is no other minimiser, or why this one has the least norm:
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
    def multipliers(self) -> Vector:
        return self.first.multipliers

    @property
    def bound_multipliers(self) -> Vector:
        return self.first.bound_multipliers

    @cached_property
    def value(self) -> fmpq:
        """x'Hx + 2c'x, which for weights is their risk."""
        return self.program.twice_the_value(self.first)

    def unseparated(self) -> list[int]:
        """The loose variables that the separator does not hold either."""
        S = self.program.augmented_hessian(self.loose)
        Sy = times(S, [self.separator[i] for i in self.loose])
        return [i for i, entry in zip(self.loose, Sy, strict=True) if not entry]

    def nearest(self, target: Vector) -> Vector:
        """The minimiser that is closest to `target`."""
        point, loose = list(self.point), self.loose
        if self.other is not None:
            origin = [target[i] for i in loose]
            offsets = _least_norm(
                self.program.augmented_hessian(loose),
                self.program.bounds.take(loose).seen_from(origin),
                [point[i] - target[i] for i in loose],
            )
            for i, offset in zip(loose, offsets.point, strict=True):
                point[i] = target[i] + offset
        return point


def settled(program: Program, first: Minimum, counted: int | None = None) -> Optimum:
    """The norm is that of the first `counted` variables, which determine the rest at an optimum."""
    size = len(program)
    loose = program.bounds.loose(first.bound_numerators)
    point, separator, other = list(first.point), [ZERO] * size, None
    if not program.definite and loose:
        announce("deciding uniqueness among %d weights", len(loose))
        S, bounds = program.augmented_hessian(loose), program.bounds.take(loose)
        x = [point[i] for i in loose]
        direction, multipliers = _flat_direction(S, bounds, x)
        if direction:
            nearest = _least_norm(S, bounds, x, sum(i < (counted or size) for i in loose))
            # The first minimiser depends on the guess. Start again, so that no result does.
            if nearest.point != x:
                x, direction = list(nearest.point), _flat_direction(S, bounds, nearest.point)[0]
            assert direction is not None
            multipliers, hit, other = (
                nearest.multipliers,
                bounds.first_hit(x, direction),
                list(point),
            )
            for i, value, change in zip(loose, x, direction, strict=True):
                point[i], other[i] = value, value + change * (hit[0] if hit else 1)
        for i, y in zip(loose, multipliers, strict=True):
            separator[i] = y * program.hessian.denominator
    return Optimum(program, point, first, loose, separator, other)


def _flat_direction(S: Integers, bounds: Bounds, x: Vector) -> tuple[Vector | None, Vector]:
    """A flat direction that the bounds leave open at x, or else a separator that rules one out."""
    size = len(x)
    inward = [fmpq(bounds.inward(i, x[i])) for i in range(size)]
    between = [i for i in range(size) if not inward[i]]
    for flat in null_space(block(S, between), most=1).values():
        moves = dict(zip(between, flat, strict=True))
        return [fmpq(moves.get(i, 0)) for i in range(size)], []
    if len(between) == size or not null_space(S, most=1):
        return None, [ZERO] * size
    # Any open flat direction now leaves some bound, so it makes an acute angle with `inward`.
    # Project `inward` on the cone of them: if the result is zero, its multipliers say why.
    apex = [-sign for sign in inward]
    nearest = _least_norm(S, bounds.cone(x, apex), apex)
    direction = [a + b for a, b in zip(nearest.point, inward, strict=True)]
    return direction if any(direction) else None, [-y for y in nearest.multipliers]


def _least_norm(S: Integers, bounds: Bounds, x: Vector, counted: int | None = None) -> Minimum:
    """The point nearest the origin that is within bounds and differs from x by a flat direction."""
    norm = Matrix(identity(len(x) if counted is None else counted))
    return minimise(Program(norm.padded(len(x) - len(norm)), S, times(S, x), bounds, True))
