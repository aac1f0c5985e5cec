"""M = C + bb' is positive semidefinite, and the risk is w'Cw + (w'b)^2.

Random variables of finite variance are vectors, with inner product E[XY]. The m errors and the
constant 1 span a space of finite dimension k. In an orthonormal basis of it, the errors are the
columns of a k x m matrix E, the constant is a unit column u, and E[XY] is the dot product.
That reading is the one step here that the kernel does not see.
"""

from collections.abc import Sequence
from typing import Any

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, generalise, square
from exactweights.kernel.terms import variable
from exactweights.reasoning.search import follows
from proofs.support.check import Formula
from proofs.support.notation import definite, equal, length, risk, semidefinite, w, z
from proofs.support.theorem import theorem


def bias(E: Any, u: Any) -> Any:
    return E.T * u


def centred(E: Any, u: Any) -> Any:
    return E - u * bias(E, u).T


def covariance(E: Any, u: Any) -> Any:
    return centred(E, u).T * centred(E, u)


def moments(E: Any, u: Any) -> Any:
    return covariance(E, u) + bias(E, u) * bias(E, u).T


def split_risk(E: Any, u: Any, w: Any) -> Any:
    return risk(w, covariance(E, u)) + (w.T * bias(E, u)) ** 2


E, u = variable("E", "k", "m"), variable("u", "k")
C, M = covariance(E, u), E.T * E
mean_squared_error = length(E * w)


@theorem(shows=[semidefinite(M), semidefinite(C)], but_not=definite(M))
def moments_are_semidefinite() -> Sequence[Fact]:
    """M and C are positive semidefinite, since z'Mz and z'Cz are means of squares."""
    return (
        generalise(semidefinite(M), square(E * z)),
        generalise(semidefinite(C), square(centred(E, u) * z)),
    )


@theorem(
    given=[equal(u.T * u, 1)],
    shows=[equal(M, moments(E, u)), equal(mean_squared_error, split_risk(E, u, w))],
    but_not=equal(mean_squared_error, risk(w, C)),
)
def decomposition(total_probability_is_one: Fact) -> Sequence[Fact]:
    """M = C + bb', so the mean squared error is the variance plus the squared bias."""
    split = follows(equal(M, moments(E, u)), total_probability_is_one)
    return split, follows(equal(mean_squared_error, split_risk(E, u, w)), split)


# Nine equally likely outcomes: in an orthonormal basis each value is scaled by the root of 1/9.
rows = sympy.Matrix(
    [[1, -1, 2, 0, 4, 1, -2, 3, 2], [0, 3, 1, -1, 2, 2, 5, -3, 1], [2, 1, -2, 3, 0, -4, 1, 1, 5]]
).T
problem, weights = ew.Problem.from_residuals(rows), sympy.Matrix([3, 5, -1]) / 7
basis = [rows / 3, sympy.ones(9, 1) / 3]
INSTANCES = [
    Formula(moments, basis, problem.matrix),
    Formula(split_risk, [*basis, weights], problem.risk(weights)),
]
