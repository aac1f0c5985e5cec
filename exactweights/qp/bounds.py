"""Lower and upper bounds on weights, and the geometry of the box that they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from flint import fmpq

from exactweights.exact.matrix import Vector

Limits = tuple[fmpq | None, ...]


def _is_at(value: fmpq, limit: fmpq | None) -> bool:
    """FLINT is slow to find that a number is not None."""
    return limit is not None and value == limit


@dataclass(frozen=True)
class Bounds:
    """One pair of bounds for each member; None is no bound."""

    lower: Limits
    upper: Limits

    @staticmethod
    def none(size: int) -> "Bounds":
        return Bounds((None,) * size, (None,) * size)

    @staticmethod
    def nonnegative(size: int) -> "Bounds":
        return Bounds((fmpq(0),) * size, (None,) * size)

    def __bool__(self) -> bool:
        return any(limit is not None for limit in self.lower + self.upper)

    @property
    def keywords(self) -> dict[str, Any]:
        """The same bounds, as `Problem.solve` and its like take them."""
        return {"lower": self.lower, "upper": self.upper} if self else {}

    def as_json(self) -> dict[str, list[str | None]]:
        sides = {"lower": self.lower, "upper": self.upper}
        return {key: [None if x is None else str(x) for x in side] for key, side in sides.items()}

    def take(self, members: Sequence[int]) -> "Bounds":
        return Bounds(tuple(self.lower[i] for i in members), tuple(self.upper[i] for i in members))

    def seen_from(self, origin: Vector) -> "Bounds":
        """The bounds on x - origin."""
        lower, upper = (
            tuple(
                None if limit is None else limit - x for limit, x in zip(side, origin, strict=True)
            )
            for side in (self.lower, self.upper)
        )
        return Bounds(lower, upper)

    def clip(self, i: int, value: fmpq) -> fmpq:
        lower, upper = self.lower[i], self.upper[i]
        if lower is not None and value < lower:
            return lower
        return upper if upper is not None and value > upper else value

    def too_tight(self) -> tuple[str, fmpq] | None:
        """The side that keeps the weights from summing to one, and its total, if one does."""
        for side, limits, sign in (("lower", self.lower, 1), ("upper", self.upper, -1)):
            total = sum(filter(None, limits), fmpq(0))
            if sign * (total - 1) > 0 and all(x is not None for x in limits):
                return side, total
        return None

    def is_fixed(self, i: int) -> bool:
        low = self.lower[i]
        return low is not None and _is_at(low, self.upper[i])

    def loose(self, multipliers: Sequence[object]) -> list[int]:
        """The members that neither a multiplier nor equal bounds pin down."""
        return [i for i, z in enumerate(multipliers) if not z and not self.is_fixed(i)]

    def side(self, i: int, value: fmpq) -> Literal["fixed", "lower", "upper"] | None:
        """The bound that the value is at, if any."""
        if self.is_fixed(i):
            return "fixed"
        inward = self.inward(i, value)
        return "lower" if inward > 0 else "upper" if inward < 0 else None

    def inward(self, i: int, value: fmpq) -> int:
        """1 at the lower bound, -1 at the upper, and 0 between them."""
        return 1 if _is_at(value, self.lower[i]) else -1 if _is_at(value, self.upper[i]) else 0

    def between(self, point: Vector) -> list[int]:
        """The members that are at no bound."""
        sides = enumerate(zip(point, self.lower, self.upper, strict=True))
        return [i for i, (x, low, high) in sides if not _is_at(x, low) and not _is_at(x, high)]

    def outside(self, point: Vector, members: Sequence[int]) -> list[int]:
        return [i for i in members if self.clip(i, point[i]) != point[i]]

    def pulled(self, point: Vector, multipliers: Sequence[Any]) -> list[int]:
        """The members whose multiplier does not push inward from a bound."""
        sides = enumerate(zip(multipliers, point, self.lower, self.upper, strict=True))
        return [i for i, (z, x, low, high) in sides if z and not _is_at(x, low if z > 0 else high)]

    def ahead(self, i: int, change: fmpq) -> fmpq | None:
        """The bound that member i meets as it moves by a nonzero `change`."""
        return self.upper[i] if change > 0 else self.lower[i]

    def first_hit(self, point: Vector, direction: Vector) -> tuple[fmpq, int] | None:
        """How far the point can move along the direction, and the first member that stops it."""
        return min(
            (
                ((limit - point[i]) / change, i)
                for i, change in enumerate(direction)
                if change and (limit := self.ahead(i, change)) is not None
            ),
            default=None,
        )

    def cone(self, point: Vector, apex: Vector) -> "Bounds":
        """The directions that are open at `point`, as bounds on apex + direction."""
        lower, upper = (
            tuple(a if x == limit else None for x, a, limit in zip(point, apex, side, strict=True))
            for side in (self.lower, self.upper)
        )
        return Bounds(lower, upper)
