"""Decide exactly whether a symmetric integer matrix A is positive semidefinite.

A yes is a `Proof`: an invertible triangular T, a scale s > 0 and a triangular G, such that each
row of s T'AT - GG' is strictly diagonally dominant, or is zero along with its row of G.
A no is a `Witness`: an integer vector v with v'Av < 0.

Floats propose T, G and v. When they fail, fraction-free elimination finds T with T'AT diagonal.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray

from exactweights.exact.blas import quiet_blas
from exactweights.exact.linear import null_space
from exactweights.exact.matrix import (
    GRID,
    Integers,
    Matrix,
    block,
    from_flint,
    identity,
    primitive,
    to_flint,
)

FLOATS_FROM = 9  # elimination is quicker on smaller matrices, and its proof is easier to read
MAX_ROUNDS = 12  # each one gains about 40 bits of conditioning
FINE = 20  # bits of G below the square root of the grid's unit

Entries = list[list[int]]


@dataclass(frozen=True)
class Evidence:
    basis: Entries  # column j of T, from its first nonzero entry down to T[j, j]
    scale: fmpq
    factor: Entries  # the rows of G, without trailing zeros


@dataclass(frozen=True)
class Proof:
    definite: bool
    evidence: Callable[[], Evidence]  # laid out on demand: few callers write a certificate


@dataclass(frozen=True)
class Witness:
    vector: list[int]


def decide(matrix: Matrix) -> Proof | Witness:
    """Prove or refute that A, the matrix's integers, is positive semidefinite.

    >>> decide(Matrix(np.array([[1, -2], [-2, 4]], dtype=object))).evidence().basis
    [[1], [2, 1]]
    >>> decide(Matrix(np.array([[1, 2], [2, 1]], dtype=object)))
    Witness(vector=[1, -1])
    """
    ints = matrix.ints
    if len(ints) >= FLOATS_FROM:
        with quiet_blas():
            return _by_floats(matrix) or _by_elimination(ints)
    outcome = _by_elimination(ints)
    if isinstance(outcome, Witness):  # an eigenvector usually rounds to a simpler one
        return _rounded_witness(matrix) or outcome
    return outcome


def prove(matrix: Matrix) -> Proof:
    """The proof for a matrix that is positive semidefinite by construction."""
    outcome = decide(matrix)
    assert isinstance(outcome, Proof), "the matrix is positive semidefinite by construction"
    return outcome


def _by_elimination(ints: Integers) -> Proof | Witness:
    """Bareiss elimination on [A | I]. The right half becomes T', and the left half T'A."""
    size = len(ints)
    rows = [row + [0] * i + [1] + [0] * (size - i - 1) for i, row in enumerate(ints.tolist())]
    previous, definite = 1, True
    for k, row in enumerate(rows):
        pivot = row[k]
        if pivot < 0:
            return Witness(primitive(row[size:]))
        if pivot == 0:
            definite = False
            for j in range(k + 1, size):
                if row[j]:  # no curvature but some slope: far enough along, the form is negative
                    reach = (abs(rows[j][j]) // abs(row[j]) + 1) * (1 if row[j] < 0 else -1)
                    pairs = zip(row[size:], rows[j][size:], strict=True)
                    return Witness(primitive([reach * a + b for a, b in pairs]))
            continue
        for i in range(k + 1, size):
            below, lead = rows[i], row[i]
            for j in (*range(i, size + k + 1), size + i):  # the rest is symmetric, or zero
                below[j] = (pivot * below[j] - lead * row[j]) // previous
        previous = pivot
    return Proof(definite, partial(_eliminated, rows))


def _by_floats(matrix: Matrix) -> Proof | Witness | None:
    ints, outcome = matrix.ints, _prove_definite(matrix, rounds=0)
    if outcome:
        return outcome
    # A null vector splits off a row of zeros. What is left has to be definite.
    size, null = len(ints), null_space(ints)
    kept = [j for j in range(size) if j not in null]
    core = block(ints, kept)
    outcome = _prove_definite(Matrix(core), MAX_ROUNDS) if kept else _by_elimination(core)
    if isinstance(outcome, Witness):
        return Witness(_spread(outcome.vector, kept, size))
    if outcome is None or not null:
        return outcome
    return Proof(False, partial(_with_null_vectors, outcome, kept, null))


def _prove_definite(matrix: Matrix, rounds: int) -> Proof | Witness | None:
    """Look for G. While none is found, improve the conditioning by an exact change of basis."""
    ints = matrix.ints
    if min(ints.diagonal()) <= 0:
        return _rounded_witness(matrix)
    exponents, grid = matrix.in_floats
    highest = int(exponents.max())
    balance = np.array([1 << k for k in (highest - exponents).tolist()], dtype=object)
    factor = _dominant_factor(grid)
    if factor is not None:
        scale = fmpq(2) ** (GRID + 2 * FINE - 2 * highest)
        return Proof(True, partial(_factored, balance, scale, factor))
    lower = _cholesky(grid, 8.0 * len(ints))
    if lower is None:
        return _rounded_witness(matrix)
    if rounds == 0:
        return None
    inverse = np.rint(np.ldexp(np.tril(np.linalg.inv(lower)).T, GRID // 2 + FINE))
    if not (np.abs(inverse).max() < 2.0**62 and inverse.diagonal().all()):
        return None
    change = inverse.astype(np.int64).astype(object) * balance[:, None]
    step = to_flint(change)
    improved = from_flint(step.transpose() * (to_flint(ints) * step))
    outcome = _prove_definite(Matrix(improved), rounds - 1)
    if isinstance(outcome, Witness):
        return Witness(primitive((change @ np.array(outcome.vector, dtype=object)).tolist()))
    return outcome and Proof(True, partial(_after_change, outcome, change))


def _cholesky(grid: NDArray[np.float64], shift: float) -> NDArray[np.float64] | None:
    try:
        return np.linalg.cholesky(grid + shift * np.identity(len(grid))).astype(float)
    except np.linalg.LinAlgError:
        return None


def _dominant_factor(grid: NDArray[np.float64]) -> NDArray[np.int64] | None:
    """An integer G with X - GG' / 4**FINE strictly dominant whenever floor(X) = grid, or None."""
    size = len(grid)
    lower = _cholesky(grid, -32.0 * (size + 8))
    if lower is None or np.abs(grid).max() > 2.0**GRID:
        return None
    coarse = np.rint(lower)
    fine = np.rint(np.ldexp(lower - coarse, FINE))
    # With rows this short, Cauchy-Schwarz keeps every partial sum below 2**53: BLAS cannot round.
    if not max(np.square(part).sum(axis=1).max() for part in (coarse, fine)) < 2.0**52:
        return None
    whole, mixed, small = (
        (a @ b.T).astype(np.int64) for a, b in ((coarse, coarse), (coarse, fine), (fine, fine))
    )
    rest = grid.astype(np.int64) - whole - ((mixed + mixed.T) >> FINE) - (small >> 2 * FINE)
    # Three floors put each entry less than 2 from the truth. The first test rules out overflow.
    sizes = np.abs(rest)
    if sizes.max() >= 2**40 or (2 * rest.diagonal() <= sizes.sum(axis=1) + 2 * size).any():
        return None
    return np.asarray(np.ldexp(coarse, FINE) + fine, dtype=np.int64)


