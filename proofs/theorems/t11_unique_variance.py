"""Loose: "weights are inverse to unique variances"; true when M = D + c11'.

There each error is a shared part of variance c plus a part of its own, and the diagonal of D holds
the variances of those. If unique variance means what is left of an error after regressing it on
the others, the statement is false.
"""

from collections.abc import Sequence

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, assume, generalise
from exactweights.kernel.terms import pinv, symmetric, variable
from proofs.support.check import Instance, same
from proofs.support.lemmas import at
from proofs.support.model import Model
from proofs.support.notation import (
    M,
    at_least,
    definite,
    equal,
    feasible,
    one,
    risk,
    unbeaten,
    unrivalled,
    z,
)
from proofs.support.theorem import theorem
from proofs.theorems.t03_lagrangian import from_a_solution, optimum, p

# As in theorem 6, p holds the reciprocals of the diagonal of D, so Dp = 1.
D, c = symmetric("D", "m"), variable("c")
shared, best = D + c * one * one.T, optimum(p)


@theorem(
    given=[definite(D), equal(D * p, one)],
    shows=[feasible(best), unbeaten(best, shared), unrivalled(best, shared)],
    but_not=equal(risk(best, shared), risk(best, D)),
)
def one_shared_error(
    unique_variances_are_positive: Fact, p_holds_their_reciprocals: Fact
) -> Sequence[Fact]:
    """For M = D + c11', weights in proportion to the inverses of D are the only optimum."""
    _, sums_to_one, _, is_optimal, is_alone = from_a_solution(
        unique_variances_are_positive, p_holds_their_reciprocals, where={M: D}
    )
    # The shared part adds c to the risk of all weights that sum to one, so it decides nothing.
    z_sums_to_one = assume(feasible(z))
    shared_part = c * (one.T * (z + best)) * (z_sums_to_one - sums_to_one)
    as_good = assume(at_least(risk(best, shared), risk(z, shared))) + shared_part
    return (
        sums_to_one,
        generalise(unbeaten(best, shared), at(is_optimal, z, z_sums_to_one) + shared_part),
        generalise(unrivalled(best, shared), at(is_alone, z, z_sums_to_one, as_good)),
    )


# Regressing each of two errors on the other leaves the variance det(M) / M[other, other].
pair = ew.Problem([[1, "1/2"], ["1/2", 4]])
left_over = [pair.matrix.det() / pair.matrix[other, other] for other in (1, 0)]
same(left_over, "15/16 15/4")
same(ew.Problem(sympy.diag(*left_over)).compare()["inverse_variance"].weights, "4/5 1/5")
same(pair.solve().weights, "7/8 1/8")

# Read as a shared variance of 1/2, the same matrix has unique variances 1/2 and 7/2.
half = sympy.Rational(1, 2)
value = Model.of({D: sympy.diag(half, 7 * half), c: half, p: [2, 1 / (7 * half)]})
assert all(map(value.holds, one_shared_error.given.values()))
INSTANCES = [Instance(pair, value(best), value(pinv(one.T * p) + c))]
