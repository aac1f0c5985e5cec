"""An optimum is unique exactly when no nonzero v has Mv = 0 and 1'v = 0.

The criterion has two forms: the risk is curved in every direction that keeps the sum, or M has no
null vector among those directions. Three implications close the circle:
curved => unique => no flat direction => curved.
"""

import sympy

import exactweights as ew
from exactweights.kernel.rules import (
    Fact,
    assume,
    factor,
    generalise,
    obtain,
    vanishes,
)
from exactweights.kernel.terms import variable
from exactweights.reasoning.search import follows
from proofs.support.check import Instance
from proofs.support.lemmas import at, only_zero, refute
from proofs.support.notation import (
    M,
    at_least,
    curved,
    definite,
    equal,
    feasible,
    length,
    level,
    no_flat_direction,
    nonzero,
    optimal,
    risk,
    semidefinite,
    unrivalled,
    v,
    w,
    z,
)
from proofs.support.theorem import theorem

A = variable("A", "m", "m")


@theorem(
    given=[semidefinite(M), at_least(0, risk(v))], shows=[equal(M * v, 0)], but_not=equal(v, 0)
)
def no_risk_means_null(M_is_semidefinite: Fact, v_has_no_risk: Fact) -> Fact:
    """For semidefinite M, v'Mv = 0 forces Mv = 0."""
    # Write M = A'A. Then v'Mv is the squared length of Av.
    factored = assume(equal(M, A.T * A))
    Av_is_zero = vanishes(A * v, follows(at_least(0, length(A * v)), v_has_no_risk, factored))
    is_null = follows(equal(M * v, 0), factored, Av_is_zero)
    return obtain(factor(M, z, A, M_is_semidefinite), is_null)


@theorem(given=[curved(M), *optimal(w)], shows=[unrivalled(w)], but_not=definite(M))
def curved_implies_unique(risk_is_curved: Fact, w_sums_to_one: Fact, w_is_unbeaten: Fact) -> Fact:
    """If v'Mv > 0 for every nonzero v with 1'v = 0, an optimum is the only one."""
    z_sums_to_one, as_good = assume(feasible(z)), assume(at_least(risk(w), risk(z)))
    # The midpoint of w and z does no better than w. By the parallelogram law, z - w has no risk.
    midpoint = (w + z) / 2
    no_better = at(
        w_is_unbeaten, midpoint, follows(feasible(midpoint), w_sums_to_one, z_sums_to_one)
    )
    no_risk = follows(at_least(0, risk(z - w)), 4 * no_better, 2 * as_good)
    keeps_the_sum = follows(level(z - w), z_sums_to_one, w_sums_to_one)
    same = only_zero(risk_is_curved, z - w, no_risk, keeps_the_sum)
    return generalise(unrivalled(w), same)


@theorem(given=[feasible(w), unrivalled(w)], shows=[no_flat_direction(M)], but_not=definite(M))
def unique_implies_no_flat_direction(w_sums_to_one: Fact, w_is_unrivalled: Fact) -> Fact:
    """If an optimum is the only one, no nonzero v has Mv = 0 and 1'v = 0."""
    keeps_the_sum, is_null = assume(level(z)), assume(equal(M * z, 0))
    # w + z is feasible and has the same risk, so it is w.
    sums_to_one = follows(feasible(w + z), w_sums_to_one, keeps_the_sum)
    same_risk = follows(equal(risk(w), risk(w + z)), is_null)
    is_zero = at(w_is_unrivalled, w + z, sums_to_one, same_risk)
    return generalise(no_flat_direction(M), is_zero)


@theorem(given=[semidefinite(M), no_flat_direction(M)], shows=[curved(M)], but_not=definite(M))
def no_flat_direction_implies_curved(M_is_semidefinite: Fact, none_is_flat: Fact) -> Fact:
    """For semidefinite M with no such v, v'Mv > 0 for every nonzero v with 1'v = 0."""
    no_risk = assume(at_least(0, risk(z)))
    (is_null,) = no_risk_means_null(M_is_semidefinite, no_risk, where={v: z})
    is_zero = at(none_is_flat, z, assume(level(z)), is_null)
    return generalise(curved(M), refute(no_risk, assume(nonzero(z)), is_zero))


# Both are singular. The first null vector, (2, 1), changes the sum; the second, (1, -1), keeps it.
lone, tied = ew.Problem([[1, -2], [-2, 4]]), ew.Problem([[2, 2], [2, 2]])
assert lone.solve().unique
assert not tied.solve().unique
INSTANCES = [Instance(lone, sympy.Matrix([2, 1]) / 3, 0), Instance(tied, sympy.ones(2, 1) / 2, 2)]