def _rounded_witness(matrix: Matrix) -> Witness | None:
    """A coarse rounding of the lowest eigenvector that is exactly negative, if there is one."""
    ints, size, diagonal = matrix.ints, len(matrix), matrix.ints.diagonal().tolist()
    if min(diagonal) < 0:
        return Witness(_spread([1], [diagonal.index(min(diagonal))], size))
    for i in (i for i in range(size) if diagonal[i] == 0):
        for j in np.flatnonzero(ints[i]).tolist():
            pair = _by_elimination(block(ints, [i, j]))
            assert isinstance(pair, Witness)
            return Witness(_spread(pair.vector, [i, j], size))
    exponents, grid = matrix.in_floats
    values, vectors = np.linalg.eigh(grid)
    if values[0] > -2.0 * size:  # within the error of the grid
        return None
    balance = [1 << k for k in (exponents.max() - exponents).tolist()]
    lowest = vectors[:, 0] / np.abs(vectors[:, 0]).max()
    sharp = [round(x * 2.0**50) * b for x, b in zip(lowest.tolist(), balance, strict=True)]
    return simplest_witness(ints, sharp)


def simplest_witness(ints: Integers, vector: list[int]) -> Witness | None:
    """The coarsest rounding of the vector that has v'Av < 0, if there is one."""
    largest, matrix = max(map(abs, vector)), to_flint(ints)
    peak = largest if next(x for x in vector if x) > 0 else -largest
    for top in (1, 2, *(10**k for k in (1, 2, 4, 7, 10, 14, 20) if 10**k < largest), largest):
        v = fmpz_mat([[round(fmpq(x * top, peak))] for x in vector])
        if (v.transpose() * (matrix * v))[0, 0] < 0:
            return Witness(primitive(list(map(int, v.entries()))))
    return None


def _eliminated(rows: Entries) -> Evidence:
    columns = [primitive(row[len(rows) :]) for row in rows]
    return Evidence(_trimmed(columns), fmpq(1), [[] for _ in rows])


def _factored(balance: Integers, scale: fmpq, factor: NDArray[np.int64]) -> Evidence:
    rows = [row[: i + 1] for i, row in enumerate(factor.tolist())]
    return Evidence([[x] for x in balance], scale, rows)


def _after_change(proof: Proof, change: Integers) -> Evidence:
    """The evidence for A, from a proof for change' A change."""
    inner, later = proof.evidence(), identity(len(change))
    for j, column in enumerate(inner.basis):
        later[j + 1 - len(column) : j + 1, j] = column
    basis = from_flint(to_flint(change) * to_flint(later))
    return Evidence(_trimmed(basis.T.tolist()), inner.scale, inner.factor)


def _with_null_vectors(proof: Proof, kept: list[int], null: dict[int, list[int]]) -> Evidence:
    """The evidence for A, from its null vectors and a proof for the rows that they leave."""
    inner, columns, size = proof.evidence(), dict(null), len(kept) + len(null)
    factor: Entries = [[] for _ in range(size)]
    for k, (column, row) in enumerate(zip(inner.basis, inner.factor, strict=True)):
        columns[kept[k]] = _spread(column, kept[k + 1 - len(column) : k + 1], size)
        factor[kept[k]] = row
    return Evidence(_trimmed([columns[j] for j in range(size)]), inner.scale, factor)


def _spread(values: list[int], places: list[int], size: int) -> list[int]:
    vector = [0] * size
    for place, value in zip(places, values, strict=True):
        vector[place] = value
    return vector


def _trimmed(columns: Entries) -> Entries:
    starts = (next(i for i, x in enumerate(column) if x) for column in columns)
    return [columns[j][start : j + 1] for j, start in enumerate(starts)]
