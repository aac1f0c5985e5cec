"""The equal average's risk; under one covariance c it is c + (s - c)/m, and least."""

from collections.abc import Sequence
from fractions import Fraction

import exactweights as ew
from exactweights.kernel.rules import Fact, assume, generalise, show, some_members, square
from exactweights.kernel.terms import pinv, symmetric, variable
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
    m,
    one,
    risk,
    unbeaten,
    w,
    x,
    z,
)
from proofs.support.theorem import theorem
from proofs.theorems.t03_lagrangian import excess, half_L

average = pinv(m) * one
unit, one_over_m_is_positive = reciprocal(m, some_members("m"))

# Split the covariance into its diagonal D and the part U above it. Then 1'D1 is the sum of the
# variances, and 1'U1 the sum of the covariances of all pairs.
D, U = symmetric("D", "m"), variable("U", "m", "m")
variances, covariances = one.T * D * one, one.T * U * one


@theorem(
    shows=[
        feasible(average),
        equal(m * m * risk(average, D + U + U.T), variances + 2 * covariances),
    ],
    but_not=equal(m * m * risk(average, D + U + U.T), variances + covariances),
)
def risk_of_the_average() -> Sequence[Fact]:
    """For unbiased errors the equal average has the risk (variances + 2 covariances) / m^2."""
    return unit, unit * (pinv(m) * m + 1) * (variances + 2 * covariances)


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
    first = unit * (s + (m - 1) * c) * pinv(m)
    return first, first + c * unit


@theorem(given=[at_least(s, c)], shows=[unbeaten(average, alike)], but_not=at_least(alike_risk, s))
def equal_weights_are_optimal(covariance_is_at_most_variance: Fact) -> Fact:
    """In that case no other weights do better."""
    z_sums_to_one, step = assume(feasible(z)), z - average
    gradient = (s + (m - 1) * c) * pinv(m)  # the same for every member
    stationary = show(equal(alike * average, gradient * one))
    (gap,) = excess(
        stationary, unit, z_sums_to_one, where={M: alike, w: average, x: z, half_L: gradient}
    )
    curvature = covariance_is_at_most_variance * square(step) + c * (one.T * step) * (
        z_sums_to_one - unit
    )
    return generalise(unbeaten(average, alike), gap + curvature)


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
        formula + covariance_is_at_most_variance * one_over_m_is_positive,
        m_is_large * one_over_m_is_positive - formula - epsilon * unit,
    )


value = Model.of({s: 4, c: Fraction(3, 2), x: [0] * 7})
INSTANCES = [Instance(ew.Problem(value(alike)), value(average), value(c + (s - c) * pinv(m)))]
