"""Loose: "weights are inverse to unique variances"; true when M = D + c11'.

There each error is a shared part of variance c plus a part of its own, and the diagonal of D holds
the variances of those. If unique variance means what is left of an error after regressing it on
the others, the statement is false.
"""

from collections.abc import Sequence

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, assume, generalise
from exactweights.kernel.terms import pinv, variable
from exactweights.reasoning.search import follows
from proofs.support.check import Instance, same
from proofs.support.lemmas import at
from proofs.support.model import Model
from proofs.support.notation import (
    at_least,
    equal,
    feasible,
    one,
    optimal,
    risk,
    unbeaten,
    unrivalled,
    z,
)
from proofs.support.theorem import theorem
from proofs.theorems.t03_lagrangian import optimum, p
from proofs.theorems.t06_special_cases import D, inverse_variance, sd

# As in theorem 6, D is the diagonal matrix of the squares of sd, and p holds their inverses.
c = variable("c")
shared, best = D + c * one * one.T, optimum(p)


@theorem(
    given=[equal(D * p, one)],
    shows=[*optimal(best, shared), unrivalled(best, shared)],
    but_not=equal(risk(best, shared), risk(best, D)),
)
def one_shared_error(p_holds_the_inverse_variances: Fact) -> Sequence[Fact]:
    """For M = D + c11' with D diagonal, weights in proportion to the inverses of D's variances
    are the only optimum."""
    _, sums_to_one, is_unbeaten, is_alone = inverse_variance(p_holds_the_inverse_variances)
    # The shared part adds c to the risk of all weights that sum to one, so it decides nothing.
    z_sums_to_one = assume(feasible(z))
    same_gap = follows(
        equal(risk(z, shared) - risk(best, shared), risk(z, D) - risk(best, D)),
        z_sums_to_one,
        sums_to_one,
    )
    no_better = follows(
        at_least(risk(z, shared), risk(best, shared)), at(is_unbeaten, z, z_sums_to_one), same_gap
    )
    as_good = assume(at_least(risk(best, shared), risk(z, shared)))
    as_good_for_D = follows(at_least(risk(best, D), risk(z, D)), as_good, same_gap)
    return (
        sums_to_one,
        generalise(unbeaten(best, shared), no_better),
        generalise(unrivalled(best, shared), at(is_alone, z, z_sums_to_one, as_good_for_D)),
    )


# Regressing each of two errors on the other leaves the variance det(M) / M[other, other].
pair = ew.Problem([[1, "1/2"], ["1/2", 4]])
left_over = [pair.matrix.det() / pair.matrix[other, other] for other in (1, 0)]
same(left_over, "15/16 15/4")
same(ew.Problem(sympy.diag(*left_over)).compare()["inverse_variance"].weights, "4/5 1/5")
same(pair.solve().weights, "7/8 1/8")

# A shared variance of 1/2, and unique variances of 1, 4 and 9.
value = Model.of({sd: [1, 2, 3], c: sympy.Rational(1, 2), p: sympy.Matrix([36, 9, 4]) / 36})
assert all(map(value.holds, one_shared_error.given.values()))
INSTANCES = [Instance(ew.Problem(value(shared)), value(best), value(pinv(one.T * p) + c))]
