"""False: "least variance is least risk only if the errors are unbiased".

Bias changes nothing if all members share it, or if it cancels in the weights of least variance.
"""

from collections.abc import Sequence

import sympy

import exactweights as ew
from exactweights.kernel.rules import Fact, assume, generalise, square
from exactweights.kernel.terms import symmetric, variable
from exactweights.reasoning.search import follows
from proofs.support.check import Instance, same
from proofs.support.lemmas import at
from proofs.support.notation import at_least, equal, feasible, one, optimal, risk, unbeaten, w, z
from proofs.support.theorem import theorem

C, b, beta = symmetric("C", "m"), variable("b", "m"), variable("beta")
M = C + b * b.T


@theorem(
    given=[*optimal(w, C), equal(b, beta * one)],
    shows=optimal(w, M),
    but_not=equal(risk(w, M), risk(w, C)),
)
def common_bias(
    w_sums_to_one: Fact, none_has_less_variance: Fact, bias_is_shared: Fact
) -> Sequence[Fact]:
    """If all members have one bias, the weights of least variance have the least risk."""
    z_sums_to_one = assume(feasible(z))
    same_bias = follows(equal(z.T * b, w.T * b), bias_is_shared, z_sums_to_one, w_sums_to_one)
    more_variance = at(none_has_less_variance, z, z_sums_to_one)
    no_better = follows(at_least(risk(z, M), risk(w, M)), more_variance, same_bias)
    return w_sums_to_one, generalise(unbeaten(w, M), no_better)


@theorem(given=[*optimal(w, C), equal(w.T * b, 0)], shows=optimal(w, M), but_not=equal(b, 0))
def cancelling_bias(
    w_sums_to_one: Fact, none_has_less_variance: Fact, bias_cancels: Fact
) -> Sequence[Fact]:
    """So they do if their own bias w'b is zero."""
    more_variance = at(none_has_less_variance, z, assume(feasible(z)))
    no_better = follows(
        at_least(risk(z, M), risk(w, M)), more_variance, square(z.T * b), bias_cancels
    )
    return w_sums_to_one, generalise(unbeaten(w, M), no_better)


weights, covariance = sympy.Matrix([4, 1]) / 5, [[1, 0], [0, 4]]
shared, cancelling = (ew.Problem.from_covariance(covariance, bias) for bias in ([3, 3], [1, -4]))
same([problem.compare()["variance_only"].excess for problem in (shared, cancelling)], "0 0")
INSTANCES = [
    Instance(shared, weights, sympy.Rational(49, 5)),
    Instance(cancelling, weights, sympy.Rational(4, 5)),
]
