"""The built-in cases. Each is whole numbers times a power of two, so doubles hold it exactly.

Within a family the cases run from mild to severe, so the first failure says where a solver breaks.
A name always means the same matrix: baselines depend on it.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from random import Random

import numpy as np

from exactweights.audit.case import Case
from exactweights.exact.matrix import Integers, identity

# A label, whole numbers, and the exponent of the power of two that multiplies them.
Family = Iterator[tuple[str, Integers | list[list[int]], int]]

_BASES = {
    "pair": [[1, 0], [0, 4]],
    "independent": [[1, 0, 0], [0, 4, 0], [0, 0, 9]],
    "correlated": [[4, 5, 1], [5, 9, 2], [1, 2, 3]],
}


@cache
def built_in() -> tuple[Case, ...]:
    cases = []
    for family in _FAMILIES:
        for label, wholes, exponent in family():
            name = f"{family.__name__.replace('_', '-')}/{label}"
            doubles = np.array(wholes, dtype=float)
            assert (doubles.astype(object) == np.array(wholes, dtype=object)).all(), name
            cases.append(Case(name, np.ldexp(doubles, exponent)))
    return tuple(cases)


def _draw(seed: str, height: int, width: int, reach: int) -> Integers:
    """Whole numbers from -reach to reach. Only `random()` is the same in every Python."""
    source = Random(seed)
    flat = [int(source.random() * (2 * reach + 1)) - reach for _ in range(height * width)]
    return np.array(flat, dtype=object).reshape(height, width)


def _gram(rows: Integers) -> Integers:
    return np.asarray(rows.T @ rows)


def _regular(seed: str, size: int) -> Integers:
    """A well-conditioned matrix with correlations of both signs."""
    return np.asarray(_gram(_draw(seed, size + 2, size, 3)) + identity(size) * (size + 1))


def _across(shares: Sequence[int], seed: str) -> Integers:
    """Independent rows that are orthogonal to `shares`, and span all that is."""
    size = len(shares)
    rows = (_draw(seed, size, size, 1) + np.diag([size] * size))[: size - 1]
    rows[:, -1] = 0
    return np.asarray(sum(shares) * rows - (rows @ np.array(shares, dtype=object))[:, None])


def _with_optimum(shares: Sequence[int], common: Sequence[int], seed: str) -> Integers:
    """Errors that cancel under weights in proportion to `shares`, plus one common error.

    Those weights are optimal if every member has as much of the common error. A member of share
    zero that has more of it is pressed against the bound w >= 0.
    """
    return _gram(np.vstack([_across(shares, seed), np.array(common, dtype=object)]))


def textbook() -> Family:
    yield "equal-variances", [[4, 0], [0, 4]], 0
    yield from ((name, wholes, 0) for name, wholes in _BASES.items())
    yield "correlated-pair", [[2, 1], [1, 8]], -1
    yield "weak-correlation", [[10, 1], [1, 10]], 0
    yield "strong-correlation", [[10, 9], [9, 10]], 0
    yield "opposite-biases", [[104, -2], [-2, 26]], -7
    yield "equal-biases", [[101, 81], [81, 101]], -7
    yield "large-bias", [[20, -8], [-8, 29]], -7
    yield "negative-weight", [[4, 6], [6, 10]], 0
    yield "weight-near-two", [[4, 6, 0], [6, 10, 0], [0, 0, 100]], 0
    yield "clipping-fails", [[5, 6, -2], [6, 11, 1], [-2, 1, 7]], 0
    for size in (3, 5, 8):
        yield f"equicorrelated-n{size}", 3 * identity(size) + 1, -2
        chain = [[2 ** (size - abs(i - j)) for j in range(size)] for i in range(size)]
        yield f"autoregressive-n{size}", chain, -size


def conditioning() -> Family:
    for bits in range(4, 37, 4):
        for size in (2, 3, 5, 10):
            # Curvatures from 1 up to 2**bits, beside a common error larger than them all.
            label = f"2^{bits}-n{size}"
            rows = _across([1 + i % 3 for i in range(size)], label)
            grades = np.array([[2 ** (bits * k // (size - 1))] for k in range(size - 1)], object)
            common = 2**bits * int(np.square(rows[0]).sum()) // size**2
            yield label, rows.T @ (grades * rows) + common, -common.bit_length()


def hilbert() -> Family:
    for size in range(2, 9):
        whole = math.lcm(*range(1, 2 * size))
        rows = [[whole // (i + j + 1) for j in range(size)] for i in range(size)]
        yield f"n{size}", rows, -whole.bit_length()


def small_units() -> Family:
    return _scaled(-1)


def large_units() -> Family:
    return _scaled(1)


def _scaled(sign: int) -> Family:
    for bits in (4, 8, 14, 20, 27, 34, 40, 60, 100):
        for name, wholes in _BASES.items():
            yield f"2^{sign * bits}-{name}", wholes, sign * bits


def mixed_units() -> Family:
    for bits in (6, 10, 14, 18, 22, 26, 30, 34):
        half = 2 ** (bits // 2)
        yield f"2^{bits}-independent", np.diag([2**bits, 1, 4]), -bits - 4
        for name, units in (
            ("one-large", [half, 1, 1]),
            ("graded", [1, 2 ** (bits // 4), half, 1]),
        ):
            scale = np.array(units, dtype=object)
            yield f"2^{bits}-{name}", _regular(name, len(units)) * np.outer(scale, scale), -bits - 4


def singular() -> Family:
    yield "riskless-member", [[1, 0], [0, 0]], 0
    yield "riskless-of-three", [[2, 1, 0], [1, 3, 0], [0, 0, 0]], 0
    yield "opposite-errors", [[1, -1], [-1, 1]], 0
    yield "hedge", [[1, -2], [-2, 4]], 0
    yield "proportional-errors", [[1, 2], [2, 4]], 0
    yield "sevenfold-errors", [[1, 7], [7, 49]], -7
    for size in (3, 4, 5, 8, 12, 20):
        shares = [1 + i % 4 for i in range(size)]
        for name, first in (("inside", 1), ("edge", 0), ("outside", -2)):
            wholes = _gram(_across([first, *shares[1:]], name))
            yield f"{name}-n{size}", wholes, -int(wholes.max()).bit_length()


def duplicates() -> Family:
    yield "twins", [[2, 2], [2, 2]], 0
    yield "twins-and-another", [[1, 1, 0], [1, 1, 0], [0, 0, 2]], 0
    yield "riskless-twins", [[0, 0, 0], [0, 0, 0], [0, 0, 1]], 0
    yield "triplets", [[3] * 3] * 3, 0
    yield "all-riskless", [[0] * 3] * 3, 0
    for size in (3, 4, 6, 10, 16):
        errors = _draw(f"duplicates {size}", 2 * size, size, 4)
        for name, extra in (
            ("copy", errors[:, :1] * 2),
            ("two-copies", errors[:, [0, 2]] * 2),
            ("average", errors[:, :1] + errors[:, 1:2]),
        ):
            wholes = _gram(np.hstack([errors * 2, extra]))
            yield f"{name}-n{len(wholes)}", wholes, -8
    for size, rows in ((5, 3), (8, 4), (12, 8)):
        yield f"few-rows-n{size}", _gram(_draw(f"few rows {size}", rows, size, 5)), -5


def near_duplicates() -> Family:
    for bits in range(4, 35, 5):
        for size in (2, 3, 6):
            errors = _draw(f"near {size}", 2 * size, size, 4)
            errors[:, 1] = errors[:, 0]
            wholes = _gram(errors)
            unit = int(wholes.max()).bit_length()
            apart = np.diag([1, 2] + [0] * (size - 2)).astype(object)
            yield f"2^-{bits}-n{size}", (wholes << bits) + (apart << unit), -bits - unit


def negative_weights() -> Family:
    for bits in (2, 4, 6, 8, 10, 12, 14, 16):
        big = 2**bits
        yield f"2^{bits}-n2", _with_optimum([big + 3, -big], [big] * 2, "pair"), -2 * bits
        for size in (3, 6):
            errors = _draw(f"negative {size}", 2 * size, size, 3)
            errors[:, 2:] *= big
            errors[:, 1] = errors[:, 0] * (big + 1) + errors[:, 1]
            errors[:, 0] *= big
            yield f"2^{bits}-n{size}", _gram(errors), -2 * bits - 5


def tiny_weights() -> Family:
    for bits in (8, 12, 16, 20, 24, 28, 32, 36, 40):
        for name, shares, sign in (
            ("n2", [0, 1], 1),
            ("n4", [0, 1, 2, 4], 1),
            ("negative", [0, 1, 2], -1),
        ):
            wholes = _with_optimum(shares, [2] * len(shares), name)
            unit = int(wholes.max()).bit_length()
            nudge = np.zeros_like(wholes)
            nudge[0, 1:] = nudge[1:, 0] = -sign  # draws a little weight to the first member
            yield f"2^-{bits}-{name}", (wholes << bits) + (nudge << unit), -bits - unit


def boundary() -> Family:
    yield "touching-pair", [[1, 1], [1, 2]], 0
    yield "pressed-pair", [[1, 2], [2, 5]], 0
    yield "nested", [[min(i, j) + 1 for j in range(4)] for i in range(4)], 0
    for size in (3, 4, 6, 10, 20):
        half = [(i % 2) * (1 + i % 3) for i in range(size)]
        half[-1] = 2
        for name, shares, extra in (
            ("touching", half, [0] * size),
            ("pressed", half, [not x for x in half]),
            ("mixed", half, [not x and i % 4 == 0 for i, x in enumerate(half)]),
            ("corner", [0] * (size - 1) + [1], [i % 2 for i in range(size - 1)] + [0]),
        ):
            wholes = _with_optimum(shares, [size * sum(shares) * (1 + x) for x in extra], name)
            yield f"{name}-n{size}", wholes, -int(wholes.max()).bit_length()


def negative_correlation() -> Family:
    for bits in (1, 3, 6, 10, 20, 30, 40):
        one = 2**bits
        yield f"2^-{bits}-pair", [[one, 2 - 2 * one], [2 - 2 * one, 4 * one]], -bits
        for size in (3, 8):  # every correlation just above its least, -1 / (size - 1)
            scale = np.array([1 + i % 3 for i in range(size)], dtype=object)
            even = size * one * identity(size) + 1 - one
            yield f"2^-{bits}-n{size}", even * np.outer(scale, scale), -bits - 3


def permutation() -> Family:
    wholes = np.array([[5, 6, -2, 1], [6, 11, 1, 3], [-2, 1, 7, 2], [1, 3, 2, 9]])
    for order in permutations(range(4)):
        yield "".join(str(i + 1) for i in order), wholes[np.ix_(order, order)], 0


def factor_model() -> Family:
    """A market, two sectors and noise, at about the size of yearly and of daily stock returns."""
    for period, exponent in (("yearly", -21), ("daily", -29)):
        for size in (3, 5, 10, 20, 30, 50):
            loadings = _draw(f"factors {size}", 4, size, 100)
            loadings[0] += 200
            noise = np.diag(np.square(loadings[3] + 220))
            yield f"{period}-n{size}", _gram(loadings[:3]) + noise, exponent
        for size in (4, 8, 16):
            days = _draw(f"days {size}", 64, size, 60) + _draw("market", 64, 1, 50)
            yield f"{period}-sample-n{size}", _gram(days), exponent


def size() -> Family:
    for count in (*range(1, 11), 12, 16, 17, 25, 32, 33, 50, 64, 65, 80, 100):
        wholes = _regular(f"size {count}", count)
        yield f"n{count}", wholes, -int(wholes.max()).bit_length()


_FAMILIES = (
    textbook,
    size,
    permutation,
    factor_model,
    small_units,
    large_units,
    mixed_units,
    conditioning,
    hilbert,
    negative_correlation,
    negative_weights,
    tiny_weights,
    boundary,
    singular,
    duplicates,
    near_duplicates,
)
