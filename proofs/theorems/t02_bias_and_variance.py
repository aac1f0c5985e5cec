"""M = C + bb' is positive semidefinite, and the risk is w'Cw + (w'b)^2.

Random variables of finite variance are vectors, with inner product E[XY]. The m errors and the
constant 1 span a space of finite dimension k. In an orthonormal basis of it, the errors are the
columns of a k x m matrix E, the constant is a unit column u, and E[XY] is the dot product.
That reading is the one step here that the kernel does not see.
"""

from collections.abc import Sequence

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, generalise, show, square
from exactweights.kernel.terms import variable
from proofs.support.check import Instance
from proofs.support.model import Model
from proofs.support.notation import definite, equal, risk, semidefinite, w, z
from proofs.support.theorem import theorem

E, u = variable("E", "k", "m"), variable("u", "k")
b = E.T * u  # the means of the errors
centred = E - u * b.T
C, M = centred.T * centred, E.T * E
mean_squared_error = (E * w).T * (E * w)


@theorem(shows=[semidefinite(M), semidefinite(C)], but_not=definite(M))
def moments_are_semidefinite() -> Sequence[Fact]:
    """M and C are positive semidefinite, since z'Mz and z'Cz are means of squares."""
    return generalise(semidefinite(M), square(E * z)), generalise(
        semidefinite(C), square(centred * z)
    )


@theorem(
    given=[equal(u.T * u, 1)],
    shows=[equal(M, C + b * b.T), equal(mean_squared_error, risk(w, C) + (w.T * b) * (w.T * b))],
    but_not=equal(mean_squared_error, risk(w, C)),
)
def decomposition(total_probability_is_one: Fact) -> Sequence[Fact]:
    """M = C + bb', so the mean squared error is the variance plus the squared bias."""
    split = show(equal(M, C + b * b.T), -(b * total_probability_is_one * b.T))
    return split, w.T * split * w


# Four equally likely outcomes: in an orthonormal basis each value is scaled by the root of 1/4.
rows = sympy.Matrix([[1, 0, 2], [-1, 3, 1], [2, 1, -2], [0, -1, 3]])
problem = ew.Problem.from_residuals(rows)
best = problem.solve().weights
value = Model.of({E: rows / 2, u: sympy.ones(4, 1) / 2, w: best})
INSTANCES = [Instance(problem, best, value(risk(w, C) + (w.T * b) * (w.T * b)))]
