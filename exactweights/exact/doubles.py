"""Read a whole array of doubles at once, to the same values as `read_number` gives one by one."""

from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.typing import NDArray

from exactweights.exact.matrix import Matrix
from exactweights.exact.numbers import Floats, looks_rounded, noise

Reals = NDArray[np.float64]
Wholes = NDArray[np.int64]
Mask = NDArray[np.bool_]

REACH = 250  # powers of ten up to which no product below overflows or underflows
CLOSE = 1e-6  # a call this close is left to `repr`; the arithmetic is good to 1e-13


def read_doubles(array: Reals, floats: Floats) -> tuple[Matrix, float]:
    """The exact matrix of finite doubles, and their noise."""
    base = 2 if floats == "binary" else 10
    digits, shifts, places = aligned(array, base)
    powers = np.array([base**k for k in range(shifts.max() + 1)], dtype=object)
    level = noise_of(digits, base, 53)
    return Matrix(digits.astype(object) * powers[shifts], base**places), level


def aligned(array: Reals, base: int) -> tuple[Wholes, Wholes, int]:
    """The fewest digits d, shifts s and places p that read each double as d * base**(s - p)."""
    if base == 2:
        fractions, exponents = np.frexp(array)
        digits, places = np.ldexp(fractions, 53).astype(np.int64), 53 - exponents.astype(np.int64)
    else:
        digits, places = _shortest_decimals(array)
    for count in (32, 16, 8, 4, 2, 1) if base == 2 else (16, 8, 4, 2, 1):  # strip trailing zeros
        shorter = digits // base**count
        ends = shorter * base**count == digits
        digits, places = np.where(ends, shorter, digits), places - count * ends
    most = int(places.max(where=digits != 0, initial=0))
    return digits, np.where(digits != 0, most - places, 0), most


def noise_of(digits: Wholes, base: int, bits: int) -> float:
    """The noise of floats of so many bits that have these digits."""
    in_bits, in_digits = looks_rounded(bits)
    full = 2 ** (in_bits - 1) if base == 2 else 10 ** (in_digits - 1)
    return noise(bits) if np.abs(digits).max() >= full else 0.0


def _shortest_decimals(array: Reals) -> tuple[Wholes, Wholes]:
    """Digits d and places p, such that d / 10**p is what `repr` prints."""
    sizes = np.abs(array)
    usual = (sizes > 10.0 ** (20 - REACH)) & (sizes < 10.0**REACH)
    x = np.where(usual, sizes, 1.5)
    places = 16 - np.floor(np.log10(x)).astype(np.int64)
    high, low = _powers_of_ten()[:, places + REACH]
    # x * 10**places has 17 digits before the point: `whole`, plus a small `rest`.
    product, error = _exact_product(x, high)
    whole, rest = product.astype(np.int64), error + x * low
    radius = np.spacing(x) * high / 2  # of the numbers that round to x
    # Below a power of two the radius is halved, and near a power of ten log10 may be off by one.
    sure = usual & (np.frexp(x)[0] != 0.5) & (product > 1.00001e16) & (product < 0.99999e17)
    digits = whole
    for unit in (1, 10, 100):  # 17, 16 and 15 digits; a shorter decimal is one of the last kind
        offset = whole % unit + rest
        steps = np.rint(offset / unit)
        miss = np.abs(offset - steps * unit)
        sure &= (np.abs(miss - radius) > CLOSE) & (np.abs(miss - unit / 2) > CLOSE)
        digits = np.where(miss < radius, (whole // unit + steps.astype(np.int64)) * unit, digits)
    digits = np.where(sure, digits, 0)
    left = ~sure & (sizes > 0)
    values, where = np.unique(sizes[left], return_inverse=True)
    if len(values):
        digits[left], places[left] = np.array([_by_repr(v) for v in values.tolist()])[where].T
    return np.where(array < 0, -digits, digits), places


def _by_repr(value: float) -> tuple[int, int]:
    _, digits, exponent = Decimal(repr(value)).as_tuple()
    return int("".join(map(str, digits))), -int(exponent)


@cache
def _powers_of_ten() -> Reals:
    """Each power of ten as the sum of two doubles."""
    powers = (Fraction(10) ** k for k in range(-REACH, REACH + 1))
    return np.array([(float(p), float(p - Fraction(float(p)))) for p in powers]).T


def _exact_product(a: Reals, b: Reals) -> tuple[Reals, Reals]:
    """The rounded product and its exact error, by Dekker's splitting into 26-bit halves."""
    wide_a, wide_b = a * (2.0**27 + 1), b * (2.0**27 + 1)
    a1, b1 = wide_a - (wide_a - a), wide_b - (wide_b - b)
    a2, b2, product = a - a1, b - b1, a * b
    return product, a2 * b2 - (((product - a1 * b1) - a2 * b1) - a1 * b2)
