"""A column of exact numbers, cut into slices so short that BLAS multiplies them without error."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactweights.exact.doubles import Reals, Wholes, aligned, noise_of
from exactweights.exact.matrix import Integers, Matrix
from exactweights.exact.numbers import Floats, looks_rounded, noise
from exactweights.exact.reading import AT_ONCE_FROM, read_cells

BITS = 20
MASK = 2**BITS - 1
MOST_SHIFT = 60  # decimal places between the coarsest and the finest number of a column


@dataclass(frozen=True, eq=False)
class Slices:
    """The integers sum(parts[k] << shifts[k]), where no part is larger than 2**BITS."""

    parts: Reals
    shifts: Sequence[int]

    @staticmethod
    def of(words: Sequence[tuple[Wholes | Integers, int]], bits: int) -> "Slices":
        """From words with their shifts. Each has `bits` bits and no sign, except the last."""
        *lower, (top, top_shift) = words
        parts = [
            ((word >> low) & (2 ** min(BITS, bits - low) - 1), shift + low)
            for word, shift in lower
            for low in range(0, bits, BITS)
        ]
        length = max(int(top.max()), -int(top.min()) - 1).bit_length()
        *lows, last = range(0, max(length, 1), BITS)
        parts += [((top >> low) & MASK, top_shift + low) for low in lows]
        parts.append((top >> last, top_shift + last))
        return Slices(np.array([part for part, _ in parts], dtype=float), [s for _, s in parts])

    def __len__(self) -> int:
        return int(self.parts.shape[1])

    def __getitem__(self, rows: slice) -> "Slices":
        return Slices(self.parts[:, rows], self.shifts)


@dataclass(frozen=True, eq=False)
class Column:
    numerators: Slices | Integers
    denominator: int = 1
    level: float = 0.0  # of rounding noise, as in a reading

    @staticmethod
    def ones(rows: int) -> "Column":
        return Column(Slices(np.ones((1, rows)), [0]))

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, rows: slice) -> "Column":
        return replace(self, numerators=self.numerators[rows])

    @property
    def depth(self) -> int:
        """How many slices it takes."""
        if isinstance(self.numerators, Slices):
            return len(self.numerators.shifts)
        return int(np.abs(self.numerators).max()).bit_length() // BITS + 1

    def slices(self) -> Slices:
        whole = self.numerators
        return whole if isinstance(whole, Slices) else Slices.of([(whole, 0)], 0)

    def ints(self) -> Integers:
        cut = self.numerators
        if not isinstance(cut, Slices):
            return cut
        shifts = np.array(cut.shifts, dtype=object)[:, None]
        return np.asarray((cut.parts.astype(np.int64).astype(object) << shifts).sum(axis=0))

    def rough(self) -> Reals:
        """The values as doubles."""
        cut = self.numerators
        if isinstance(cut, Slices) and max(*cut.shifts, self.denominator.bit_length()) < 900:
            return np.asarray(np.ldexp(1.0, cut.shifts) @ cut.parts / float(self.denominator))
        return Matrix(self.ints(), self.denominator).doubles()

    def signs(self) -> Wholes:
        """However a number was cut, it has a negative slice just if it is negative."""
        parts = self.slices().parts
        return np.where((parts < 0).any(axis=0), -1, parts.any(axis=0))


def side_by_side(columns: Sequence[Column]) -> Matrix:
    common = math.lcm(*(column.denominator for column in columns))
    return Matrix(np.array([c.ints() * (common // c.denominator) for c in columns]).T, common)


def read_column(cells: NDArray[Any], floats: Floats, place: Callable[[int], str]) -> Column:
    """Whole arrays at once where their type allows, and otherwise cell by cell."""
    kind, found = cells.dtype, None
    if len(cells) >= AT_ONCE_FROM:
        if kind.kind in "iu" and np.can_cast(kind, np.int64):
            found = Column(Slices.of([(cells.astype(np.int64), 0)], 0))
        elif kind in (np.float64, np.float32) and np.isfinite(cells).all():
            found = _binary(cells) if floats == "binary" else _decimal(cells)
    if found is not None:
        return found
    matrix, level = read_cells(cells, floats, place)
    matrix = matrix.reduced()
    return Column(matrix.ints, matrix.denominator, level)


def _binary(cells: NDArray[Any]) -> Column:
    """Peel off the top bits until none are left. Gaps between the exponents cost nothing."""
    bits, rest = _bits(cells), cells.astype(float)
    last_bits = 2 ** (54 - looks_rounded(bits)[0]) - 1
    level = noise(bits) if (rest.view(np.int64) & last_bits).any() else 0.0
    parts, exponents = [], []
    while peak := max(rest.max(), -rest.min()):
        exponent = math.frexp(peak)[1] - BITS
        parts.append(np.trunc(_scaled(rest, -exponent)))
        exponents.append(exponent)
        rest -= _scaled(parts[-1], exponent)
    lowest = min([0, *exponents])
    slices = Slices(np.array(parts or [rest]), [e - lowest for e in exponents] or [0])
    return Column(slices, 2**-lowest, level)


def _scaled(values: Reals, exponent: int) -> Reals:
    return values * 2.0**exponent if abs(exponent) < 1000 else np.ldexp(values, exponent)


def _decimal(cells: NDArray[Any]) -> Column | None:
    """None if the exponents range too widely."""
    # The shortest decimal of a float32 is also the shortest of the double nearest to it.
    doubles = cells if cells.dtype == np.float64 else cells.astype(str).astype(float)
    digits, shifts, places = aligned(doubles, 10)
    if shifts.max() > MOST_SHIFT:
        return None
    return Column(
        _times_powers_of_ten(digits, shifts), 10**places, noise_of(digits, 10, _bits(cells))
    )


def _bits(cells: NDArray[Any]) -> int:
    return int(np.finfo(cells.dtype).nmant) + 1


def _times_powers_of_ten(digits: Wholes, shifts: Wholes) -> Slices:
    """Long multiplication, in base 2**BITS."""
    left = Slices.of([(np.abs(digits), 0)], 0).parts.astype(np.int64)
    right = _powers_of_ten()[: (10 ** int(shifts.max())).bit_length() // BITS + 1, shifts]
    product = np.zeros((len(left) + len(right), len(digits)), dtype=np.int64)
    for k, part in enumerate(left):
        product[k : k + len(right)] += part * right
    for k in range(len(product) - 1):
        product[k + 1] += product[k] >> BITS
    product &= MASK
    used = [k for k, part in enumerate(product) if k == 0 or part.any()]
    return Slices(product[used] * np.sign(digits).astype(float), [k * BITS for k in used])


@cache
def _powers_of_ten() -> Wholes:
    powers = np.array([10**k for k in range(MOST_SHIFT + 1)], dtype=object)
    return np.array([(powers >> low) & MASK for low in range(0, 4 * MOST_SHIFT, BITS)], np.int64)
