"""The weights of the greatest Sharpe ratio.

Scale weights w by k > 0 until y = kw has an excess mean of one. The ratio's square is then 1/y'My,
so the best y minimises y'My, under the region's limits with their numbers multiplied by k.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from flint import fmpq, fmpz

from exactweights.ensemble.moments import Moments
from exactweights.ensemble.portfolio import Portfolio
from exactweights.ensemble.region import Region
from exactweights.errors import InputError
from exactweights.exact.display import brief, decimal, sympy_number
from exactweights.exact.matrix import ONE, ZERO, Matrix, Vector, dot, times
from exactweights.qp import active_set, certificate
from exactweights.qp.bounds import Bounds
from exactweights.qp.optimum import Optimum, settled
from exactweights.qp.program import Minimum, Program
from exactweights.qp.statement import Row, Statement
from exactweights.summary import Summarised, Summary

if TYPE_CHECKING:
    import sympy

ABOUT = "weights that are scaled to an excess mean of one, and their sum"


@dataclass(frozen=True, eq=False, repr=False)
class Tangency(Portfolio, Summarised):
    """Where the capital market line, from the riskless rate, touches the frontier."""

    # These hold FLINT's numbers, for the layers above. They are not a stable interface.
    moments: Moments
    means: Vector
    region: Region
    exact_riskless: fmpq
    _stated: Statement
    _scaled: Optimum | Minimum
    notes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.moments.members.names

    @property
    def exact_sharpe_squared(self) -> fmpq:
        return (self.exact_mean - self.exact_riskless) ** 2 / self.exact_risk

    @property
    def sharpe_squared(self) -> "sympy.Rational":
        """The ratio itself is its root, which is seldom rational."""
        return sympy_number(self.exact_sharpe_squared)

    @property
    def unique(self) -> bool:
        return isinstance(self._scaled, Optimum) and self._scaled.other is None

    @property
    def certificate(self) -> dict[str, Any]:
        """That of the scaled program, whose x is y and k, and whose value is 1/`sharpe_squared`."""
        return certificate.certify(self._stated, self._scaled, ABOUT)

    def as_json(self) -> dict[str, Any]:
        return {
            "names": list(self.names),
            "weights": list(map(str, self.exact_weights)),
            "mean": str(self.exact_mean),
            "risk": str(self.exact_risk),
            "sharpe_squared": str(self.exact_sharpe_squared),
            "riskless": str(self.exact_riskless),
            "unique": self.unique,
            **self.region.bounds.as_json(),
            "notes": list(self.notes),
        }

    def summary(self) -> Summary:
        held = [self.region.bounds.side(i, x) or "" for i, x in enumerate(self.exact_weights)]
        members: dict[str, Any] = {
            "member": self.names,
            "weight": self.exact_weights,
            "at bound": held,
        }
        totals = {
            "mean": self.exact_mean,
            "risk": self.exact_risk,
            "squared Sharpe ratio": self.exact_sharpe_squared,
        }
        said = (
            f"At a riskless rate of {brief(self.exact_riskless)}, the greatest Sharpe ratio is "
            f"{_root(self.exact_sharpe_squared)}. "
        )
        said += "No other weights reach it." if self.unique else "Other weights reach it too."
        return Summary(
            [members, {"": list(totals), "value": list(totals.values())}], [said, *self.notes]
        )


def _root(square: fmpq) -> str:
    """To six digits.

    >>> _root(fmpq(9, 4)), _root(fmpq(2))
    ('1.5', '~1.41421')
    """
    unit = fmpz(2) ** 200
    whole, rest = (square.p * square.q * unit**2).sqrtrem()
    return decimal(fmpq(2 * whole + bool(rest), 2 * square.q * unit), 6)


def statement(moments: Moments, means: Vector, region: Region, riskless: fmpq) -> Statement:
    names, size, bounds = moments.members.names, len(means), region.bounds
    # A bound of zero stays a bound. Any other becomes a row, since it is multiplied by k.
    sides = list(zip(names, bounds.lower, bounds.upper, strict=True))
    boxed = [
        Row(f"a bound of {name}", {j: ONE}, a or None, b or None)
        for j, (name, a, b) in enumerate(sides)
    ]
    rows = [Row.of("the excess mean", [x - riskless for x in means], ONE, ONE)]
    rows += (x for row in (*region.rows, *boxed) for x in _scaled(row, size))
    lower, upper = (
        tuple(ZERO if x == 0 else None for x in side) for side in (bounds.lower, bounds.upper)
    )
    signs = Bounds((*lower, ZERO), (*upper, None))
    return Statement(
        (*names, "(sum)"), moments.matrix.padded(1), rows, signs, (), ZERO, 2, moments.definite, 1
    )


def _scaled(row: Row, k: int) -> Iterator[Row]:
    sides = (
        [(row.lower, ZERO, ZERO)]
        if row.is_equality
        else [(row.lower, ZERO, None), (row.upper, None, ZERO)]
    )
    for limit, low, high in sides:
        if limit is not None:
            yield Row(row.name, {**row.terms, **({k: -limit} if limit else {})}, low, high)


def tangency(
    moments: Moments, means: Vector, region: Region, riskless: fmpq, notes: tuple[str, ...]
) -> Tangency:
    """The region is known to hold some weights."""
    stated, rate = statement(moments, means, region, riskless), brief(riskless)
    found = active_set.solve(stated.program)
    if not isinstance(found, Minimum):
        raise _none(
            f"no weights have a mean above the riskless rate {rate}. Lower the rate, and give it "
            "in the units of the means"
        )
    best = settled(stated.program, found, stated.counted)
    if not best.value:
        raise _none(
            f"a combination with no risk earns more than the riskless rate {rate}, so the Sharpe "
            "ratio has no limit. Drop a redundant member, or add a ridge"
        )
    scaled = best if best.point[stated.counted] else _with_a_sum(best, stated.counted)
    if not scaled.point[stated.counted]:
        raise _none(
            f"at the riskless rate {rate}, the Sharpe ratio keeps rising as the weights grow. "
            "Lower the rate below the mean of the least risk, or bound the weights"
        )
    *y, k = scaled.point[: len(stated)]
    weights = [x / k for x in y]
    mean, risk = dot(means, weights), moments.matrix.quadratic(weights)
    return Tangency(mean, risk, weights, moments, means, region, riskless, stated, scaled, notes)


def _none(why: str) -> InputError:
    return InputError(f"there is no tangency portfolio: {why}")


def _with_a_sum(best: Optimum, k: int) -> Minimum:
    """Of several optima, one with k > 0 if there is any."""
    program, loose, point = best.program, list(best.loose), list(best.point)
    if best.other is not None and k in loose:
        S, own = program.augmented_hessian(loose), program.bounds.take(loose)
        capped = Bounds(
            own.lower, tuple(ONE if i == k else x for i, x in zip(loose, own.upper, strict=True))
        )
        x, linear = [point[i] for i in loose], [-ONE if i == k else ZERO for i in loose]
        flat = Matrix(np.zeros_like(S))
        found = active_set.minimise(Program(flat, S, times(S, x), capped, linear=linear), x)
        for i, value in zip(loose, found.point, strict=True):
            point[i] = value
    return replace(best.first, point=point)
