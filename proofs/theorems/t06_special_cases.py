"""The two-member formulas; and inverse-variance weights for independent errors."""

from collections.abc import Sequence

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, vanishes
from exactweights.kernel.terms import Term, pinv, variable
from proofs.support.check import Instance
from proofs.support.lemmas import cancel, reciprocal
from proofs.support.model import Model
from proofs.support.notation import (
    M,
    above,
    at_least,
    definite,
    equal,
    one,
    risk,
    unbeaten,
    unrivalled,
)
from proofs.support.theorem import theorem
from proofs.theorems.t03_lagrangian import from_a_solution, optimum, p

# Two members, with M = [[a, c], [c, b]] and weights (t, 1 - t).
a, b, c, t = map(variable, "abct")
curvature = a + b - 2 * c
best_t, least_risk = (b - c) * pinv(curvature), (a * b - c * c) * pinv(curvature)


def pair_risk(t: Term) -> Term:
    return a * t * t + 2 * c * t * (1 - t) + b * (1 - t) * (1 - t)


@theorem(
    given=[above(curvature, 0)],
    shows=[equal(pair_risk(t), least_risk + curvature * (t - best_t) * (t - best_t))],
    but_not=equal(pair_risk(t), least_risk + (t - best_t) * (t - best_t)),
    scope="m = 2",
)
def complete_the_square(curvature_is_positive: Fact) -> Fact:
    """With d = a + b - 2c > 0, the risk is (ab - c^2)/d + d(t - (b - c)/d)^2."""
    unit, _ = reciprocal(curvature, curvature_is_positive)
    # The two sides differ only by a multiple of d/d - 1.
    return ((b - c) * (2 * t - best_t) - b) * unit


@theorem(
    given=[above(curvature, 0), at_least(least_risk, pair_risk(t))],
    shows=[equal(t, best_t), equal(pair_risk(best_t), least_risk)],
    but_not=equal(t, (a - c) * pinv(curvature)),
    scope="m = 2",
)
def two_members(curvature_is_positive: Fact, t_does_as_well: Fact) -> Sequence[Fact]:
    """So the first weight (b - c)/d has the risk (ab - c^2)/d, and no other does as well."""
    (completed,) = complete_the_square(curvature_is_positive)
    (at_best,) = complete_the_square(curvature_is_positive, where={t: best_t})
    miss = t - best_t
    no_miss = cancel(at_least(0, miss * miss), curvature_is_positive, t_does_as_well + completed)
    return vanishes(miss, no_miss), at_best


# Independent unbiased errors have a diagonal M. If their variances are positive it is definite,
# and the column p of their reciprocals has Mp = 1, entry by entry. Nothing more is needed.
@theorem(
    given=[definite(M), equal(M * p, one)],
    shows=[unbeaten(optimum(p)), unrivalled(optimum(p)), equal(risk(optimum(p)) * (one.T * p), 1)],
    but_not=unbeaten(optimum(M * one)),
)
def inverse_variance(
    variances_are_positive: Fact, p_holds_their_reciprocals: Fact
) -> Sequence[Fact]:
    """For diagonal M, where the inverse variances p have Mp = 1, theorem 3 makes p / 1'p the only
    optimum, with risk 1 / 1'p."""
    *_, its_risk, is_optimal, is_alone = from_a_solution(
        variances_are_positive, p_holds_their_reciprocals
    )
    return is_optimal, is_alone, its_risk


pair = Model.of({a: 3, b: 7, c: 4})
variances = sympy.Matrix([2, 3, 5, 7])
independent = Model.of({M: sympy.diag(*variances), p: [1 / s for s in variances]})
assert all(map(independent.holds, inverse_variance.given.values()))
INSTANCES = [
    Instance(ew.Problem([[3, 4], [4, 7]]), [*pair(best_t), *pair(1 - best_t)], pair(least_risk)),
    Instance(ew.Problem(independent(M)), independent(optimum(p)), independent(pinv(one.T * p))),
]
