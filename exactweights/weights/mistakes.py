"""The catalogue of known mistakes: what each would give for a problem, and what to say of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from exactweights.exact import linear
from exactweights.exact.matrix import ZERO, Matrix, Vector, from_flint, normalised, times, to_flint
from exactweights.weights.bounds import Bounds
from exactweights.weights.moments import Moments
from exactweights.weights.optimum import sum_to_one


@dataclass(frozen=True, eq=False)
class Mistake:
    name: str
    feedback: str
    matrix: Matrix  # what is taken for M
    weights: Vector  # what is taken for the optimum


def mistakes(moments: Moments, bounds: Bounds) -> Iterator[Mistake]:
    """Each mistake that this problem leaves room for. It may happen to give the right answer."""
    M, C = moments.matrix, moments.covariance

    def with_matrix(name: str, feedback: str, matrix: Matrix) -> Iterator[Mistake]:
        if (matrix - M).ints.any():
            yield Mistake(name, feedback, matrix, sum_to_one(matrix, bounds, False).point)

    yield from with_matrix(
        "used C for M", "The risk is variance plus squared bias, so use M = C + bb'.", C
    )
    diagonal = Matrix.diagonal_of(M.diagonal())
    halved = M + diagonal
    yield from with_matrix(
        "forgot to double the cross term",
        "Each pair of members enters the risk twice, as 2 w[i] w[j] M[i, j].",
        Matrix(halved.ints, 2 * halved.denominator),
    )
    independent = Matrix.diagonal_of(C.diagonal())
    for matrix in (diagonal, independent + M - C, independent):
        if (C - independent).ints.any() or matrix is diagonal:
            feedback = "The entries off the diagonal count too, unless they are zero."
            yield from with_matrix("ignored covariance", feedback, matrix)

    free = sum_to_one(M, Bounds.none(len(M)), moments.definite).point
    if min(free) < 0:
        yield Mistake(
            "clipped negative weights",
            "Setting negative weights to zero and rescaling need not give the optimum: solve "
            "again without those members.",
            M,
            normalised([max(x, ZERO) for x in free]),
        )
    if linear.null_space(M.ints, most=1) and sum(shares := _pseudo_inverse_of_ones(M), ZERO):
        yield Mistake(
            "used the pseudo-inverse",
            "For singular M, the pseudo-inverse ignores the null space, where the risk is zero.",
            M,
            normalised(shares),
        )


def _pseudo_inverse_of_ones(M: Matrix) -> Vector:
    """A multiple of pinv(M) 1, which is My for any y with MMMy = M1."""
    cube = from_flint(to_flint(M.ints) ** 3)
    y = linear.solve(cube, list(map(fmpq, np.sum(M.ints, axis=1))))
    assert y is not None, "M1 lies in the range of M"
    return times(M.ints, y)
