"""The two-member formulas; and inverse-variance weights for independent errors."""

from collections.abc import Sequence

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, assume, diagonal, generalise, on_diagonal, vanishes
from exactweights.kernel.terms import Term, diag, pinv, variable
from exactweights.reasoning.search import follows
from proofs.support.check import Instance
from proofs.support.lemmas import cancel, reciprocal, refute
from proofs.support.model import Model
from proofs.support.notation import (
    I,
    M,
    above,
    at_least,
    definite,
    equal,
    length,
    nonzero,
    one,
    optimal,
    risk,
    unbeaten,
    unrivalled,
    z,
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
    shows=[equal(pair_risk(t), least_risk + curvature * (t - best_t) ** 2)],
    but_not=equal(pair_risk(t), least_risk + (t - best_t) ** 2),
    scope="m = 2",
)
def complete_the_square(curvature_is_positive: Fact) -> Fact:
    """With d = a + b - 2c > 0, the risk is (ab - c^2)/d + d(t - (b - c)/d)^2."""
    unit, _ = reciprocal(curvature, curvature_is_positive)
    return follows(equal(pair_risk(t), least_risk + curvature * (t - best_t) ** 2), unit)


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
    no_excess = follows(at_least(0, curvature * miss**2), t_does_as_well, completed)
    return vanishes(miss, cancel(at_least(0, miss**2), curvature_is_positive, no_excess)), at_best


# Independent unbiased errors have a diagonal matrix D, of their squared standard deviations.
# diag(a) b multiplies entry by entry, so Dp = 1 says that p holds the inverse variances.
sd = variable("sd", "m")
variances = diag(sd) * sd
D = diag(variances)
independent = Model.of({sd: [1, 2, 3, 7], p: [sympy.Rational(1, s * s) for s in (1, 2, 3, 7)]})


@theorem(
    given=[equal(D * p, one)],
    shows=[equal(diag(p) * D, I), definite(D)],
    but_not=equal(diag(p) * diag(sd), I),
)
def diagonal_inverse(p_holds_the_inverse_variances: Fact) -> Sequence[Fact]:
    """A diagonal matrix of variances that have inverses p is definite, with inverse diag(p)."""
    entrywise = on_diagonal(p_holds_the_inverse_variances)
    inverse = follows(equal(diag(p) * D, I), entrywise, *diagonal(variances, p))

    # z'Dz is the squared length of diag(sd) z. If that is zero, then so is z = diag(p) D z.
    root = follows(equal(D, diag(sd) ** 2), *diagonal(sd, sd))
    no_risk, scaled = assume(at_least(0, risk(z, D))), diag(sd) * z
    scaled_is_zero = vanishes(scaled, follows(at_least(0, length(scaled)), no_risk, root))
    z_is_zero = follows(equal(z, 0), inverse, root, scaled_is_zero)
    return inverse, generalise(definite(D), refute(no_risk, assume(nonzero(z)), z_is_zero))


@theorem(
    given=[equal(D * p, one)],
    shows=[
        equal(risk(optimum(p), D) * (one.T * p), 1),
        *optimal(optimum(p), D),
        unrivalled(optimum(p), D),
    ],
    but_not=unbeaten(optimum(variances), D),
    hint=independent,
)
def inverse_variance(p_holds_the_inverse_variances: Fact) -> Sequence[Fact]:
    """For a diagonal matrix with inverse variances p, the only optimum is p / 1'p, with risk
    1 / 1'p."""
    _, is_definite = diagonal_inverse(p_holds_the_inverse_variances)
    return from_a_solution(is_definite, p_holds_the_inverse_variances, where={M: D})[1:]


pair = Model.of({a: 3, b: 7, c: 4})
assert all(map(independent.holds, inverse_variance.given.values()))
INSTANCES = [
    Instance(ew.Problem([[3, 4], [4, 7]]), [*pair(best_t), *pair(1 - best_t)], pair(least_risk)),
    Instance(ew.Problem(independent(D)), independent(optimum(p)), independent(pinv(one.T * p))),
]
