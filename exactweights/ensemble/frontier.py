"""The efficient frontier: for each mean, from that of the least risk upward, the least risk."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from flint import fmpq

from exactweights.ensemble.critical_line import Stretch, stretches
from exactweights.ensemble.moments import Moments
from exactweights.ensemble.portfolio import Portfolio
from exactweights.ensemble.region import Region, Target
from exactweights.ensemble.solution import Solution, solve
from exactweights.ensemble.tangency import Tangency, tangency
from exactweights.errors import listing
from exactweights.exact.display import brief, sympy_column, sympy_number
from exactweights.exact.matrix import Vector, dot, moved
from exactweights.exact.numbers import to_rational
from exactweights.qp.bounds import Bounds
from exactweights.summary import Summarised, Summary

if TYPE_CHECKING:
    import sympy

MOST_COLUMNS = 4  # members whose weights are printed at each corner


@dataclass(frozen=True, eq=False, repr=False)
class Corner(Portfolio):
    """A point of the frontier. Up to the next, the risk at the mean t is

    risk + slope * (t - mean) + curvature * (t - mean)**2.
    """

    onward: tuple[fmpq, fmpq] | None  # the slope and the curvature; None at the top

    @property
    def slope(self) -> "sympy.Rational | None":
        return sympy_number(self.onward[0]) if self.onward else None

    @property
    def curvature(self) -> "sympy.Rational | None":
        return sympy_number(self.onward[1]) if self.onward else None

    def risk_at(self, mean: fmpq) -> fmpq:
        slope, curvature = self.onward or (0, 0)
        gain = mean - self.exact_mean
        return self.exact_risk + gain * (slope + gain * curvature)

    def as_json(self) -> dict[str, Any]:
        slope, curvature = map(str, self.onward) if self.onward else (None, None)
        point = {"mean": str(self.exact_mean), "risk": str(self.exact_risk)}
        weights = list(map(str, self.exact_weights))
        return point | {"weights": weights, "slope": slope, "curvature": curvature}

    def __repr__(self) -> str:
        return f"<Corner: mean {brief(self.exact_mean)}; risk {brief(self.exact_risk)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Frontier(Summarised):
    """Between two corners, the weights on the straight line are optimal."""

    # These are for the layers above. They are not a stable interface.
    moments: Moments
    means: Vector
    region: Region

    @property
    def bounds(self) -> Bounds:
        return self.region.bounds

    @property
    def names(self) -> tuple[str, ...]:
        return self.moments.members.names

    @property
    def corners(self) -> tuple[Corner, ...]:
        """From the highest mean down to the least risk."""
        return self._traced[0]

    @property
    def direction(self) -> "sympy.ImmutableMatrix | None":
        """The change in the weights per unit of mean above the top corner, if there is no limit."""
        return None if self._traced[1] is None else sympy_column(self._traced[1])

    def at(self, mean: Any) -> Solution:
        """The optimum that has just this mean, with its certificate. It need not be efficient."""
        return solve(
            self.moments, replace(self.region, target=Target(self.means, self._number(mean)))
        )

    def at_least(self, mean: Any) -> Solution:
        """The least risk with this mean or a higher one, which is always efficient."""
        return solve(self.moments, self.region.at_least(self.means, self._number(mean)))

    def tangency(self, riskless: Any) -> Tangency:
        """The weights of the greatest Sharpe ratio, (mean - riskless) / sqrt(risk)."""
        rate = to_rational(riskless, "the riskless rate", self.moments.members.floats)
        return tangency(self.moments, self.means, self.region, rate, self._least.notes)

    @cached_property
    def mirrored(self) -> "Frontier":
        """That of the negated means, which is the lower branch. Not a stable interface."""
        return replace(self, means=[-x for x in self.means])

    def risk_at(self, mean: Any) -> "sympy.Rational":
        """The risk of `at(mean)`. On the frontier it is read off the corners, which is quick."""
        target, upward = self._number(mean), self.corners[::-1]
        k = bisect_right(upward, target, key=lambda corner: corner.exact_mean)
        if k and upward[k - 1].onward:
            return sympy_number(upward[k - 1].risk_at(target))
        return self.at(target).risk

    def _number(self, mean: Any) -> fmpq:
        return to_rational(mean, "the target mean", self.moments.members.floats)

    @cached_property
    def _least(self) -> Solution:
        return solve(self.moments, self.region)

    @cached_property
    def _traced(self) -> tuple[tuple[Corner, ...], Vector | None]:
        path = list(stretches(self._least.optimum, self.means))
        last = path[-1] if path else None
        # A stretch at no cost in risk is not efficient, unless nothing lies beyond it. And one that
        # has the gradient rate of the one before has only turned in a flat direction.
        turns = [
            stretch
            for before, stretch in zip([None, *path], path, strict=False)
            if (
                any(stretch.gradient_rate)
                and (before is None or before.gradient_rate != stretch.gradient_rate)
            )
            or (stretch.length is None and not any(stretch.gradient_rate))
        ]
        corners = [self._corner(stretch.start, stretch) for stretch in turns]
        if last is None:
            corners.append(self._corner(self._least.optimum.point, None))
        elif last.length is not None:
            corners.append(self._corner(moved(last.start, last.direction, last.length), None))
        ray = last.direction[: len(self.means)] if last and last.length is None else None
        return tuple(reversed(corners)), ray

    def _corner(self, point: Vector, onward: Stretch | None) -> Corner:
        weights = point[: len(self.means)]
        mean = dot(self.means, weights)
        if not self.moments.definite:  # of several optima, the one of least norm
            weights = self.at(mean).exact_weights
        shape = (
            (2 * dot(point, onward.gradient_rate), dot(onward.direction, onward.gradient_rate))
            if onward
            else None
        )
        return Corner(mean, self.moments.matrix.quadratic(weights), weights, shape)

    @property
    def notes(self) -> tuple[str, ...]:
        return self._least.notes

    def as_json(self) -> dict[str, Any]:
        corners, ray = self._traced
        return {
            "names": list(self.names),
            "means": list(map(str, self.means)),
            "corners": [corner.as_json() for corner in corners],
            "direction": ray and list(map(str, ray)),
            **self.bounds.as_json(),
            "constraints": [row.name for row in self.region.constraints],
            "notes": list(self.notes),
        }

    def summary(self) -> Summary:
        corners, ray = self._traced
        table: dict[str, Any] = {
            "corner": [str(k + 1) for k in range(len(corners))],
            "mean": [corner.exact_mean for corner in corners],
            "risk": [corner.exact_risk for corner in corners],
        }
        tables = [table]
        said = ["The weights move in a straight line between corners."] if corners[1:] else []
        titles = [f"corner {k + 1}" for k in range(len(corners))]
        if len(corners) <= MOST_COLUMNS or len(self.names) <= MOST_COLUMNS:
            weights: dict[str, Any] = {"weights": self.names}
            weights |= {title: c.exact_weights for title, c in zip(titles, corners, strict=True)}
            tables.append(weights | ({"per unit of mean": ray} if ray else {}))
        else:
            table["on the way to the next"] = [*map(self._changes, corners, corners[1:]), ""]
            said.append("The JSON output has the weights.")
        top = corners[0]
        if top.onward:
            gain = f"(t {'+' if top.exact_mean < 0 else '-'} {brief(abs(top.exact_mean))})"
            terms = zip((top.exact_risk, *top.onward), ("", f" {gain}", f" {gain}^2"), strict=True)
            formula = " + ".join(f"{brief(x)}{power}" for x, power in terms if x) or "0"
            said += ["The mean has no limit. At a mean t above corner 1, the risk is", formula]
        return Summary(tables, [*said, *self.notes], narrow=[*titles, "per unit of mean"])

    def _changes(self, upper: Corner, lower: Corner) -> str:
        """The members that leave a bound at one end of a stretch, or meet one at the other."""
        said = []
        for i, (a, b) in enumerate(zip(upper.exact_weights, lower.exact_weights, strict=True)):
            if a != b and self.bounds.inward(i, a):
                said.append(f"{self.names[i]} leaves {brief(a)}")
            if a != b and self.bounds.inward(i, b):
                said.append(f"{self.names[i]} reaches {brief(b)}")
        for row in self.region.constraints:
            before, after = (
                row.at(x.exact_weights) in (row.lower, row.upper) for x in (upper, lower)
            )
            said += [f"{row.name} {'binds' if after else 'lets go'}"] * (before != after)
        return listing(said, 3)
