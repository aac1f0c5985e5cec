"""Exact solutions and null spaces of symmetric integer matrices, singular or not."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat, nmod_mat

from exactweights.exact.blas import quiet_blas
from exactweights.exact.matrix import (
    ZERO,
    Integers,
    Vector,
    block,
    from_flint,
    over_one_denominator,
    primitive,
    to_flint,
)
from exactweights.exact.refinement import candidates

PRIME = 2**61 - 1
LONG_BITS = 256
REFINE_FROM = 96  # FLINT's own solver is quicker on fewer unknowns


def independent_columns(matrix: fmpz_mat) -> list[int]:
    """Columns that are surely independent, and span the rest unless PRIME divides some minor."""
    return _pivots(*nmod_mat(matrix, PRIME).rref())


def _pivots(echelon: fmpz_mat | nmod_mat, rank: int) -> list[int]:
    pivots, column = [], 0
    for row in range(rank):
        while not echelon[row, column]:
            column += 1
        pivots.append(column)
        column += 1
    return pivots


def column_bases(matrix: fmpz_mat) -> Iterator[list[int]]:
    """The quick choice of columns, then the certain one for a caller whose check has failed.

    In a symmetric matrix, either choice marks a nonsingular principal submatrix.
    """
    yield independent_columns(matrix)
    echelon, _, rank = matrix.rref()
    yield _pivots(echelon, rank)


@dataclass(frozen=True, eq=False)
class Factor:
    """A symmetric matrix, without the `dependent` rows and columns that would make it singular."""

    ints: Integers
    matrix: fmpz_mat
    indices: Sequence[int]
    dependent: Sequence[int]

    def solve(self, right: Mapping[int, fmpq]) -> dict[int, fmpq]:
        values = _solve_regular(self.ints, self.matrix, [right[i] for i in self.indices])
        return dict(zip(self.indices, values, strict=True))


def factors(ints: Integers, indices: Sequence[int]) -> Iterator[Factor]:
    """One for each of the `column_bases`. The rows and columns go by the `indices`."""
    matrix = to_flint(ints)
    for basis in column_bases(matrix):
        if len(basis) == len(ints):
            yield Factor(ints, matrix, indices, ())
        else:
            part, kept = block(ints, basis), [indices[k] for k in basis]
            yield Factor(part, to_flint(part), kept, sorted(set(indices).difference(kept)))


def solve(ints: Integers, right: Vector) -> list[fmpq] | None:
    """A solution of Ax = b for symmetric A, or None if there is none.

    Of many solutions, this is one that is zero at dependent columns.

    >>> A = np.array([[2, 2], [2, 2]], dtype=object)
    >>> solve(A, [fmpq(1), fmpq(1)]), solve(A, [fmpq(1), fmpq(2)])
    ([1/2, 0], None)
    """
    for factor in factors(ints, range(len(ints))):
        values = factor.solve(dict(enumerate(right)))
        solution = [values.get(i, ZERO) for i in range(len(ints))]
        if not factor.dependent or _solves(to_flint(ints), solution, right):
            return solution
    return None


def _solves(matrix: fmpz_mat, solution: Vector, right: Vector) -> bool:
    (x, below_x), (b, below_b) = over_one_denominator(solution), over_one_denominator(right)
    return matrix * x * below_b == b * below_x


def _solve_regular(ints: Integers, matrix: fmpz_mat, right: Vector) -> list[fmpq]:
    size = len(right)
    if not any(right):
        return [ZERO] * size
    top, bottom = over_one_denominator(right)
    if size >= REFINE_FROM:
        with quiet_blas():
            for numerators, denominator in candidates(ints, from_flint(top)[:, 0]):
                if matrix * fmpz_mat(size, 1, numerators) == top * denominator:
                    below = denominator * bottom
                    return [fmpq(x, below) for x in numerators]
    system, sides = fmpq_mat(matrix), fmpq_mat(top)
    if ints[0, 0].bit_length() > LONG_BITS:
        # With unrelated denominators, a row needs only a small part of the common one.
        contents = np.array([[math.gcd(*row)] for row in ints.tolist()], dtype=object)
        system = fmpq_mat(to_flint(ints // contents))
        sides = fmpq_mat([[b / c] for b, c in zip(sides.entries(), contents[:, 0], strict=True)])
    return (system.solve(sides) / bottom).entries()


def null_space(ints: Integers, most: int | None = None) -> dict[int, list[int]]:
    """A basis of the null space of symmetric A, or only its first `most` vectors.

    There is one vector for each column j that depends on earlier ones. It is positive at j, and
    zero after j and at the other dependent columns.

    >>> null_space(np.array([[1, -2], [-2, 4]], dtype=object))
    {1: [2, 1]}
    """
    size, matrix = len(ints), to_flint(ints)
    for basis in column_bases(matrix):
        dependent = sorted(set(range(size)) - set(basis))[:most]
        if not dependent:
            return {}
        vectors = block(ints, range(size), dependent) * 0
        top, bottom = _combinations(ints, basis, dependent)
        vectors[basis] = -from_flint(top)
        vectors[dependent, range(len(dependent))] = bottom
        triangular = not any(vectors[j + 1 :, k].any() for k, j in enumerate(dependent))
        if triangular and (matrix * to_flint(vectors)).is_zero():
            break
    return {j: primitive(v) for j, v in zip(dependent, vectors.T.tolist(), strict=True)}


def _combinations(ints: Integers, basis: list[int], dependent: list[int]) -> tuple[fmpz_mat, int]:
    """The coefficients that make the dependent columns from the basis, over one denominator."""
    part, targets = block(ints, basis), block(ints, basis, dependent)
    matrix = to_flint(part)
    if len(dependent) > 8 and basis:  # FLINT shares its work among many right-hand sides
        solution = fmpq_mat(matrix).solve(fmpq_mat(to_flint(targets)))
    else:
        columns = [_solve_regular(part, matrix, list(map(fmpq, b))) for b in targets.T.tolist()]
        solution = fmpq_mat(columns).transpose()
    top, bottom = solution.numer_denom()
    return top, int(bottom)
