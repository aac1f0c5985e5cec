"""Propose the exact solution of a large symmetric integer system, at the speed of BLAS.

This is long division with a matrix for a divisor. A float inverse guesses the next digits of the
quotient, and the remainder is kept exactly, in limbs small enough that doubles multiply them
without error. With enough digits, a continued fraction reveals the common denominator.

Nothing here is trusted: the caller multiplies each proposal out.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpz
from numpy.typing import NDArray

from exactweights.exact.doubles import Reals
from exactweights.exact.matrix import Integers, halved_exponents

MAX_ENTRY_BITS = 600
MIN_LIMB_BITS = 6
THREADS_FROM = 500  # unknowns
MARGIN = 64  # bits of the quotient that are not relied on


def candidates(ints: Integers, right: Integers) -> Iterator[tuple[list[fmpz], fmpz]]:
    """Numerators and a denominator that may solve Ax = b; none if floats cannot invert A."""
    exponents = _balance(ints)
    pairs = np.add.outer(exponents, exponents)
    top = max(int(pairs[ints.astype(bool)].max()), 0)
    if top > MAX_ENTRY_BITS:
        return
    # The divisor is 2**top * DAD, where D = diag(2**-exponents).
    divisor = _Divisor.prepare(ints << np.maximum(top - pairs, 0), top)
    if divisor is None:
        return
    lowest, highest = min(int(exponents.min()), 0), int(exponents.max())
    dividend = right << (highest - exponents)
    determinant_bits = max(int(divisor.log_determinant) + 2 * int(exponents.sum()), 0)
    # The denominator divides the determinant. Structured problems have a far smaller one.
    for bits in (determinant_bits // 16, determinant_bits, 2 * determinant_bits):
        wanted = bits + top - lowest - highest + 4 * MARGIN
        with ThreadPoolExecutor(2) as pool:  # these threads, unlike those of BLAS, wait their turn
            each = pool.map if len(ints) >= THREADS_FROM else map
            outcome = divisor.divide(dividend, max(wanted, 0), each)
        if outcome is None:
            return
        quotient, remainder, shift = outcome
        places = shift + highest - top  # x[i] is near quotient[i] / 2**(places + exponents[i])
        # By symmetry b'x is known to twice as many digits as x, and that halves the division.
        energy = sum(
            z * ((fmpz(d) << shift) + r)
            for z, d, r in zip(quotient, dividend, remainder, strict=True)
        )
        denominator = _denominator(fmpz(energy), 2 * places + top, fmpz(1) << (top + MARGIN))
        yield _round(quotient, (places + exponents).tolist(), denominator)


def _balance(ints: Integers) -> NDArray[np.int64]:
    """Exponents e that bring each row of A[i, j] / 2**(e[i] + e[j]) to about unit size."""
    exponents = halved_exponents(ints.diagonal().tolist())
    scaled = ints.diagonal().astype(bool)
    for i in np.flatnonzero(~scaled):  # the rows of constraints
        sizes = [x.bit_length() for x in ints[i].tolist()] - exponents
        exponents[i] = max(sizes[scaled & ints[i].astype(bool)], default=0)
    return exponents


@dataclass(frozen=True)
class _Divisor:
    limbs: NDArray[np.float64]  # the matrix, least significant limb first, stacked in rows
    inverse: NDArray[np.float64]  # of the matrix over 2**top
    top: int
    width: int  # bits in a limb
    stride: int  # limbs of the quotient gained in a step
    log_determinant: float

    @staticmethod
    def prepare(ints: Integers, top: int) -> "_Divisor | None":
        size = len(ints)
        try:
            approximate = np.ldexp(ints.astype(float), -top)
            inverse = np.linalg.inv(approximate)
        except (OverflowError, np.linalg.LinAlgError):
            return None
        with np.errstate(all="ignore"):
            # Each step loses what the inverse loses on a typical vector.
            probe = np.cos(np.arange(size) ** 2.0)
            loss = np.abs(inverse @ (approximate @ probe) - probe).max()
            gain = -np.log2(max(loss, np.abs(inverse).max() * 2.0**-54)) - 5
        if not gain >= MIN_LIMB_BITS:
            return None
        stride = 2 if gain >= 28 else 1
        width = min(int(gain) // stride, (52 - size.bit_length()) // 2, 21)
        limbs = _limbs(ints, width, top // width + 1).astype(float).reshape(-1, size)
        log_determinant = np.linalg.slogdet(approximate)[1] / np.log(2)
        return _Divisor(limbs, inverse, top, width, stride, log_determinant)

    def _times(self, vector: Reals) -> Reals:
        with np.errstate(all="ignore"):  # each thread has a state of its own
            return np.asarray(self.limbs.dot(vector))

    def divide(
        self, dividend: Integers, bits: int, each: Callable[..., Iterator[Any]]
    ) -> tuple[list[fmpz], list[int], int] | None:
        """Quotient z, remainder r and shift s >= `bits`, with Az + r = dividend * 2**s."""
        size, width, stride = len(dividend), self.width, self.stride
        count, step = len(self.limbs) // size, width * stride
        filled = max(abs(x) for x in dividend.tolist()).bit_length() // step + 1
        digits = _limbs(dividend, width, filled * stride).reshape(filled, stride, size)[::-1]
        quotient = np.zeros((filled + bits // step + 1, size))
        remainder = np.zeros((count + stride, size), dtype=np.int64)
        worth = np.ldexp(1.0, width * np.arange(count + stride) - self.top)
        halves = np.empty((stride, size))
        for position, guess in enumerate(quotient):
            remainder[stride:] = remainder[:count]
            remainder[:stride] = digits[position] if position < filled else 0
            np.rint(self.inverse @ (worth @ remainder), out=guess)
            if not np.abs(guess).max() <= 2.0 ** (step + 1):
                return None
            halves[-1] = np.rint(guess * 2.0 ** (width - step))
            if stride == 2:
                halves[0] = guess - halves[1] * 2.0**width
            for offset, product in enumerate(each(self._times, halves)):
                remainder[offset : offset + count] -= product.astype(np.int64).reshape(count, size)
            _carry(remainder, width, count)
        joined = _join(quotient[::-1].astype(np.int64), step)
        shift = (len(quotient) - filled) * step
        return list(map(fmpz, joined)), _join(remainder[:count], width), shift


def _carry(limbs: NDArray[np.int64], width: int, count: int) -> None:
    """Rewrite small numbers, in place, as `count` limbs of balanced sign."""
    for k in range(count - 1):
        carry = (limbs[k] + (1 << (width - 1))) >> width
        limbs[k] -= carry << width
        limbs[k + 1] += carry
    for k in range(len(limbs) - 1, count - 1, -1):  # these cancel, so overflow is harmless
        limbs[k - 1] += limbs[k] << width


def _limbs(ints: Integers, width: int, count: int) -> NDArray[np.int64]:
    """Limbs of `width` bits, least significant first. Only the last has a sign."""
    limbs = np.empty((count, *ints.shape), dtype=np.int64)
    for start in range(0, count, 3):  # Python integers are slow: take three limbs at a time
        last = start + 3 >= count
        word = (ints if last else ints & ((1 << 3 * width) - 1)).astype(np.int64)
        for k in range(start, min(start + 3, count)):
            limbs[k] = word if k == count - 1 else word & ((1 << width) - 1)
            word >>= width
        if not last:
            ints = ints >> 3 * width
    return limbs


def _join(limbs: NDArray[np.int64], width: int) -> list[int]:
    """The inverse of `_limbs`, by halving so that the cost stays near linear."""
    parts: NDArray[Any] = limbs.astype(object)
    while len(parts) > 1:
        parts[: len(parts) // 2 * 2 : 2] += parts[1::2] << width
        parts, width = parts[::2], 2 * width
    return list(parts[0])


def _denominator(top: fmpz, places: int, error: fmpz) -> fmpz:
    """The denominator of the first convergent of top / 2**places within error / 2**places."""
    previous, gap = fmpz(1) << places, top % (fmpz(1) << places)
    earlier, denominator = fmpz(0), fmpz(1)
    slack = error.bit_length()
    while gap.bit_length() > denominator.bit_length() + slack:
        term, rest = divmod(previous, gap)
        previous, gap = gap, rest
        earlier, denominator = denominator, earlier + term * denominator
    return denominator


def _round(tops: list[fmpz], places: list[int], denominator: fmpz) -> tuple[list[fmpz], fmpz]:
    """Put each top / 2**places over the denominator, first adding any factor that it lacks."""
    numerators: list[fmpz] = []
    for top, shift in zip(tops, places, strict=True):
        scaled = top * denominator
        factor = _denominator(scaled, shift, denominator << MARGIN)
        if factor != 1:
            numerators = [x * factor for x in numerators]
            denominator *= factor
        numerators.append((((scaled * factor) >> (shift - 1)) + 1) >> 1)
    return numerators, denominator
