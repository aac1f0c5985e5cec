"""Follow the optimum as its mean rises from the least risk.

Along the way Mw = level * 1 + price * means + pressures, with the pressures pushing inward as at
any optimum. The next direction is itself a minimum, which the core solver finds: the least
curvature per unit of mean, among the members that no pressure holds. So ties, singular matrices
and several members that enter at once need no cases of their own. A stretch ends where a weight
meets a bound, or a pressure falls to zero.

Why it ends. Each pass raises the price or the mean. As functions of them, Mw and the mean of the
optimum are linear on each of finitely many pieces. Within a piece a bound is left only when no
direction inside the present face will do, so the path is then at the far end of that face, and
never comes back to it. Each other pass adds a bound, or frees a member whose pressure was not zero.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from exactweights.exact.matrix import ONE, ZERO, Vector
from exactweights.progress import announce
from exactweights.weights.active_set import Minimum, minimise
from exactweights.weights.bounds import Bounds
from exactweights.weights.optimum import Optimum
from exactweights.weights.targets import best_trade, moved, rising, unit, with_mean


@dataclass(frozen=True)
class Stretch:
    start: Vector
    direction: Vector  # per unit of mean
    pull: Vector  # M times the direction
    length: fmpq | None  # in mean; None if it never ends


def stretches(least: Optimum, means: Vector) -> Iterator[Stretch]:
    """From an optimum that has no target, up to the highest mean."""
    matrix, bounds = least.program.hessian, least.program.bounds
    point, pressures = least.point, least.pressures
    while True:
        loose = bounds.loose(pressures)
        announce("following the frontier with %d members", len(loose))
        direction, level, price = _onward(least, means, point, loose)
        pull = matrix @ direction
        changes = [x - level - price * mean for x, mean in zip(pull, means, strict=True)]
        ends = [
            -force / change
            for i, (force, change) in enumerate(zip(pressures, changes, strict=True))
            if force * change < 0 and not bounds.is_fixed(i)
        ]
        if hit := bounds.first_hit(point, direction):
            ends.append(hit[0])
        length = min(ends, default=None)
        if any(direction):
            yield Stretch(point, direction, pull, length)
        if length is None:
            return
        point, pressures = moved(point, direction, length), moved(pressures, changes, length)


def _onward(
    least: Optimum, means: Vector, point: Vector, loose: list[int]
) -> tuple[Vector, fmpq, fmpq]:
    """The rates at which the weights, the level and the price change."""
    program, zeros = least.program, [ZERO] * len(loose)
    here, own = [point[i] for i in loose], [means[i] for i in loose]
    cone, part = program.bounds.take(loose).cone(here, zeros), program.hessian.principal(loose)

    def flattest(within: Bounds) -> Minimum | None:
        start = rising(zeros, own, within)
        rates = with_mean(part, own, (ZERO, ONE), within, program.definite) if start else None
        return minimise(rates, start) if rates and start else None

    found = flattest(cone)
    direction = [ZERO] * len(point)
    if found is None:  # the weights rest at a corner while the price rises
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
    return direction, found.prices[0], found.prices[1] * unit(own)
