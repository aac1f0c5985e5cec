"""What a solver promises: the bounds that it keeps, and how close it comes."""

import math
from dataclasses import dataclass
from typing import Any

from exactweights.ensemble.members import Members, read_flag
from exactweights.errors import InputError, quote
from exactweights.exact.matrix import to_double
from exactweights.exact.numbers import to_rational
from exactweights.qp.bounds import Bounds
from exactweights.tables.arrays import as_column, is_collection
from exactweights.tables.table import default_names

Side = tuple[float, ...]  # one bound for all members, or one for each


@dataclass(frozen=True)
class Terms:
    """The bounds are doubles, as they are inside the solver."""

    lower: Side = (-math.inf,)
    upper: Side = (math.inf,)
    rtol: float = 0.0

    @staticmethod
    def of(
        nonnegative: bool = False, lower: Any = None, upper: Any = None, rtol: Any = None
    ) -> "Terms":
        low, high = _side(lower, "lower", "-"), _side(upper, "upper", "+")
        promise = 0.0 if rtol is None else to_double(to_rational(rtol, "rtol"))
        if not 0 <= promise < 1:
            raise InputError(f"rtol is {quote(rtol)}; give a number from 0 up to 1, such as 1e-6")
        return Terms(
            tuple(max(x, 0.0) for x in low) if read_flag(nonnegative) else low, high, promise
        )

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Terms":
        lower, upper = (
            side.split(",") if isinstance(side, str) else side
            for side in (data.get("lower"), data.get("upper"))
        )
        return Terms.of(False, lower, upper, data.get("rtol"))

    @property
    def bounded(self) -> bool:
        return any(map(math.isfinite, self.lower + self.upper))

    def bounds(self, size: int) -> Bounds:
        """Raises `InputError` if no `size` weights within the bounds sum to one."""
        lower, upper = (side if side[1:] else side[0] for side in (self.lower, self.upper))
        return Members(default_names(size), None, "binary").bounds(False, lower, upper)

    def allow(self, size: int) -> bool:
        try:
            self.bounds(size)
        except InputError:
            return False
        return True

    def as_json(self) -> dict[str, str]:
        """Each as the command line takes it."""
        sides = {"lower": self.lower, "upper": self.upper, "rtol": (self.rtol,)}
        return {key: _spelled(side) for key, side in sides.items()}

    def __str__(self) -> str:
        given = self.as_json().items() - Terms().as_json().items()
        parts = [f"{key} {value}" for key, value in self.as_json().items() if (key, value) in given]
        return ", ".join(parts if self.bounded else ["no bounds", *parts])


def _spelled(side: Side) -> str:
    return ",".join(repr(x).removesuffix(".0") for x in side)


def _side(data: Any, name: str, sign: str) -> Side:
    count = len(as_column(data, name).cells) if is_collection(data) else 1
    limits = Members(default_names(count), None, "decimal").limits(data, name, sign)
    if not limits:
        raise InputError(f"{name} is empty; give one bound, or one for each member")
    return tuple(float(f"{sign}inf") if x is None else to_double(x) for x in limits)
