"""The optimum again, in mpmath floats alone, as a second opinion on the exact solver.

It is given the matrix and the bounds and nothing else, and takes another route: Cholesky factors
with a rank test for a minimiser, then a least-distance problem over the null space for least norm.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from flint import fmpq

from exactweights.errors import InputError, quote
from exactweights.exact.matrix import Matrix, Vector
from exactweights.exact.numbers import to_rational
from exactweights.progress import announce
from exactweights.qp.bounds import Bounds

MIN_DIGITS, MAX_DIGITS = 5, 4_000

Real = Any  # an mpf of a private context, which leaves mpmath's global precision alone
Point = list[Real]


@dataclass(frozen=True)
class Approximation:
    """Weights and risk as `mpf`s, computed with `digits` significant digits throughout."""

    digits: int
    weights: tuple[Real, ...]
    risk: Real

    def agreement(self, exact: Vector) -> int:
        """The digits to which the weights match, relative to the largest: from 0 to `digits`."""
        ours = (to_rational(x, "a weight", "binary") for x in self.weights)
        error = max(abs(a - b) for a, b in zip(ours, exact, strict=True))
        if not error:
            return self.digits
        whole = (max(map(abs, exact)) / error).floor()
        return min(len(str(whole)) - 1, self.digits)


def approximate(matrix: Matrix, bounds: Bounds, digits: int) -> Approximation:
    import mpmath

    if not isinstance(digits, Integral) or not MIN_DIGITS <= digits <= MAX_DIGITS:
        raise InputError(
            f"the precision is {quote(digits)}; give a whole number of digits from {MIN_DIGITS} "
            f"to {MAX_DIGITS:,}"
        )
    mp = mpmath.MPContext()
    mp.dps = int(digits)

    def real(value: fmpq | None, missing: Real = None) -> Real:
        return missing if value is None else mp.fdiv(int(value.p), int(value.q))

    M = [[mp.fdiv(x, matrix.denominator) for x in row] for row in matrix.ints.tolist()]
    lower = [real(x, mp.ninf) for x in bounds.lower]
    upper = [real(x, mp.inf) for x in bounds.upper]
    size = len(M)
    w = [min(max(mp.zero, a), b) for a, b in zip(lower, upper, strict=True)]
    last = 0
    for last in sorted(range(size), key=lambda i: M[i][i]):
        wanted = w[last] + 1 - mp.fsum(w)
        w[last] = min(max(wanted, lower[last]), upper[last])
        if w[last] == wanted:
            break
    # Where the weights sum to one, adding c11' changes the risk only by the constant c.
    c = min((M[i][i] for i in range(size) if M[i][i]), default=mp.one)
    S = [[x + c for x in row] for row in M]
    w, loose = _minimise(mp, S, [mp.one] * size, lower, upper, w, last)
    w = _least_norm(mp, S, lower, upper, w, loose)
    risk = mp.fdot(w, [mp.fdot(row, w) for row in M])
    public = [mpmath.mpmathify(x) for x in (*w, risk)]  # with no rounding
    return Approximation(int(digits), tuple(public[:-1]), public[-1])


class _Cholesky:
    """LL' for a growing set of members, which turns away any that depends on the others."""

    def __init__(self, mp: Any, S: Sequence[Point]) -> None:
        self.mp, self.S = mp, S
        self.sizes = [mp.sqrt(row[i]) for i, row in enumerate(S)]
        self.members: list[int] = []
        self.rows: list[Point] = []

    def add(self, j: int) -> Point | None:
        """Add member j. If it is dependent, return instead how the members combine to make it."""
        mp = self.mp
        row = self._forward([self.S[j][i] for i in self.members])
        pivot, mix = self.S[j][j] - mp.fdot(row, row), self._backward(row)
        reach = self.sizes[j] + mp.fdot(map(abs, mix), (self.sizes[i] for i in self.members))
        if pivot <= 4 * mp.eps * reach**2:  # no more than rounding could have put there
            return mix
        self.members.append(j)
        self.rows.append([*row, mp.sqrt(pivot)])
        return None

    def remove(self, j: int) -> None:
        k = self.members.index(j)
        later, self.members, self.rows = self.members[k + 1 :], self.members[:k], self.rows[:k]
        for i in later:
            self.add(i)

    def solve(self, right: Point) -> Point:
        return self._backward(self._forward([right[i] for i in self.members]))

    def _forward(self, right: Point) -> Point:
        y: Point = []
        for row, b in zip(self.rows, right, strict=True):
            y.append((b - self.mp.fdot(row, y)) / row[-1])
        return y

    def _backward(self, right: Point) -> Point:
        x: Point = []  # last entry first
        for k in reversed(range(len(right))):
            column = [row[k] for row in reversed(self.rows[k:])]
            x.append((right[k] - self.mp.fdot(column, x)) / column[-1])
        return x[::-1]


