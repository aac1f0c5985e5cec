"""False: "least variance is least risk only if the errors are unbiased".

Bias changes nothing if all members share it, or if it cancels in the weights of least variance.
"""

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, assume, generalise, square
from exactweights.kernel.terms import symmetric, variable
from proofs.support.check import Instance, same
from proofs.support.lemmas import at
from proofs.support.notation import equal, feasible, one, risk, unbeaten, w, z
from proofs.support.theorem import theorem

C, b, beta = symmetric("C", "m"), variable("b", "m"), variable("beta")
M = C + b * b.T


@theorem(
    given=[feasible(w), unbeaten(w, C), equal(b, beta * one)],
    shows=[unbeaten(w, M)],
    but_not=equal(risk(w, M), risk(w, C)),
)
def common_bias(w_sums_to_one: Fact, w_has_least_variance: Fact, bias_is_shared: Fact) -> Fact:
    """If all members have one bias, the weights of least variance have the least risk."""
    z_sums_to_one = assume(feasible(z))
    same_bias = (z - w).T * bias_is_shared + beta * (z_sums_to_one - w_sums_to_one)
    less_variance = at(w_has_least_variance, z, z_sums_to_one)
    return generalise(unbeaten(w, M), less_variance + ((z + w).T * b) * same_bias)


@theorem(given=[unbeaten(w, C), equal(w.T * b, 0)], shows=[unbeaten(w, M)], but_not=equal(b, 0))
def cancelling_bias(w_has_least_variance: Fact, bias_cancels: Fact) -> Fact:
    """So they do if their own bias w'b is zero."""
    less_variance = at(w_has_least_variance, z, assume(feasible(z)))
    return generalise(unbeaten(w, M), less_variance + square(z.T * b) - (w.T * b) * bias_cancels)


weights, covariance = sympy.Matrix([4, 1]) / 5, [[1, 0], [0, 4]]
shared, cancelling = (ew.Problem.from_covariance(covariance, bias) for bias in ([3, 3], [1, -4]))
same([problem.compare()["variance_only"].excess for problem in (shared, cancelling)], "0 0")
INSTANCES = [
    Instance(shared, weights, sympy.Rational(49, 5)),
    Instance(cancelling, weights, sympy.Rational(4, 5)),
]
