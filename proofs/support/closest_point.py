"""The existence argument of theorem 5, computed exactly for a given matrix.

A factor with M = A'A needs square roots in general. So this takes M = B'DB, with D diagonal and
positive, and measures the squared length of a point y as y'Dy. That is A = sqrt(D) B.
"""

from dataclasses import dataclass
from typing import Any

import sympy
from sympy import ImmutableMatrix as Matrix

import exactweights as ew


@dataclass(frozen=True)
class ClosestPoint:
    B: Matrix  # one row for each unit of rank
    D: Matrix
    centre: Matrix  # the image Bw of the equal weights
    directions: Matrix  # its columns are a basis of the affine image's directions
    point: Matrix  # the point of the image that is closest to the origin
    risk: sympy.Rational  # its squared length
    weights: Matrix  # the shortest weights that have it for their image


def closest_point(M: Any) -> ClosestPoint:
    """The factor of M, the affine image of the weights that sum to one, and its closest point.

    >>> found = closest_point([[2, 2, 0], [2, 2, 0], [0, 0, 4]])
    >>> found.B, found.D.diagonal()
    (Matrix([
    [1, 1, 0],
    [0, 0, 1]]), Matrix([[2, 4]]))
    >>> found.point.T, found.risk, found.weights.T
    (Matrix([[2/3, 1/3]]), 4/3, Matrix([[1/3, 1/3, 1/3]]))
    """
    rest = ew.Problem(M).matrix  # read exactly, and refused unless semidefinite
    size, rows, pivots = rest.rows, [], []
    for j in range(size):  # complete the square in each member in turn
        if rest[j, j]:
            rows.append(rest[j, :] / rest[j, j])
            pivots.append(rest[j, j])
            rest -= rest[:, j] * rows[-1]
    B, D = Matrix.vstack(Matrix.zeros(0, size), *rows), Matrix.diag(*pivots)

    ones = Matrix.ones(size, 1)
    centre, spread = B * ones / size, B * (Matrix.eye(size) - ones * ones.T / size)
    V = Matrix.hstack(Matrix.zeros(len(rows), 0), *spread.columnspace())
    point = centre - V * (V.T * D * V).inv() * V.T * D * centre
    weights = B.col_join(ones.T).pinv() * point.col_join(Matrix([1]))
    return ClosestPoint(B, D, centre, V, point, (point.T * D * point)[0], Matrix(weights))