def _minimise(
    mp: Any, S: list[Point], a: Point, lower: Point, upper: Point, x: Point, first: int
) -> tuple[Point, list[int]]:
    """Minimise x'Sx with a'x kept as it is. Also return the members that no bound holds firmly."""
    size, x, factor = len(x), list(x), _Cholesky(mp, S)
    for i in [first, *(i for i in range(size) if i != first and lower[i] < x[i] < upper[i])]:
        announce("cross-checking: factoring row %d", len(factor.members) + 1)
        factor.add(i)
    tried = set()

    def gradient() -> Point:
        used = [i for i in range(size) if x[i]]
        return [mp.fdot((row[i], x[i]) for i in used) for row in S]

    while True:
        free = factor.members
        announce("cross-checking with %d free weights", len(free))
        u, v, a_free = factor.solve(gradient()), factor.solve(a), [a[i] for i in free]
        multiplier = mp.fdot(a_free, u) / mp.fdot(a_free, v)
        steps = (
            {i: multiplier * q - p for i, p, q in zip(free, u, v, strict=True)} if free[1:] else {}
        )
        ends = {i: upper[i] if d > 0 else lower[i] for i, d in steps.items() if d}
        length, held = (
            min(((end - x[i]) / steps[i], i) for i, end in ends.items()) if ends else (1, 0)
        )
        for i, d in steps.items():
            x[i] = min(max(x[i] + min(length, 1) * d, lower[i]), upper[i])
        if length < 1:
            x[held] = ends[held]
            factor.remove(held)
            continue
        scale = mp.fdot(map(abs, x), factor.sizes)
        pushes = [
            (g - multiplier * b) / (scale * s)
            for g, b, s in zip(gradient(), a, factor.sizes, strict=True)
        ]
        face = tuple(None if i in free else value for i, value in enumerate(x))
        for j in sorted(range(size), key=lambda i: -abs(pushes[i])):
            eager = abs(pushes[j]) > 8 * mp.eps and x[j] != (
                lower[j] if pushes[j] > 0 else upper[j]
            )
            # Rounding can undo a step, so never take the same one twice.
            if eager and face[j] is not None and (face, j) not in tried:
                tried.add((face, j))
                if factor.add(j) is None:
                    break
        else:
            return x, [
                i for i in range(size) if abs(pushes[i]) < mp.sqrt(mp.eps) and lower[i] < upper[i]
            ]


def _least_norm(
    mp: Any, S: list[Point], lower: Point, upper: Point, x: Point, loose: list[int]
) -> Point:
    """Move x along the null space of S, within the bounds, as near the origin as it will go."""
    factor = _Cholesky(mp, S)
    flats: list[Point] = []
    for j in loose:
        announce("cross-checking: testing member %d for dependence", j + 1)
        if (mix := factor.add(j)) is not None:
            entries = dict(zip(factor.members, mix, strict=True)) | {j: -mp.one}
            # Twice over, since one pass of Gram-Schmidt loses orthogonality.
            flat = _without(mp, flats + flats, [entries.get(i, mp.zero) for i in range(len(x))])
            flats.append([value / mp.norm(flat) for value in flat])
    if not flats:
        return x
    y, Q = _without(mp, flats, x), list(zip(*flats, strict=True))
    # Find the shortest t with y + Qt within bounds, which is Gt >= h.
    sides = [(sign, i, end[i]) for sign, end in ((1, lower), (-1, upper)) for i in loose]
    sides = [side for side in sides if mp.isfinite(side[2])]
    G = [[sign * q for q in Q[i]] for sign, i, _ in sides]
    h = [sign * (end - y[i]) for sign, i, end in sides]
    # Eased bounds show which ones bind, and the true ones then fix t.
    eased = [value - mp.cbrt(mp.eps) * mp.norm(x) / 100 for value in h]
    if any(value > 0 for value in eased):
        gram, count = [[mp.fdot(p, q) for q in G] for p in G], len(G)
        first = eased.index(max(eased))
        a = [value / eased[first] for value in eased]
        dual = [
            [g + p * q for g, q in zip(row, a, strict=True)] for row, p in zip(gram, a, strict=True)
        ]
        start = [mp.one if k == first else mp.zero for k in range(count)]
        u, _ = _minimise(mp, dual, a, [mp.zero] * count, [mp.inf] * count, start, first)
        binding = _Cholesky(mp, gram)
        for k in sorted((k for k in range(count) if u[k]), key=lambda k: -u[k]):
            binding.add(k)
        multipliers = binding.solve(h)
        t = [mp.fdot(multipliers, [G[k][j] for k in binding.members]) for j in range(len(flats))]
        y = [value + mp.fdot(row, t) for value, row in zip(y, Q, strict=True)]
    return [min(max(value, a), b) for value, a, b in zip(y, lower, upper, strict=True)]


def _without(mp: Any, directions: list[Point], vector: Point) -> Point:
    """The vector less its part along each unit direction in turn."""
    for direction in directions:
        part = mp.fdot(direction, vector)
        vector = [x - part * d for x, d in zip(vector, direction, strict=True)]
    return vector
