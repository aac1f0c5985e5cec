"""False: "a slip in the cross term turns the risk into 4w^2 - 3w + 4".

For M = [[1, 1/2], [1/2, 4]] the risk of (w, 1 - w) is 4w^2 - 7w + 4. The cross term vanishes at
w = 1, so no coefficient on it can change the value there, which is 1. The other polynomial is 5.
"""

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, show
from exactweights.kernel.terms import Term, term, variable
from proofs.support.check import Instance
from proofs.support.notation import equal
from proofs.support.theorem import theorem

w, k = variable("w"), variable("k")


def with_cross_term(k: Term | int, w: Term) -> Term:
    return w * w + 4 * (1 - w) * (1 - w) + k * w * (1 - w)


def alleged(w: Term) -> Term:
    return 4 * w * w - 3 * w + 4


@theorem(
    shows=[equal(with_cross_term(1, w), 4 * w * w - 7 * w + 4)],
    but_not=equal(with_cross_term(1, w), alleged(w)),
    scope="m = 2",
)
def the_true_risk() -> Fact:
    """With the right coefficient, 1, the risk is 4w^2 - 7w + 4."""
    return show(equal(with_cross_term(1, w), 4 * w * w - 7 * w + 4))


@theorem(
    shows=[equal(alleged(term(1)) - with_cross_term(k, term(1)), 4)],
    but_not=equal(alleged(w), with_cross_term(k, w)),
    scope="m = 2",
)
def no_coefficient_gives_it() -> Fact:
    """Whatever the coefficient k on w(1 - w), the result is 4 short of 4w^2 - 3w + 4 at w = 1."""
    return show(equal(alleged(term(1)) - with_cross_term(k, term(1)), 4))


INSTANCES = [
    Instance(ew.Problem([[1, "1/2"], ["1/2", 4]]), sympy.Matrix([7, 1]) / 8, sympy.Rational(15, 16))
]
