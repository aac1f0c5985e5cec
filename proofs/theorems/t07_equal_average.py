"""The equal average's risk; under one covariance c it is c + (s - c)/m, and least."""

from collections.abc import Sequence
from fractions import Fraction

import exactweights as ew
from exactweights.kernel.rules import Fact, assume, diagonal, generalise, show, some_members, square
from exactweights.kernel.terms import diag, pinv, variable
from exactweights.reasoning.search import follows
from proofs.support.check import Instance
from proofs.support.lemmas import reciprocal
from proofs.support.model import Model
from proofs.support.notation import (
    I,
    M,
    above,
    at_least,
    equal,
    feasible,
    length,
    m,
    one,
    optimal,
    risk,
    unbeaten,
    w,
    x,
    z,
)
from proofs.support.theorem import theorem
from proofs.theorems.t03_lagrangian import L, excess

average = pinv(m) * one
unit, one_over_m_is_positive = reciprocal(m, some_members("m"))

# Split the covariance into its diagonal d and the part U above it. Then 1'd is the sum of the
# variances, and 1'U1 the sum of the covariances of all pairs.
d, U = variable("d", "m"), variable("U", "m", "m")
variances, covariances = one.T * d, one.T * U * one
its_risk = risk(average, diag(d) + U + U.T)


@theorem(
    shows=[feasible(average), equal(m**2 * its_risk, variances + 2 * covariances)],
    but_not=equal(m**2 * its_risk, variances + covariances),
)
def risk_of_the_average() -> Sequence[Fact]:
    """For unbiased errors the equal average has the risk (variances + 2 covariances) / m^2."""
    row_sums = follows(equal(diag(d) * one, d), *diagonal(d, one))
    return unit, follows(equal(m**2 * its_risk, variances + 2 * covariances), unit, row_sums)


# Every member has the variance s, and every pair the covariance c.
s, c, epsilon = variable("s"), variable("c"), variable("epsilon")
alike = (s - c) * I + c * one * one.T
alike_risk = risk(average, alike)


@theorem(
    shows=[
        equal(alike_risk, (s + (m - 1) * c) * pinv(m)),
        equal(alike_risk, c + (s - c) * pinv(m)),
    ],
    but_not=equal(alike_risk, s * pinv(m) + c),
)
def equicorrelated() -> Sequence[Fact]:
    """With a common variance s and covariance c, it is s/m + (m - 1)c/m = c + (s - c)/m."""
    first = follows(equal(alike_risk, (s + (m - 1) * c) * pinv(m)), unit)
    return first, follows(equal(alike_risk, c + (s - c) * pinv(m)), first, unit)


@theorem(given=[at_least(s, c)], shows=optimal(average, alike), but_not=at_least(alike_risk, s))
def equal_weights_are_optimal(covariance_is_at_most_variance: Fact) -> Sequence[Fact]:
    """In that case equal weights are optimal."""
    z_sums_to_one, step = assume(feasible(z)), z - average
    gradient = 2 * (s + (m - 1) * c) * pinv(m)  # the same for every member
    stationary = show(equal(2 * alike * average, gradient * one))
    (gap,) = excess(
        stationary, unit, z_sums_to_one, where={M: alike, w: average, x: z, L: gradient}
    )
    # The step keeps the sum, so the common covariance adds nothing to its risk.
    spread = follows(equal(risk(step, alike), (s - c) * length(step)), z_sums_to_one, unit)
    uphill = covariance_is_at_most_variance * square(step)
    no_better = follows(at_least(risk(z, alike), alike_risk), gap, spread, uphill)
    return unit, generalise(unbeaten(average, alike), no_better)


@theorem(
    given=[at_least(s, c), above(m * epsilon, s - c)],
    shows=[at_least(alike_risk, c), above(c + epsilon, alike_risk)],
    but_not=above(epsilon, alike_risk),
)
def limit(covariance_is_at_most_variance: Fact, m_is_large: Fact) -> Sequence[Fact]:
    """The risk falls to c as m grows: it is within any epsilon once m > (s - c)/epsilon. (Only
    for c >= 0 is the matrix a covariance for every m: see theorem 13.)"""
    _, formula = equicorrelated()
    return (
        follows(
            at_least(alike_risk, c),
            formula,
            covariance_is_at_most_variance * one_over_m_is_positive,
        ),
        follows(above(c + epsilon, alike_risk), formula, unit, m_is_large * one_over_m_is_positive),
    )


value = Model.of({s: 4, c: Fraction(3, 2), x: [0] * 7})
INSTANCES = [Instance(ew.Problem(value(alike)), value(average), value(c + (s - c) * pinv(m)))]
