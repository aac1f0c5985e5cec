"""Real numbers: rationals while they stay so, and otherwise Arb's balls, which hold the value."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb, fmpq

from exactweights.notation.macros import UnreadableError

PRECISION = 400  # bits
MAX_BITS = 100_000  # in any value on the way
MAX_FACTORIAL = 5_000

Real = Any  # an fmpq or an arb
Range = tuple[fmpq, fmpq]

_OUT_OF_RANGE = "its value is out of range"
# Where these functions are rational at a rational. That happens nowhere else.
_EXACT = {"exp": (0, 1), "ln": (1, 0), "cos": (0, 1), "arccos": (1, 0), "cosh": (0, 1)}
_EXACT |= dict.fromkeys(("sin", "tan", "arcsin", "arctan", "sinh", "tanh"), (0, 0))


class UndefinedError(UnreadableError):
    """The expression has no value here, though it may have one at other values of its names."""


class UnderflowError(UndefinedError):
    """The value is too close to zero to work with."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise UnreadableError(reason)


def require_defined(condition: object, reason: str) -> None:
    if not condition:
        raise UndefinedError(reason)


def checked(value: Real) -> Real:
    if isinstance(value, fmpq):
        if value.height_bits() > MAX_BITS:
            raise UndefinedError("its value is too large to work out")
    elif not 1e-300 < abs(float(value)) < 1e300 or not float(value.rad()) < 1e300:
        require_defined(value.is_finite(), "it may not be a real number")
        sizes = (abs(part.man_exp()[1]) for part in (value.mid(), value.rad()))
        if max(sizes) > MAX_BITS:
            raise (UnderflowError if abs(value) < 1 else UndefinedError)(_OUT_OF_RANGE)
    return value


def bounds(value: Real) -> Range:
    if isinstance(value, fmpq):
        return value, value
    middle, radius = (
        fmpq(m) * fmpq(2) ** e for m, e in (x.man_exp() for x in (value.mid(), value.rad()))
    )
    return middle - radius, middle + radius


def overlap(a: Range, b: Range) -> bool:
    return a[0] <= b[1] and b[0] <= a[1]


def whole(value: Real) -> int | None:
    return int(value.p) if isinstance(value, fmpq) and value.q == 1 else None


def reciprocal(value: Real) -> Real:
    exact = isinstance(value, fmpq)
    require_defined(value > 0 or value < 0, f"it {'divides' if exact else 'may divide'} by zero")
    return 1 / value


def power(base: Real, exponent: Real) -> Real:
    count = whole(exponent)
    if count is not None:
        require_defined(count or base > 0 or base < 0, "it holds zero to the power zero")
        base, count = reciprocal(base) if count < 0 else base, abs(count)
        if isinstance(base, fmpq) and abs(base) in (0, 1):
            return base ** min(count, 2 + count % 2)
        bits = base.height_bits() - 1 if isinstance(base, fmpq) else 1
        require_defined(bits * count <= MAX_BITS, "its value is too large to work out")
        return checked(base * base if count == 2 else base**count)
    if isinstance(base, fmpq) and base == 0 and exponent > 0:
        return base
    if isinstance(exponent, fmpq) and base < 0 and exponent.q % 2:
        return power(-base, exponent) * (-1) ** int(exponent.p % 2)
    require_defined(base > 0, "it is not a real number")
    if isinstance(base, fmpq) and isinstance(exponent, fmpq) and exponent.q <= MAX_BITS:
        root = fmpq(*(part.root(int(exponent.q)) for part in (base.p, base.q)))
        if root ** int(exponent.q) == base:
            return power(root, fmpq(exponent.p))
    return function("exp", exponent * function("ln", base))


def function(name: str, *values: Real) -> Real:
    value = values[0]
    if name in _OF_RATIONALS:
        require_defined(all(isinstance(x, fmpq) for x in values), f"{name} needs rational numbers")
        return _OF_RATIONALS[name](*values)
    if name in ("min", "max"):
        exact = all(isinstance(x, fmpq) for x in values)
        return (
            {"min": min, "max": max}[name](values)
            if exact
            else reduce(getattr(arb, name), map(arb, values))
        )
    require(len(values) == 1, f"{name} takes one number")
    require(name in (*_EXACT, "abs", "floor", "ceil", "gamma"), f"{name} has no value here")
    if name == "abs":
        return abs(value)
    if name in ("floor", "ceil"):
        low, high = (getattr(end, name)() for end in bounds(value))
        require_defined(low == high, "it is too close to a whole number")
        return fmpq(low)
    if name == "gamma" and whole(value) is not None:
        return _factorial(value - 1)
    if isinstance(value, fmpq) and name in _EXACT and value == _EXACT[name][0]:
        return fmpq(_EXACT[name][1])
    if name != "ln" and not abs(value) < MAX_BITS // 2:
        raise (UnderflowError if name == "exp" and value < 0 else UndefinedError)(_OUT_OF_RANGE)
    return checked(getattr(arb(value), "log" if name == "ln" else name.replace("arc", "a"))())


def _count(value: fmpq) -> int:
    require_defined(value.q == 1 and value >= 0, "a count is not a whole number")
    return int(value.p)


def _factorial(value: fmpq) -> fmpq:
    require_defined(_count(value) <= MAX_FACTORIAL, "its value is too large to work out")
    return fmpq(math.factorial(_count(value)))


def _binomial(top: fmpq, bottom: fmpq) -> fmpq:
    n, k = _count(top), _count(bottom)
    require_defined(
        min(k, n - k) * n.bit_length() <= MAX_BITS, "its value is too large to work out"
    )
    return fmpq(math.comb(n, k))


_OF_RATIONALS: dict[str, Callable[..., fmpq]] = {
    "factorial": _factorial,
    "binomial": _binomial,
    "gcd": lambda *values: reduce(fmpq.gcd, values),
}
