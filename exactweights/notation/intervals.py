"""Bounds on the value of an expression: a point if it is rational, or else an mpmath interval."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from flint import fmpq

from exactweights.notation.evaluate import (
    MAX_BITS,
    Array,
    IrrationalError,
    Rationals,
    Scalar,
    require,
)
from exactweights.notation.grammar import Tree

PRECISION = 400  # bits
CONSTANTS = ("pi", "e")

Range = tuple[fmpq, fmpq]


@cache
def _intervals() -> Any:
    from mpmath.ctx_iv import MPIntervalContext

    context = MPIntervalContext()
    context.prec = PRECISION
    return context


class Intervals(Rationals):
    """Evaluates in mpmath intervals, which are sure to hold the true value."""

    def lift(self, value: fmpq) -> Scalar:
        return _intervals().mpf(int(value.p)) / int(value.q)

    def variable(self, name: str) -> Scalar:
        if name in self.values:
            return self.lift(self.values[name])
        require(name in CONSTANTS, f"{name} has no value here")
        return +getattr(_intervals(), name)

    def checked(self, value: Scalar) -> Scalar:
        require(hasattr(value, "_mpi_"), "it is not a real number")
        for _, mantissa, exponent, _ in value._mpi_:
            require(
                abs(exponent) <= MAX_BITS and (mantissa or not exponent),
                "its value is out of range",
            )
        return value

    def reciprocal(self, value: Scalar) -> Scalar:
        require(0 not in value, "it may divide by zero")
        return 1 / value

    def whole_power(self, base: Scalar, power: int) -> Scalar:
        require(power <= MAX_BITS, "its value is too large to work out")
        return self.checked(base**power)

    def real_power(self, base: Scalar, power: Scalar) -> Scalar:
        return base if base == 0 else self.function("exp", power * self.function("ln", base))

    def function(self, name: str, value: Scalar) -> Scalar:
        iv, (low, high) = _intervals(), bounds(self.checked(value))
        if name in ("floor", "ceil"):
            require(
                getattr(low, name)() == getattr(high, name)(), "it is too close to a whole number"
            )
            return self.lift(fmpq(getattr(low, name)()))
        if name == "abs":
            return abs(value)
        require(name == "ln" or max(-low, high) < MAX_BITS // 2, "its value is out of range")
        require(name != "ln" or low > 0, "it may not be a real number")
        if not name.startswith("arc"):
            return self.checked(getattr(iv, name)(value))
        if name == "arctan":
            return iv.atan2(value, 1)
        require(low >= -1 and high <= 1, "it may not be a real number")
        other = iv.sqrt(abs(1 - value * value))
        return iv.atan2(value, other) if name == "arcsin" else iv.atan2(other, value)


def bounds(value: Scalar) -> Range:
    if isinstance(value, fmpq):
        return value, value
    low, high = (fmpq(-m if minus else m) * fmpq(2) ** e for minus, m, e, _ in value._mpi_)
    return low, high


def overlap(a: Range, b: Range) -> bool:
    return a[0] <= b[1] and b[0] <= a[1]


def ranges(tree: Tree, reading: str = "", values: Mapping[str, fmpq] | None = None) -> Array:
    """Bounds on each entry of the value, which are equal where it is rational."""
    try:
        value = Rationals(reading, values)(tree)
    except IrrationalError:
        value = Intervals(reading, values)(tree)
    return (value if isinstance(value, Array) else Array([[value]])).map(bounds)
