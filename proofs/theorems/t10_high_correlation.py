"""False: "high correlation leaves little to gain"; true if no weight is negative.

A negative weight can use one error to cancel most of another. The claim holds for nonnegative
weights. For two members it holds exactly when sd1/sd2 - rho is small beside sqrt(1 - rho^2), as it
is for equal variances. Two related claims also fail: that more covariance means less gain, and that
members which are wrong on the same rows cannot help each other.
"""

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact
from exactweights.kernel.terms import variable
from exactweights.reasoning.search import follows
from proofs.support.check import Instance, same
from proofs.support.lemmas import cancel, reciprocal
from proofs.support.notation import M, above, at_least, equal, feasible, one, risk, w
from proofs.support.theorem import theorem
from proofs.theorems.t06_special_cases import a, b, c, curvature, least_risk

# With standard deviations 1 and 2 and correlation 0.99, the risk falls from 1 to under 0.08.
unequal = ew.Problem.from_correlation([[1, 0.99], [0.99, 1]], sd=[1, 2])
same(unequal.solve().weights, "101/52 -49/52")
same(unequal.solve().risk, "199/2600")

# With the same variances, the least risk rises with the covariance only as far as 1.
same(
    [ew.Problem([[1, cov], [cov, 4]]).solve().risk for cov in (0, 0.5, 1, 1.9)], "4/5 15/16 1 13/40"
)

# Both members miss the first row by 3, but in opposite directions.
opposed = ew.Problem.from_residuals([[3, -3], [0, 0]]).compare()
same([opposed["best_single"].risk, opposed["nonnegative"].risk], "9/2 0")

# sd holds the standard deviations, none below s. Every correlation is at least rho.
sd, s, rho = variable("sd", "m"), variable("s"), variable("rho")


@theorem(
    given=[
        at_least(M, rho * sd * sd.T),
        at_least(rho, 0),
        at_least(sd, s * one),
        at_least(s, 0),
        feasible(w),
        at_least(w, 0),
    ],
    shows=[at_least(risk(w), rho * s * s)],
    but_not=at_least(risk(w), s * s),
)
def without_negative_weights(
    correlations_are_high: Fact,
    rho_is_nonnegative: Fact,
    s_is_least: Fact,
    s_is_nonnegative: Fact,
    w_sums_to_one: Fact,
    w_is_nonnegative: Fact,
) -> Fact:
    """If all correlations are at least rho >= 0, nonnegative weights keep at least the share rho
    of the best member's risk."""
    mean_sd = w.T * sd
    surplus = follows(at_least(mean_sd, s), w_is_nonnegative.T * s_is_least, w_sums_to_one)
    squares = follows(at_least(mean_sd**2, s**2), surplus * surplus, 2 * surplus * s_is_nonnegative)
    entrywise = w_is_nonnegative.T * correlations_are_high * w_is_nonnegative
    at_mean_sd = follows(at_least(risk(w), rho * mean_sd**2), entrywise)
    return follows(at_least(risk(w), rho * s**2), at_mean_sd, rho_is_nonnegative * squares)


gain = equal((a - least_risk) * ((a - c) ** 2 + a * b - c**2), a * (a - c) ** 2)


@theorem(
    given=[above(curvature, 0)],
    shows=[gain],
    but_not=equal((a - least_risk) * (a + b), (a - c) * (a - c)),
    scope="m = 2",
)
def the_gain_of_a_pair(curvature_is_positive: Fact) -> Fact:
    """Two members gain the share g/(g + 1 - rho^2) of the first one's risk, where
    g = (sd1/sd2 - rho)^2. That is small exactly when g is small beside 1 - rho^2."""
    # Divide by a^2 b to read it so: (a - c)^2 / ab is g, and c^2 / ab is rho^2.
    unit, _ = reciprocal(curvature, curvature_is_positive)
    return follows(gain, unit)


@theorem(
    given=[above(curvature, 0), equal(a, b)],
    shows=[equal(2 * (a - least_risk), a - c)],
    but_not=equal(a - least_risk, a - c),
    scope="m = 2",
)
def equal_variances(curvature_is_positive: Fact, variances_are_equal: Fact) -> Fact:
    """With equal variances that share is (1 - rho)/2, whatever the signs of the weights."""
    unit, _ = reciprocal(curvature, curvature_is_positive)
    product = follows(
        equal(2 * (a - least_risk) * curvature, (a - c) * curvature), unit, variances_are_equal
    )
    return cancel(equal(2 * (a - least_risk), a - c), curvature_is_positive, product)


INSTANCES = [
    Instance(unequal, sympy.Matrix([101, -49]) / 52, sympy.Rational(199, 2600)),
    Instance(unequal, [1, 0], 1, {"nonnegative": True}),
]
