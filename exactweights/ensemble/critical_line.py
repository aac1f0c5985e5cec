"""Follow the optimum as its mean rises from the least risk.

Along the way Mw = a1 + b * means + z, for the multipliers a of the sum, b of the mean and z of the
bounds. The next direction is itself a minimum, which the core solver finds: the least curvature
per unit of mean, among the members whose z is zero. So ties, singular matrices and several members
that enter at once need no cases of their own. A stretch ends where a weight meets a bound, or an
entry of z falls to zero.

Why it ends. Each pass raises b or the mean. As functions of them, Mw and the mean of the
optimum are linear on each of finitely many pieces. Within a piece a bound is left only when no
direction inside the present face will do, so the path is then at the far end of that face, and
never comes back to it. Each other pass adds a bound, or frees a member whose z was not zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from exactweights.ensemble.targets import best_trade, moved, rising, unit, with_mean
from exactweights.exact.matrix import ONE, ZERO, Vector
from exactweights.progress import announce
from exactweights.qp.active_set import Minimum, minimise
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum


@dataclass(frozen=True)
class Stretch:
    start: Vector
    direction: Vector  # per unit of mean
    gradient_rate: Vector  # M times the direction
    length: fmpq | None  # in mean; None if it never ends


def stretches(least: Optimum, means: Vector) -> Iterator[Stretch]:
    """From an optimum that has no target, up to the highest mean."""
    matrix, bounds = least.program.hessian, least.program.bounds
    point, bound_multipliers = least.point, least.bound_multipliers
    while True:
        loose = bounds.loose(bound_multipliers)
        announce("following the frontier with %d members", len(loose))
        direction, a_rate, b_rate = _onward(least, means, point, loose)
        gradient_rate = matrix @ direction
        changes = [x - a_rate - b_rate * mean for x, mean in zip(gradient_rate, means, strict=True)]
        ends = [
            -z / change
            for i, (z, change) in enumerate(zip(bound_multipliers, changes, strict=True))
            if z * change < 0 and not bounds.is_fixed(i)
        ]
        if hit := bounds.first_hit(point, direction):
            ends.append(hit[0])
        length = min(ends, default=None)
        if any(direction):
            yield Stretch(point, direction, gradient_rate, length)
        if length is None:
            return
        point, bound_multipliers = (
            moved(point, direction, length),
            moved(bound_multipliers, changes, length),
        )


def _onward(
    least: Optimum, means: Vector, point: Vector, loose: list[int]
) -> tuple[Vector, fmpq, fmpq]:
    """The rates at which the weights, a and b change."""
    program, zeros = least.program, [ZERO] * len(loose)
    here, own = [point[i] for i in loose], [means[i] for i in loose]
    cone, part = program.bounds.take(loose).cone(here, zeros), program.hessian.principal(loose)

    def flattest(within: Bounds) -> Minimum | None:
        start = rising(zeros, own, within)
        rates = with_mean(part, own, (ZERO, ONE), within, program.definite) if start else None
        return minimise(rates, start) if rates and start else None

    found = flattest(cone)
    direction = [ZERO] * len(point)
    if found is None:  # the weights rest at a corner while b rises
        pivot = next((k for k in best_trade(zeros, own, cone) if k is not None), None)
        return direction, ZERO if pivot is None else -own[pivot], ONE
    rates = found.point
    if cone and not program.definite:
        # Of equal directions, take one that leaves no bound.
        held = tuple(a if a is not None else b for a, b in zip(cone.lower, cone.upper, strict=True))
        inside = flattest(Bounds(held, held))
        if inside and part.quadratic(inside.point) == part.quadratic(rates):
            rates = inside.point
    for i, rate in zip(loose, rates, strict=True):
        direction[i] = rate
    return direction, found.multipliers[0], found.multipliers[1] * unit(own)
